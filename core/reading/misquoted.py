"""Reads a record as careless exporters write it: `"Al "Red" Smith"`, `12" pipe`, ` "padded" `."""

import csv
import re
from functools import cache

from core import limits
from core.reading.quoting import Lines

WELL_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_LONGEST = 2 * limits.CELL_CHARACTERS


def requote(
    lines: Lines, line: int, separator: str, usual_width: int
) -> tuple[list[bytes] | None, int]:
    """A record's cells in well-formed quoting, or None if a quote never closes, and its lines."""
    start, line_end = map(int, lines.starts[line : line + 2])
    limits.enforce(line_end - start, _LONGEST, "characters in a misquoted row")
    cells, end = _cells(lines.data, start, start + _LONGEST, separator)
    spanned = lines.data[start:end].decode().split("\n")[:-1]
    if cells and not _are_whole_rows(spanned, separator, usual_width):
        return cells, len(spanned)
    return _cells(lines.data, start, line_end, separator)[0], 1


def _are_whole_rows(lines: list[str], separator: str, width: int) -> bool:
    """The sign that a quote was never closed, and swallowed the rows up to a later one."""
    first, *later = lines
    widths = (len(next(csv.reader([line], delimiter=separator))) for line in later if line)
    starts_wide = width >= 3 and first.count(separator) >= width - 1
    return starts_wide and bool(later) and all(found == width for found in widths)


def _cells(
    data: bytearray, start: int, limit: int, separator: str
) -> tuple[list[bytes] | None, int]:
    cells, position, pattern = [], start, _cell(separator)
    while match := pattern.match(data, position, limit):
        text, position = bytes(match[1]).strip(b" "), match.end()
        if len(text) > 1 and text[0] == text[-1] == ord('"'):
            text = text[1:-1].replace(b'""', b'"')
        cells.append(b'"' + text.replace(b'"', b'""') + b'"')
        if match[2] == b"\n":
            return cells, position
    return None, start


@cache
def _cell(separator: str) -> re.Pattern[bytes]:
    """Unlike the quote that opens the next cell, a stray one never follows a separator."""
    stop = re.escape(separator)
    plain = rf'[^"{stop}\n]'
    with_strays = rf'"+[^"]*{plain}"+(?:{plain}(?:[^"]*{plain})?"+)*(?:{plain}[^"]*"+)?'
    unquoted = rf'(?:(?:"[^"{stop}\n]*")? *[^" {stop}\n][^{stop}\n]*| *)'
    return re.compile(rf"( *{WELL_QUOTED} *| *{with_strays} *|{unquoted})([{stop}\n])".encode())
