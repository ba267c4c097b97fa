"""Suggests a column for each field, from header spelling and values together."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import polars as pl

from core.dataset import Dataset, Field, Kind
from core.mapping.address_blocks import separate_address_blocks
from core.mapping.headers import Spelling, base_key, is_flag, is_look_alike, is_private, spellings
from core.mapping.values import agreement, is_yes_no, samples

SURE = 0.7
_ENOUGH_VALUES = 3


@dataclass(frozen=True)
class Suggestion:
    field: str
    header: str
    confidence: float
    reason: str


@dataclass(frozen=True)
class Suggestions:
    accepted: list[Suggestion]
    doubtful: list[Suggestion]
    """Plausible columns for fields that have none. These are asked about, never applied."""

    @property
    def columns(self) -> dict[str, list[str]]:
        columns = defaultdict(list)
        for suggestion in self.accepted:
            columns[suggestion.field].append(suggestion.header)
        return dict(columns)


def suggest(dataset: Dataset, records: pl.DataFrame) -> Suggestions:
    values = samples(records)
    candidates = [
        candidate
        for header in records.columns
        for candidate in _candidates(dataset, header, values[header])
    ]
    by_field: dict[str, list[Suggestion]] = defaultdict(list)
    for candidate in candidates:
        if candidate.confidence >= SURE:
            by_field[candidate.field].append(candidate)

    names = [
        candidate.header
        for field in dataset.fields
        if field.required
        for candidate in by_field[field.name]
    ]
    repeats_whole_block = len(names) > len(set(map(base_key, names)))
    if not repeats_whole_block:
        headers = {name: [found.header for found in founds] for name, founds in by_field.items()}
        for (old, header), new in separate_address_blocks(
            dataset, headers, records.columns
        ).items():
            moved = next(found for found in by_field[old] if found.header == header)
            by_field[old].remove(moved)
            by_field[new].append(replace(moved, field=new))

    accepted = [
        chosen
        for field in dataset.fields
        for chosen in _choose(field, by_field[field.name], values)
    ]
    accepted += _supplements(dataset, accepted, records, values)
    taken = {suggestion.header for suggestion in accepted} | {
        suggestion.field for suggestion in accepted
    }
    doubtful = [
        found
        for found in candidates
        if found.confidence < SURE and not {found.field, found.header} & taken
    ]
    return Suggestions(accepted, doubtful)


def private_reason(dataset: Dataset, field: Field, header: str, values: list[str]) -> str | None:
    """Why this column must not feed the field. `Owner Phone` is fine once it holds phones."""
    if not is_private(dataset, header):
        return None
    harmless = field.kind in (Kind.PHONE, Kind.EMAIL, Kind.TAGS) and (
        (agreement(field, values) or 0) >= 0.8
        or (is_flag(field, header) and is_yes_no(values, header))
    )
    return None if harmless else "owners' names, ethnicity and sex are never loaded"


def _candidates(dataset: Dataset, header: str, values: list[str]) -> list[Suggestion]:
    """The field that a column fits best, and the list of tags too where it carries some."""
    spelled = spellings(dataset, header)
    is_named = any(spelling >= Spelling.VARIANT for spelling in spelled.values())
    judged = []
    for field in dataset.stored_fields:
        spelling = spelled.get(field.name, Spelling.UNRELATED)
        if is_named and not spelling and field.kind is not Kind.TAGS:
            continue
        verdict = _judge(field, header, spelling, values)
        if verdict and not private_reason(dataset, field, header, values):
            judged.append((field, Suggestion(field.name, header, *verdict)))
    judged.sort(key=lambda entry: -entry[1].confidence)
    best_is_sure = bool(judged) and judged[0][1].confidence >= SURE
    return [
        found
        for rank, (field, found) in enumerate(judged)
        if rank == 0 or not best_is_sure or (field.kind is Kind.TAGS and found.confidence >= SURE)
    ]


def _judge(
    field: Field, header: str, spelling: Spelling, values: list[str]
) -> tuple[float, str] | None:
    if is_flag(field, header) and is_yes_no(values, header):
        return 0.95, "a yes/no column whose header names the value"
    if not spelling and (not field.unmistakable or is_look_alike(field, header)):
        return None
    share = agreement(field, values)
    evidence = f"{share or 0:.0%} of sampled values fit"
    if spelling >= Spelling.VARIANT:
        checkable = (
            field.kind in (Kind.STATE, Kind.ZIP) and field.unmistakable and len(values) >= 10
        )
        if checkable and share == 0:
            return 0.5, "the header matches, but none of the values do"
        confidence = 0.95 if spelling is Spelling.ALIAS else 0.88
        if share and share >= 0.5:
            return confidence + 0.04 * share, f"the header matches and {evidence}"
        return confidence, "the header matches"

    # Many real company names carry no sign of being one, so fewer of them need to.
    needed = (0.3, 0.6) if field.kind is Kind.NAME else (0.6, 0.9)
    if spelling is Spelling.HINT:
        if share and share >= needed[0]:
            return 0.76 + 0.1 * share, f"the header is close and {evidence}"
        if field.required and base_key(header) == "name":
            return SURE, "no other column looks more like it"
        is_checkable = share is not None and field.kind not in (Kind.NAME, Kind.CITY)
        return (
            None
            if is_checkable or not values
            else (0.5, "the header is close, but the values do not confirm it")
        )
    if share and share >= needed[1] and (len(values) >= _ENOUGH_VALUES or field.kind is Kind.TAGS):
        if field.kind is Kind.NAME and len(set(values)) < len(values) / 3:
            return None
        return 0.71 + 0.04 * share, evidence
    return None


def _supplements(
    dataset: Dataset,
    accepted: list[Suggestion],
    records: pl.DataFrame,
    values: dict[str, list[str]],
) -> list[Suggestion]:
    found = []
    for field in dataset.fields:
        own = [one.header for one in accepted if one.field == field.name]
        if field.supplemented_by and all(
            records[header].null_count() > records.height / 2 for header in own
        ):
            found += [
                Suggestion(
                    field.name, one.header, 0.8, "it describes its codes, and little else does"
                )
                for one in accepted
                if one.field == field.supplemented_by
                and any(re.search(r"[^\W\d]{4} [^\W\d]{3}", value) for value in values[one.header])
            ]
    return found


def _choose(
    field: Field, found: list[Suggestion], values: dict[str, list[str]]
) -> list[Suggestion]:
    if not found:
        return []
    best = max(
        found,
        key=lambda one: (
            bool(values[one.header]),
            round(one.confidence, 1),
            one.confidence >= 0.95,
        ),
    )
    if field.kind is Kind.TAGS or field.kind is Kind.LIST:
        return found
    if field.kind is Kind.STREET:
        # Lines 1 and 2 belong together, but a column found by its values only repeats them.
        stem = base_key(best.header).rstrip("0123456789")
        lines = [
            one
            for one in found
            if base_key(one.header).rstrip("0123456789") == stem
            or base_key(one.header)[-1:].isdigit()
            or base_key(one.header) in _UNIT_HEADERS
        ]
        return sorted(
            lines,
            key=lambda one: (
                base_key(one.header) in _UNIT_HEADERS or base_key(one.header)[-1:] in ("2", "3")
            ),
        )
    return [one for one in found if base_key(one.header) == base_key(best.header)]


_UNIT_HEADERS = {"suite", "unit", "apt"}
