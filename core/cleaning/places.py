"""Rules that spell State, Zip, City and County one way, and fill them from the ZIP."""

import re
from collections.abc import Callable
from functools import cache

import polars as pl

from core.columns import blank_to_null, map_distinct, rewrite_where
from core.dataset import Columns, Rule
from core.geography.counties import bare_name, find_county
from core.geography.states import state_code_despite_typos
from core.geography.zips import state_by_prefix, zips

DERIVED = "Derived"
_NOT_A_US_STATE = "_not_a_us_state"
_NOT_A_COUNTY = re.compile(
    r"(other|out[- ]of|outside|non[- ]?resident|statewide)\b.*|[\W\d]*", re.IGNORECASE
)
_DISTRICT = re.compile(r"[-, (]*\b(division|district|region) *\d+\)?$", re.IGNORECASE)


def _states(records: pl.DataFrame) -> Columns:
    codes = map_distinct(records["State"], state_code_despite_typos)
    return {"State": codes, _NOT_A_US_STATE: codes.is_null() & records["State"].is_not_null()}


def five_digits(text: pl.Expr) -> pl.Expr:
    """The ZIP in `21218-`, `787011234` or `8055.0`, with any lost zeros put back."""
    digits = text.str.replace(r"\.0+$|[- ]+[0-9]{0,4}$", "")
    length = digits.str.len_bytes()
    padded = (
        pl.when(length.is_between(7, 9))
        .then(digits.str.zfill(9).str.head(5))
        .otherwise(digits.str.zfill(5))
    )
    return pl.when(digits.str.contains(r"^([0-9]{3,5}|[0-9]{7,9})$") & (padded != "00000")).then(
        padded
    )


def _zip_codes(records: pl.DataFrame) -> Columns:
    is_foreign = records.get_column(
        _NOT_A_US_STATE, default=pl.repeat(False, records.height, eager=True)
    )
    is_odd = ~records["Zip"].str.contains(r"^[0-9]{5}$") | is_foreign | (records["Zip"] == "00000")
    odd = (
        records.select("Zip", "State", "City", foreign=is_foreign)
        .filter(is_odd)
        .with_columns(new=five_digits(pl.col("Zip")))
    )
    new = pl.col("new")
    lost_a_zero = ~pl.col("Zip").str.starts_with(new)
    fits_state = new.str.head(3).replace_strict(state_by_prefix(), default=None) == pl.col("State")
    fits_city = _city_key(_from_zip(new, "City")) == _city_key(pl.col("City"))
    needs_proof = lost_a_zero | pl.col("foreign")
    fixed = odd.select(
        pl.when(~needs_proof | pl.coalesce(fits_state, fits_city)).then(new)
    ).to_series()
    return {"Zip": rewrite_where(records["Zip"], is_odd, lambda _: fixed)}


def _from_zip(zip_code: pl.Expr, column: str) -> pl.Expr:
    return zip_code.replace_strict(zips()["Zip"], zips()[column], default=None)


def _fill_from_zip(records: pl.DataFrame) -> Columns:
    known = records.select("Zip").join(
        zips().select("Zip", "State", "County"), on="Zip", how="left", maintain_order="left"
    )
    state = records["State"].fill_null(known["State"])
    county = pl.when(state == known["State"]).then(known["County"])
    marks = [
        pl.when(pl.col(name).is_null() & filler.is_not_null()).then(pl.lit(name))
        for name, filler in (("State", pl.lit(state)), ("County", county))
    ]
    return {
        "State": state,
        "County": pl.coalesce("County", county),
        DERIVED: blank_to_null(pl.concat_str(marks, separator="; ", ignore_nulls=True)),
    }


def _city_key(city: pl.Expr) -> pl.Expr:
    return city.str.to_lowercase().str.replace_many(
        ["saint ", "fort ", "mount ", " ", ".", "-", "'", "’", ","],
        ["st", "ft", "mt", "", "", "", "", "", ""],
    )


@cache
def _postal_city_names() -> pl.DataFrame:
    """One spelling per name, whatever the state: the one that most ZIP codes use."""
    names = zips().group_by("City").len().sort("len", "City", descending=True)
    return names.select(key=_city_key(pl.col("City")), postal="City").unique("key", keep="first")


def _cities(records: pl.DataFrame) -> Columns:
    cities = records.select(pl.col("City").drop_nulls().unique()).with_columns(
        key=_city_key(pl.col("City"))
    )
    cities = cities.join(_postal_city_names(), on="key", how="left")
    own = rewrite_where(
        cities["City"], cities["postal"].is_null(), lambda names: map_distinct(names, title_case)
    )
    return {
        "City": records["City"].replace_strict(
            cities["City"], cities["postal"].fill_null(own), default=None, return_dtype=pl.String
        )
    }


def title_case(name: str) -> str:
    """Capitalises a name typed all in one case, and leaves any other as it is."""
    if not (name.isupper() or name.islower()) or (
        not name.isascii() and len(name.title()) != len(name)
    ):
        return name
    return re.sub(r"\bMc([a-z])", lambda found: "Mc" + found[1].upper(), name.title()).replace(
        "'S", "'s"
    )


def _county_name(state: str, text: str) -> str | None:
    name = _DISTRICT.sub("", text)
    if _NOT_A_COUNTY.fullmatch(name):
        return None
    county = find_county(state, name)
    return county.name if county else title_case(bare_name(name))


def map_counties(records: pl.DataFrame, convert: Callable[[str, str], str | None]) -> pl.Series:
    """Call Python once per distinct state and county."""
    pairs = records.select(pl.col("State").fill_null("") + "\x1f" + pl.col("County")).to_series()
    return map_distinct(pairs, lambda pair: convert(*pair.split("\x1f", 1)))


def _counties(records: pl.DataFrame) -> Columns:
    state = pl.col("State")
    if records["State"].has_nulls():
        state = pl.coalesce(state, _from_zip(pl.col("Zip"), "State"))
    return {"County": map_counties(records.select(state, "County"), _county_name)}


STATE_CODES = Rule("states", "Spells each state as its two-letter code", _states, "unknown-state")
ZIP_CODES = Rule(
    "ZIP codes",
    "Keeps five digits, and restores a lost zero where it fits the state",
    _zip_codes,
    "bad-zip",
)
CITIES = Rule("cities", "Spells each city as the Postal Service does", _cities)
COUNTIES = Rule("counties", "Spells each county as the Census Bureau does", _counties)
FILL_FROM_ZIP = Rule(
    "fill from ZIP", "Fills a blank state or county from the ZIP, marked as derived", _fill_from_zip
)
