"""Where the well-quoted records of delimited text end, and which lines are in doubt.

In well-quoted text, a line starts inside a cell if an odd number of quotes lies before it. A stray
quote turns that round for the rest of the file, so the text has two readings: even and odd.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
from numpy.typing import NDArray

from core.common.threads import by_slices
from core.prepare.reading.table import Mask

Numbers = NDArray[np.int64]
_LINES_IN_A_NARROW_RECORD = 100
_CELLS_IN_A_PATTERN = 200
_QUOTED = '"[^"]*"'


@dataclass(frozen=True)
class _Reading:
    first_lines: Numbers
    """Of each record, and then the count of lines."""
    widths: Numbers
    doubtful: Numbers
    """The records that are not plainly well quoted, and then the count of records."""


class Lines:
    """The lines of UTF-8 text that ends in a line break, numbered from 0."""

    def __init__(self, data: bytes, separator: str, usual_width: int) -> None:
        self.data, self._separator, self._usual_width = data, separator, usual_width
        breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        self.count = len(breaks)
        self.starts = np.append(0, breaks + 1)
        """Ends with the length of the text."""
        stop = pl.escape_regex(separator)
        cell = f'(?:(?:{_QUOTED})+|[^"{stop}]*)'
        self._usual = min(max(usual_width, 1), _CELLS_IN_A_PATTERN)
        self._usual_record = rf"^{cell}(?:{stop}{cell}){{{self._usual - 1}}}\n$"
        self._any_record = rf"^{cell}(?:{stop}{cell})*\n$"

        # One test says all about a line that is a record of the usual width, as most are.
        lines = self._cut_at(self.starts)
        self._is_usual = _matches(lines, self._usual_record)
        quotes = np.zeros(self.count, np.int64)
        quotes[~self._is_usual] = _occurrences(lines.filter(~self._is_usual), '"')
        self._starts_odd = np.append(0, quotes.cumsum()) % 2 == 1
        self._readings: dict[bool, _Reading] = {}
        self.likely_records = self.count - int(np.count_nonzero(self._starts_odd))

    def well_formed_from(self, line: int, at_most: int) -> tuple[Numbers, Numbers]:
        """Each record's first line and count of cells, from here up to the first doubt.

        The first lines end with that of the record after them.
        """
        is_odd = bool(self._starts_odd[line])
        if is_odd not in self._readings:
            starts_a_record = self._starts_odd[:-1] == is_odd
            self._readings[is_odd] = self._read(
                np.append(np.flatnonzero(starts_a_record), self.count)
            )
        reading = self._readings[is_odd]
        first = reading.first_lines.searchsorted(line)
        stop = min(reading.doubtful[reading.doubtful.searchsorted(first)], first + at_most)
        return reading.first_lines[first : stop + 1], reading.widths[first:stop]

    def rows_resume_after(self, line: int) -> int:
        """A line that the record starting on this one cannot reach, whatever its quotes say."""
        if self._usual_width < 3:
            return min(line + _LINES_IN_A_NARROW_RECORD, self.count)
        later = self._row_after_row[self._row_after_row.searchsorted(line + 2) :]
        return int(later[0]) if len(later) else self.count

    def between(self, first: int, stop: int) -> memoryview:
        return memoryview(self.data)[self.starts[first] : self.starts[stop]]

    @cached_property
    def has_backslashes(self) -> bool:
        return b"\\" in self.data

    @cached_property
    def _widths(self) -> Numbers:
        """Each line's count of cells, were it to have no quotes."""
        return _occurrences(self._cut_at(self.starts), self._separator) + 1

    @cached_property
    def _row_after_row(self) -> Numbers:
        is_row = self._widths == self._usual_width
        return np.flatnonzero(is_row[1:] & is_row[:-1]) + 1

    def _read(self, first_lines: Numbers) -> _Reading:
        records = self._cut_at(self.starts[first_lines])
        is_unusual = ~self._is_usual[first_lines[:-1]]
        is_unusual[is_unusual] = ~_matches(records.filter(is_unusual), self._usual_record)
        unusual = records.filter(is_unusual)
        widths = np.full(records.len(), self._usual)
        widths[is_unusual] = _occurrences(unusual.str.replace_all(_QUOTED, ""), self._separator) + 1

        is_doubtful = self._may_be_several_rows(first_lines)
        is_doubtful[is_unusual] |= ~_matches(unusual, self._any_record)
        return _Reading(first_lines, widths, np.append(np.flatnonzero(is_doubtful), records.len()))

    def _may_be_several_rows(self, first_lines: Numbers) -> Mask:
        """The records whose every line is as wide as a row. `misquoted` settles what they are."""
        spans_lines: Mask = np.diff(first_lines) > 1
        if spans_lines.any():
            is_narrow = (self._widths < max(self._usual_width, 3)) & (np.diff(self.starts) > 1)
            spans_lines &= ~np.logical_or.reduceat(is_narrow, first_lines[:-1])
        return spans_lines

    def _cut_at(self, offsets: Numbers) -> pl.Series:
        """The text from each offset to the next, without copying it."""
        buffers = pa.py_buffer(offsets), pa.py_buffer(self.data)
        texts = pa.LargeStringArray.from_buffers(len(offsets) - 1, *buffers)
        # Given the bare array, Polars would first import all of `pyarrow.compute`.
        return pl.DataFrame(pa.RecordBatch.from_arrays([texts], ["text"])).to_series()


def _matches(texts: pl.Series, pattern: str) -> Mask:
    return pl.concat(by_slices(lambda some: some.str.contains(pattern), texts)).to_numpy()


def _occurrences(texts: pl.Series, character: str) -> Numbers:
    return texts.str.count_matches(character, literal=True).to_numpy().astype(np.int64)
