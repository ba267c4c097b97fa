"""Where the well-quoted records of delimited text end, and which lines are in doubt.

It works on one bit per byte, 64 at a time. A pattern over the text takes seven times as long.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint64]
Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class _Reading:
    """The lines as they read if an even, or an odd, number of quotes lies before a record."""

    closing: Numbers
    """The lines that end outside quotes."""
    doubtful: Numbers
    separators_before: Numbers
    """For each line, how many came earlier outside quotes."""


class Lines:
    """The lines of UTF-8 text that ends in a line break, numbered from 0."""

    def __init__(self, data: bytearray, separator: str, usual_width: int) -> None:
        self.data = data
        text = np.frombuffer(data, np.uint8)
        marks = text == ord("\n")
        self.starts = np.concatenate([[0], np.flatnonzero(marks) + 1])
        """Ends with the length of the text."""
        self.count = len(self.starts) - 1
        breaks = _pack(marks)
        quotes, separators = (
            _pack(np.equal(text, ord(mark), out=marks)) for mark in ('"', separator)
        )

        edges = breaks | quotes | separators
        one, last = np.uint64(1), np.uint64(63)
        after_edge = edges << one | np.concatenate([[one], edges[:-1] >> last])
        before_edge = edges >> one | np.roll(edges, -1) << last
        is_odd = self._before_each_line(quotes) % 2 == 1
        self._parities = is_odd.tolist()
        is_narrow = (np.diff(self._before_each_line(separators)) < max(usual_width - 1, 2)) & (
            np.diff(self.starts) > 1
        )

        def reading(inside: Bits, ends_inside: NDArray[np.bool_]) -> _Reading:
            strays = quotes & (inside & ~after_edge | ~inside & ~before_edge)
            has_stray = np.diff(self._before_each_line(strays)) > 0
            # An unclosed quote that an inch mark closes makes one record of several whole rows.
            record: Numbers = np.cumsum(~ends_inside) - ~ends_inside
            has_narrow_line = np.bincount(record, is_narrow)[record] > 0
            return _Reading(
                np.flatnonzero(~ends_inside),
                np.append(np.flatnonzero(has_stray | ends_inside & ~has_narrow_line), self.count),
                self._before_each_line(separators & ~inside),
            )

        inside = _running_parity(quotes)
        self._readings = reading(inside, is_odd[1:]), reading(~inside, ~is_odd[1:])
        self.likely_records = len(self._readings[0].closing)

    def well_formed_from(self, line: int) -> tuple[Numbers, Numbers]:
        """Each record's first line and count of cells, from here up to the first doubt.

        The first lines end with that of the record after them.
        """
        reading = self._readings[self._parities[line]]
        doubt = reading.doubtful[reading.doubtful.searchsorted(line)]
        last_lines = reading.closing[slice(*reading.closing.searchsorted([line, doubt]))]
        first_lines = np.concatenate([[line], last_lines + 1])
        return first_lines, np.diff(reading.separators_before[first_lines]) + 1

    def between(self, first: int, stop: int) -> memoryview:
        return memoryview(self.data)[self.starts[first] : self.starts[stop]]

    def _before_each_line(self, bits: Bits) -> Numbers:
        words, within = self.starts >> 6, (self.starts & 63).astype(np.uint64)
        through_word = np.bitwise_count(bits).cumsum(dtype=np.int64)[words]
        return np.subtract(through_word, np.bitwise_count(bits[words] >> within), dtype=np.int64)


def _pack(marks: NDArray[np.bool_]) -> Bits:
    """With room for a position just past the end."""
    packed = np.zeros(len(marks) // 64 + 1, "<u8")
    packed.view(np.uint8)[: (len(marks) + 7) // 8] = np.packbits(marks, bitorder="little")
    return packed


def _running_parity(bits: Bits) -> Bits:
    """Set from each odd bit up to the next even one."""
    parity = bits.copy()
    for distance in (1, 2, 4, 8, 16, 32):
        parity ^= parity << np.uint64(distance)
    odd_words = np.bitwise_xor.accumulate(parity >> np.uint64(63))
    parity[1:] ^= -odd_words[:-1]
    return parity
