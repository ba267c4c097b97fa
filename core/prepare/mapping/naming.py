"""Finds the column of names where no header plainly says which it is, and the rest of a name."""

import re
from dataclasses import replace

from core.prepare.dataset import Dataset, Field, Kind
from core.prepare.mapping.address_blocks import is_later_line
from core.prepare.mapping.columns import DOUBTFUL, SURE, Column, Suggestion
from core.prepare.mapping.headers import base_key, is_look_alike, spellings
from core.prepare.mapping.values import RECOGNISERS, agreement, is_words, share
from core.prepare.mapping.words import LEGAL_FORMS, any_of

_LONGEST = 100
_BREAKS_OFF = re.compile(r"(?i)([&,/-]|\b(and|of|the|for|dba|d/b/a))$")
_GOES_ON = re.compile(rf"(?i)(&|(and|of|dba|d/b/a|{any_of(LEGAL_FORMS)})\b)")


def likeliest_name(
    dataset: Dataset, field: Field, free: list[Column], stand_ins: list[Column]
) -> Suggestion | None:
    """`stand_ins` hold other names, such as trade names, which serve if there is nothing better."""
    found = []
    for column in [*stand_ins, *free]:
        if not _could_be_names(column):
            continue
        signs = agreement(field, column.values) or 0
        people = share(field.look_alike_values, column.values) if field.look_alike_values else 0
        is_anothers = is_look_alike(field, column.label)
        is_hinted = field.name in spellings(dataset, column.label)
        if column in stand_ins:
            base, reason = SURE, "no column holds a more formal name"
        elif is_hinted:
            base, reason = 0.77, "the header is close and the values look like names"
        elif signs >= 0.5 and not is_anothers:
            base, reason = 0.72, f"{signs:.0%} of values fit"
        elif base_key(column.label).endswith("name"):
            base, reason = 0.62, "no other column looks more like it"
        elif not is_anothers or signs >= 0.2:
            base, reason = DOUBTFUL - 0.1 * is_anothers, "no other column looks more like it"
        else:
            continue
        score = base + 0.06 * signs - 0.25 * max(0, people - 0.5) - 0.1 * (1 - column.fill)
        found.append((score - column.position / 1000, base, column.header, reason))
    if not found:
        return None
    _, confidence, header, reason = max(found)
    return Suggestion(field.name, header, confidence, reason)


def rest_of_name(name: Suggestion, columns: dict[str, Column]) -> Suggestion | None:
    """The next column, if names run over into it. One that only might is doubtful."""
    first = columns[name.header]
    second = next((one for one in columns.values() if one.position == first.position + 1), None)
    if not second or not _is_second_half(second):
        return None
    pairs = [(start, end) for start, end in zip(first.cells, second.cells, strict=True) if end]
    widths = [len(value) for value in first.values]
    running_over = sum(
        bool(_BREAKS_OFF.search(start) or _GOES_ON.match(end))
        or len(start) >= max(20, 0.8 * max(widths, default=0))
        for start, end in pairs
    )
    if not second.header[-1].isdigit() or (pairs and running_over >= len(pairs) / 2):
        return replace(name, header=second.header, confidence=0.8, reason="names run over into it")
    reason = "it may hold the rest of each name"
    return Suggestion(name.field, second.header, DOUBTFUL, reason) if second.values else None


def _is_second_half(column: Column) -> bool:
    return is_later_line(column.header) and "name" in base_key(column.header)


def _could_be_names(column: Column) -> bool:
    values = column.values
    is_varied = len(set(values)) >= len(values) / 3 and (len(set(values)) > 1 or len(values) < 3)
    return (
        is_varied
        and not _is_second_half(column)
        and share(lambda value: is_words(value) and len(value) < _LONGEST, values) >= 0.7
        and all(share(RECOGNISERS[kind], values) < 0.7 for kind in (Kind.STREET, Kind.CITY))
    )
