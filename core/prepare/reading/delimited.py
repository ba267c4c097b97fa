"""Delimited text, read so that a bad quote costs one record and never its neighbours.

CSV parsers let an unclosed quote swallow the rows after it, and report no line numbers. So the
text is first cut into records, and only well-formed records reach the parser.
"""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

from core.common import limits
from core.common.columns import LINE
from core.common.threads import map_ahead
from core.prepare.reading.misquoted import WELL_QUOTED, requote
from core.prepare.reading.quoting import Lines
from core.prepare.reading.table import (
    END,
    START,
    UNMISTAKABLE,
    WIDTH,
    Grid,
    LeftOut,
    Row,
    Vocabulary,
)

Block = list[bytes | memoryview]
"""Whole records. A large file is parsed in blocks, two at a time."""
SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "pipe"}
_SAMPLE_LINES = 120
_SAMPLE_BYTES = 130_000
"""Just under the longest cell that `csv` takes."""
_SPARE_COLUMNS = 2
"""They show which rows beyond the sample overflow."""
_LINES_PER_BLOCK = 30_000
_WRAPPED_LINE = re.compile(rf"(?m)^{WELL_QUOTED}$".encode())


def choose_separator(text: bytes, vocabulary: Vocabulary) -> str:
    """The one that reveals familiar headers, else the one that splits the rows most evenly."""
    merits = {}
    for separator in SEPARATORS:
        if text.find(separator.encode(), 0, _SAMPLE_BYTES) < 0:
            continue
        familiar = 0
        for row in islice(_first_rows(text, separator), 30):
            familiar = max(familiar, vocabulary.known_headers(row))
            if familiar >= UNMISTAKABLE:
                return separator
        widths = Counter(len(row) for row in _first_rows(text, separator) if len(row) > 1)
        usual_width, even_rows = widths.most_common(1)[0] if widths else (1, 0)
        merits[separator] = familiar, even_rows, usual_width
    return max(merits, key=merits.__getitem__, default=",")


def without_line_quotes(text: bytes, vocabulary: Vocabulary) -> bytes:
    """Undo a spreadsheet that opened the file as one column and saved each line as one cell."""

    def unwrapped(wrapped: bytes) -> bytes:
        return _WRAPPED_LINE.sub(lambda line: line[0][1:-1].replace(b'""', b'"'), wrapped)

    lines = list(filter(None, _first_lines(text)[:-1]))
    wrapped = list(filter(_WRAPPED_LINE.fullmatch, lines))
    if len(wrapped) < max(2, 0.8 * len(lines)):
        return text
    sample = unwrapped(b"\n".join(wrapped))
    rows = _first_rows(sample, choose_separator(sample, vocabulary))
    return unwrapped(text) if max(map(vocabulary.known_headers, rows), default=0) >= 2 else text


def read_delimited(text: bytes, separator: str) -> Grid:
    """`text` is UTF-8 with LF between its lines."""
    is_unfinished = not text.endswith(b"\n")
    if is_unfinished:
        text += b"\n"
    widths = Counter(len(row) for row in _first_rows(text, separator))
    limits.enforce_shape(widths.total(), max(widths))
    blocks, origins, unreadable = _cut_into_records(text, separator, widths)
    if origins.is_empty():
        return Grid.of_rows([])

    limits.enforce_shape(origins.height, max(widths))
    parse = partial(_parsed, separator=separator, width=max(widths) + _SPARE_COLUMNS)
    cells = pl.concat(map_ahead(parse, blocks), rechunk=False)
    origins = origins.with_columns(pl.col(WIDTH).clip(upper_bound=cells.width))
    return Grid(
        cells,
        origins,
        unreadable=unreadable,
        is_unfinished=is_unfinished,
        separator=separator,
        data=text,
    )


def _cut_into_records(
    text: bytes, separator: str, widths: Counter[int]
) -> tuple[list[Block], pl.DataFrame, list[LeftOut]]:
    """Well-formed text, where each record of it came from, and the lines left over."""
    usual_width = widths.most_common(1)[0][0]
    lines = Lines(text, separator, usual_width)
    limits.enforce_shape(lines.likely_records, max(widths))
    blocks: dict[int, Block] = defaultdict(list)
    records, unreadable, line = [], [], 0
    while line < lines.count:
        block = blocks[line // _LINES_PER_BLOCK]
        first_lines, cell_counts = lines.well_formed_from(line, _LINES_PER_BLOCK)
        if len(cell_counts):
            block.append(lines.between(line, first_lines[-1]))
        elif record := requote(lines, line, separator, usual_width):
            first_lines = np.array([line, line + len(record.lines)])
            cell_counts = np.array([len(record.cells)])
            block.append(separator.encode().join(record.cells) + b"\n")
        else:
            written = str(lines.between(line, line + 1)[:-1], "utf-8")
            unreadable.append(LeftOut(line + 1, "a quote never closes", written))
        records.append((first_lines[:-1], first_lines[1:], cell_counts))
        line = max(int(first_lines[-1]), line + 1)

    first, after, counts = map(np.concatenate, zip(*records, strict=True))
    origins = {LINE: first + 1, WIDTH: counts, START: lines.starts[first], END: lines.starts[after]}
    return list(blocks.values()), pl.DataFrame(origins), unreadable


def _parsed(block: Block, separator: str, width: int) -> pl.DataFrame:
    positions = separator.join(map(str, range(width))).encode() + b"\n"
    return pl.read_csv(
        b"".join([positions, *block]),
        separator=separator,
        infer_schema=False,
        truncate_ragged_lines=True,
        null_values=[""],
    ).rechunk()


def _first_lines(text: bytes) -> list[bytes]:
    return text[:_SAMPLE_BYTES].split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES]


def _first_rows(text: bytes, separator: str) -> Iterator[Row]:
    lines = (line.decode(errors="ignore") for line in _first_lines(text))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)
