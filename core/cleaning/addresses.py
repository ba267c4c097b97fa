"""Rules that put an address's parts into Address, City, State and Zip."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from core.cleaning.text import PLACEHOLDER
from core.dataset import Columns, Field, Rule
from core.geography.states import STATES, state_code
from core.geography.zips import place_by_zip, state_by_prefix
from core.text import spelling_key

_STATE_NAMES = "|".join(re.escape(state.name).replace(r"\ ", " ") for state in STATES.values())
_MAY_HOLD_A_PLACE = rf"(?i)[, ][0-9]{{5}}(-?[0-9]{{0,4}})(,? [a-z]{{2,3}}\b.*|, .*)?$|, ?([a-z]\.?[a-z]|{_STATE_NAMES})\.?$|: "
_LAST_ZIP = re.compile(r"(?:^|[, ])(\d{5}(?:-?\d{4}|-)?)$")
_COUNTRY = re.compile(r"[, ]+(USA?|United States)$|[, ]*\(-?[\d.]+, ?-?[\d.]+\)$", re.IGNORECASE)
_STATE_ON_LAST_LINE = re.compile(r" (\d{5}(?:-\d{4})?), ([A-Za-z]{2})\b[ \d]*$")
_CONTACT = re.compile(r"(?:^|[, ]+)(phone|tel|fax|e-?mail|web ?site|web): *", re.IGNORECASE)
_END_OF_STREET = re.compile(
    r"(.*(?:\b(?:st|street|ave|avenue|rd|road|dr|drive|blvd|boulevard|ln|lane|ct|court|way|pl|place|pkwy|parkway|hwy|cir|circle|trl|ter)\b\.?"
    r"(?: [ns][ew]\b)?|\d\w*)) (\D+)$",
    re.IGNORECASE,
)


class Parts(NamedTuple):
    Address: str | None = None
    City: str | None = None
    State: str | None = None
    Zip: str | None = None
    Phone: str | None = None
    Email: str | None = None
    Website: str | None = None


def fallback(fields: Sequence[Field]) -> Rule:
    stand_ins = {field.fallback_for: field.name for field in fields if field.fallback_for}

    def apply(records: pl.DataFrame) -> Columns:
        if all(records[name].null_count() == records.height for name in stand_ins.values()):
            return {}

        def is_placed(street: str, city: str, zip_code: str) -> pl.Expr:
            has_whole_address = pl.col(street).str.contains(
                r"[A-Za-z.,]\s+[0-9]{5}(-[0-9]{4})?\s*$"
            )
            return _is_given(city) | _is_given(zip_code) | has_whole_address.fill_null(False)

        physical = is_placed("Address", "City", "Zip")
        mailing = is_placed(stand_ins["Address"], stand_ins["City"], stand_ins["Zip"])
        swap, street_only = records.select(
            swap=~physical & mailing, street=~mailing & ~_is_given("Address")
        )
        return {
            name: pl.when((swap | street_only) if name == "Address" else swap)
            .then(stand_in)
            .otherwise(name)
            for name, stand_in in stand_ins.items()
        }

    return Rule(
        "mailing address", "Takes the whole mailing address where there is no physical one", apply
    )


def _is_given(name: str) -> pl.Expr:
    return ~pl.col(name).str.contains(PLACEHOLDER).fill_null(True)


def _split_cells(records: pl.DataFrame) -> Columns:
    is_packed = records.select(
        pl.col("Address").str.contains(_MAY_HOLD_A_PLACE).fill_null(False)
        | pl.col("City").str.contains(r",|[0-9]{5}| [A-Z]{2}$").fill_null(False)
    ).to_series()
    if not is_packed.any():
        return {}
    packed = records.select("Address", "City", "State").filter(is_packed)
    distinct = packed.unique()
    parts = pl.DataFrame(
        [split_address(*cells) for cells in distinct.iter_rows()],
        schema=dict.fromkeys(Parts._fields, pl.String),
        orient="row",
    )
    lookup = distinct.select(pl.all().name.prefix("_")).hstack(parts)
    found = packed.select(pl.all().name.prefix("_")).join(
        lookup,
        on=["_Address", "_City", "_State"],
        nulls_equal=True,
        how="left",
        maintain_order="left",
    )
    positions = is_packed.arg_true()
    return {
        # A column of its own outranks a part found in another cell.
        name: records[name]
        .clone()
        .scatter(
            positions,
            found[name]
            if name in ("Address", "City")
            else records[name][positions].fill_null(found[name]),
        )
        for name in Parts._fields
        if name in records
    }


SPLIT_ADDRESSES = Rule(
    "split addresses",
    "Moves a city, state or ZIP that shares a cell into its own field",
    _split_cells,
)


def split_address(address: str | None, city: str | None, state: str | None) -> Parts:
    known_state = state_code(state) if state else None
    zip_code = None
    if city:
        rest, found_state, zip_code = _peel_state_and_zip(city)
        rest = rest.strip(" ,")
        is_plain_name = (
            not zip_code and "," not in city and (known_state or found_state) != found_state
        )
        if rest and not is_plain_name:
            city, known_state = rest, known_state or found_state
        elif zip_code and not found_state:
            city = None
    if not address:
        return Parts(None, city, known_state, zip_code)

    address, *labelled = _CONTACT.split(address)
    contacts = {
        label[0].lower(): text.strip(" ,") or None
        for label, text in zip(labelled[::2], labelled[1::2], strict=True)
    }
    rest, found_state, found_zip = _peel_state_and_zip(_STATE_ON_LAST_LINE.sub(r", \2 \1", address))
    if found_state and (cut := _cut_off_city(rest, city, found_state, found_zip)):
        address, city = cut
        known_state, zip_code = known_state or found_state, zip_code or found_zip
    return Parts(
        address.strip(" ,") or None,
        city,
        known_state,
        zip_code,
        contacts.get("p") or contacts.get("t"),
        contacts.get("e"),
        contacts.get("w"),
    )


def _peel_state_and_zip(text: str) -> tuple[str, str | None, str | None]:
    """What is left, the state, and the ZIP."""
    text = _COUNTRY.sub("", text.strip(" ,"))
    zip_match = _LAST_ZIP.search(text)
    zip_code = zip_match[1] if zip_match else None
    rest = text[: zip_match.start()].rstrip(" ,") if zip_match else text
    words = list(re.finditer(r"[^ ,]+", rest))
    for word in words[-3:]:
        before, spelling = rest[: word.start()], rest[word.start() :]
        state = state_code(spelling)
        if not state or "," in spelling or spelling.lower().startswith("washington d"):
            continue
        # `Main St NE` and `Fort Washington` end in a state's name without meaning it.
        fits_zip = zip_code is not None and state_by_prefix().get(zip_code[:3]) == state
        if before.rstrip().endswith(",") or fits_zip or (spelling == state and not zip_code):
            return before, state, zip_code
    return rest, None, zip_code


def _cut_off_city(
    text: str, city: str | None, state: str, zip_code: str | None
) -> tuple[str, str | None] | None:
    """The street and the city, or None if the text does not end in a city after all."""
    text = text.rstrip(" ,")
    street, comma, last = text.rpartition(",")
    last = last.strip()
    is_last_a_name = bool(last) and not re.search(r"\d", last)
    if city and spelling_key(last) == spelling_key(city):
        return street, city
    zip_city = place_by_zip().get((zip_code or "")[:5], ("", ""))[0]
    if (
        not city
        and is_last_a_name
        and (comma or not zip_code or spelling_key(last) == spelling_key(zip_city))
    ):
        return (street, last) if zip_code or state not in ("NE", "CT") or comma else None
    if not zip_code:
        return None
    for name in filter(None, (city, zip_city)):
        if text.lower().endswith(" " + name.lower()):
            return text[: -len(name)], city or text[-len(name) :]
    if comma and is_last_a_name:
        return street, city
    guess = _END_OF_STREET.fullmatch(text) if len(text) <= 200 else None
    return (guess[1], city or guess[2]) if guess else (text, city)
