"""Delimited text, read so that a bad quote costs one record and never its neighbours.

CSV parsers let an unclosed quote swallow the rows after it, and report no line numbers. So the
text is first cut into records by a pattern, and only well-formed records reach the parser.
"""

import csv
import re
from collections import Counter
from dataclasses import dataclass

import polars as pl

from core import limits
from core.columns import LINE, rewrite_where
from core.reading.table import TEXT, WIDTH, Grid, Row, Vocabulary

SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "pipe"}
_SAMPLE_LINES = 120
_SAMPLE_CHARACTERS = 400_000
_END_OF_RECORD = "\x02\x03"
_WELL_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_WRAPPED_LINE = re.compile(rf"(?m)^{_WELL_QUOTED}(?=\r?$)")

csv.field_size_limit(_SAMPLE_CHARACTERS + 1)


def choose_separator(text: str, vocabulary: Vocabulary) -> str:
    """The one that reveals familiar headers, else the one that splits the rows most evenly."""
    lines = _sample(text)

    def merit(separator: str) -> tuple[int, int, int]:
        rows = _parse_sample(lines, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        familiar = max((vocabulary.known_headers(row) for row in rows[:30]), default=0)
        usual_width, even_rows = widths.most_common(1)[0] if widths else (1, 0)
        return familiar, even_rows, usual_width

    present = [separator for separator in SEPARATORS if any(separator in line for line in lines)]
    return max(present, key=merit, default=",")


def without_line_quotes(text: str, vocabulary: Vocabulary) -> str:
    """Undo a spreadsheet that opened the file as one column and saved each line as one cell."""
    lines = [line for line in _sample(text)[:-1] if line]
    wrapped = [line for line in lines if _WRAPPED_LINE.fullmatch(line)]
    if len(wrapped) < max(2, 0.8 * len(lines)):
        return text
    inner = "\n".join(line[1:-1].replace('""', '"') for line in wrapped)
    rows = _parse_sample(inner.split("\n"), choose_separator(inner, vocabulary))
    if max(map(vocabulary.known_headers, rows)) < 2:
        return text
    return _WRAPPED_LINE.sub(lambda line: line[0][1:-1].replace('""', '"'), text)


def read_delimited(text: str, separator: str) -> Grid:
    widths = [len(row) for row in _parse_sample(_sample(text), separator)]
    # A spare column shows which later rows overflow.
    width = max(widths, default=0) + 1
    limits.enforce_shape(text.count("\n", 0, _SAMPLE_CHARACTERS), width - 1)

    syntax = _Syntax(separator)
    records = syntax.cut(text)
    limits.enforce_shape(records.len(), width - 1)
    records = _free_swallowed_rows(records, syntax, Counter(widths).most_common(1)[0][0])
    well_formed = records.str.ends_with("\n")
    line_count = records.str.count_matches("\n", literal=True).cast(pl.Int64) + ~well_formed
    found = pl.DataFrame(
        {
            LINE: line_count.cum_sum() - line_count + 1,
            TEXT: records,
            "repaired": rewrite_where(records, ~well_formed, syntax.requote),
        }
    )
    unreadable = found.filter(pl.col("repaired").is_null()).select(LINE, TEXT).rows()
    found = found.drop_nulls("repaired")
    cells, counts = _parse(found["repaired"], separator, width)
    return Grid(cells, found.select(LINE, TEXT, counts.alias(WIDTH)), unreadable=unreadable)


@dataclass(frozen=True)
class _Syntax:
    separator: str

    @property
    def loose_cell(self) -> str:
        """A cell as careless exporters write it: `"Al "Red" Smith"`, `12" pipe`, ` "padded" `.

        A stray quote never touches a separator or line end from the inside, which is how it
        differs from the quote that opens the next cell.
        """
        stop = re.escape(self.separator)
        plain = rf'[^"{stop}\n]'
        with_strays = rf'"+[^"]*{plain}"+(?:{plain}(?:[^"]*{plain})?"+)*(?:{plain}[^"]*"+)?'
        unquoted = rf'(?:(?:"[^"{stop}\n]*")? *[^" {stop}\n][^{stop}\n]*| *)'
        return rf"(?: *{_WELL_QUOTED} *| *{with_strays} *|{unquoted})"

    def cut(self, text: str) -> pl.Series:
        """The text's records. Only the well-formed ones keep their final line break."""
        stop = re.escape(self.separator)
        strict, loose = rf'(?:{_WELL_QUOTED}|[^"{stop}\n]*)', self.loose_cell
        record = rf"(?m)^(?:(?:{strict}{stop})*{strict}\n|(?:{loose}{stop})*{loose}$|[^\n]+)"
        whole = pl.Series([text if text.endswith(("\n", "\r")) else text + "\n"])
        records = whole.str.replace_all(r"\r{1,2}\n|\r", "\n").str.extract_all(record).explode()
        return records.filter(records != "")

    def requote(self, records: pl.Series) -> pl.Series:
        """Loose records in well-formed quoting; null where a quote never closes."""
        cell = re.compile(rf"({self.loose_cell})(?:{re.escape(self.separator)}|(\Z))")
        return pl.Series([self._requote(record, cell) for record in records], dtype=pl.String)

    def _requote(self, record: str, cell: re.Pattern[str]) -> str | None:
        limits.enforce(len(record), 2 * limits.CELL_CHARACTERS, "characters in a misquoted row")
        cells, position = [], 0
        while match := cell.match(record, position):
            text = match[1].strip(" ")
            if len(text) > 1 and text[0] == text[-1] == '"':
                text = text[1:-1].replace('""', '"')
            cells.append('"' + text.replace('"', '""') + '"')
            if match[2] is not None:
                return self.separator.join(cells) + "\n"
            position = match.end()
        return None


def _free_swallowed_rows(records: pl.Series, syntax: _Syntax, width: int) -> pl.Series:
    """Undo an unclosed quote that a later one, such as an inch mark, happened to close.

    The sign is a record of several lines, each of which is as wide as a whole row.
    """
    if width < 3:
        return records
    stop = re.escape(syntax.separator)
    cell = rf'(?:"[^"\n]*"|[^{stop}\n]*)'
    full_line = rf"(?:{cell}{stop}){{{min(width, 40) - 1},}}{cell}"
    spanning = records.str.count_matches("\n", literal=True) + ~records.str.ends_with("\n") > 1
    suspects = spanning.arg_true()
    suspects = suspects.filter(
        records[suspects].str.contains(rf"^(?:{full_line}\n+)+{full_line}\n?$")
    )
    if suspects.is_empty():
        return records
    freed = records.to_list()
    for at in reversed(suspects.to_list()):
        lines = freed[at].removesuffix("\n").split("\n")
        if all(
            len(next(csv.reader([line], delimiter=syntax.separator))) == width
            for line in lines[1:]
            if line
        ):
            # Without its line break a line counts as loose, and is judged on its own.
            freed[at : at + 1] = [line or "\n" for line in lines]
    return pl.Series(freed, dtype=pl.String)


def _parse(records: pl.Series, separator: str, width: int) -> tuple[pl.DataFrame, pl.Series]:
    """The records' cells, and how many each has, which a marker after the last one shows."""
    if records.is_empty():
        return pl.DataFrame(), pl.Series(dtype=pl.Int32)
    marked = records.str.strip_suffix("\n").str.join(f"{separator}{_END_OF_RECORD}\n")
    names = [str(position) for position in range(width + 1)]
    parsed = pl.read_csv(
        b"".join(
            [
                separator.join(names).encode(),
                b"\n",
                marked.cast(pl.Binary)[0],
                f"{separator}{_END_OF_RECORD}\n".encode(),
            ]
        ),
        separator=separator,
        infer_schema=False,
        truncate_ragged_lines=True,
    )
    ends = parsed.select(pl.all().eq_missing(_END_OF_RECORD))
    ending_here = [
        name
        for name, any_ends in zip(names, ends.select(pl.all().any()).row(0), strict=True)
        if any_ends
    ]
    counts = ends.select(
        pl.coalesce(
            *(pl.when(name).then(int(name)) for name in ending_here), pl.repeat(width + 1, pl.len())
        )
    )
    cells = parsed.with_columns(pl.when(~ends[name]).then(name).alias(name) for name in ending_here)
    return cells, counts.to_series()


def _sample(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text[:_SAMPLE_CHARACTERS], maxsplit=_SAMPLE_LINES)[:_SAMPLE_LINES]


def _parse_sample(lines: list[str], separator: str) -> list[Row]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
