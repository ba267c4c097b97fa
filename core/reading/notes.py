"""Tells the rows that are not records: footers, legends, page breaks and section headings."""

import re
from dataclasses import dataclass

from core.reading.table import Row, Vocabulary

_PAGE_BREAK = re.compile(r"-* ?page:? \d+( ?(of|/) ?\d+)? ?-*$|\(?continued\)?$", re.IGNORECASE)
_FOOTER = re.compile(
    r"((grand |sub-?)?totals?|count|number)( (of|for))?"
    r"( (records|rows|firms|vendors|companies|businesses|count|listed|found))* ?(:.*|[=\d, ]*)$"
    r"|(report )?(generated|printed|exported|created|updated|downloaded|prepared|run)"
    r"( ?:| (on|at|by|from|date|today)\b| \d)"
    r"|(notes?|sources?|key|legend|disclaimer) ?:|end of |as of |\*+ |©|[-=_* ]+$"
    r"|\(?[\d,]+ (records?|rows?|results?|matches|firms|vendors)\b",
    re.IGNORECASE,
)
_WIDE_TABLE = 8


@dataclass(frozen=True)
class SparseRow:
    """A row with at most three filled cells."""

    cells: Row
    after_gap: bool
    opens_table: bool
    below_last_full_row: bool
    is_short: bool
    """Whether the line stops before the table's last column, as prose does."""

    @property
    def filled(self) -> Row:
        return [cell for cell in self.cells if cell]


def reasons_to_leave_out(
    rows: list[SparseRow], banner: list[str], width: int, usual_fill: int, vocabulary: Vocabulary
) -> list[str | None]:
    """For each row, why it is not a record, or None if it is one."""
    lone = [row for row in rows if len(row.filled) == 1]
    sectioned = len(lone) > 1 and lone[0].opens_table
    in_legend = False
    reasons: list[str | None] = []
    for row in rows:
        first = row.filled[0]
        in_legend = row.below_last_full_row and (in_legend or row.after_gap)
        is_record = bool(vocabulary.looks_like_record and vocabulary.looks_like_record(first))
        sparse = len(row.filled) <= usual_fill / 2
        if any(map(_PAGE_BREAK.match, row.filled)) and (sparse or len(row.filled) == 1):
            reasons.append("page break")
        elif " ".join(row.filled) in banner:
            reasons.append("repeated title")
        elif _FOOTER.match(first) and (
            sparse or first.endswith(":") or (len(row.filled) < width and not is_record)
        ):
            reasons.append("footer")
        elif is_record or usual_fill < 2:
            reasons.append(None)
        elif in_legend and sparse and vocabulary.looks_like_record:
            reasons.append("footer")
        elif (
            len(row.filled) == 1 and row.cells[0] and _is_heading(row, sectioned, width, vocabulary)
        ):
            reasons.append("footer" if row.below_last_full_row else "section heading")
        else:
            reasons.append(None)
    return reasons


def _is_heading(row: SparseRow, sectioned: bool, width: int, vocabulary: Vocabulary) -> bool:
    """Whether a row with only its first cell is a heading, not a record that lacks the rest."""
    text = row.cells[0]
    if row.is_short or text.endswith(":") or (row.after_gap and len(text.split()) > 3):
        return True
    if vocabulary.looks_like_record is None:
        return False
    return row.after_gap or sectioned or width >= _WIDE_TABLE or len(text.split()) > 8
