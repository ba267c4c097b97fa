"""Tells the physical address's columns from the mailing address's."""

import re

from core.dataset import Dataset, Kind
from core.mapping.headers import base_key

_MAILING = re.compile(r"(?<!e)mail|pobox|remit|billing")


def separate_address_blocks(
    dataset: Dataset, candidates: dict[str, list[str]], headers: list[str]
) -> dict[tuple[str, str], str]:
    """The fallback field that each (field, header) of the mailing block moves to."""
    fallbacks = {field.fallback_for: field for field in dataset.fields if field.fallback_for}
    street = next((name for name, field in fallbacks.items() if field.kind is Kind.STREET), None)
    if street is None:
        return {}
    streets = candidates.get(street, [])
    mailing = {
        (street, header) for header in streets if _is_mailing(header) or _is_repeat(header, streets)
    }
    for name in fallbacks.keys() - {street}:
        columns = candidates.get(name, [])
        for header in columns:
            # A bare `City` that appears twice belongs to the street on its left.
            before = [one for one in streets if headers.index(one) < headers.index(header)]
            is_ambiguous = sum(base_key(one) == base_key(header) for one in columns) > 1
            follows_mailing = bool(before) and (street, before[-1]) in mailing
            if _is_mailing(header) or (is_ambiguous and follows_mailing):
                mailing.add((name, header))

    physical = {
        name
        for name in fallbacks
        for header in candidates.get(name, [])
        if (name, header) not in mailing
    }
    split_between_blocks = physical & {name for name, _ in mailing}
    if street not in physical and not split_between_blocks:
        return {}
    return {(name, header): fallbacks[name].name for name, header in mailing}


def _is_mailing(header: str) -> bool:
    return bool(_MAILING.search(base_key(header)))


def _is_repeat(header: str, streets: list[str]) -> bool:
    return any(base_key(one) == base_key(header) for one in streets[: streets.index(header)])
