"""A profile is one distinct combination of a name and the things that can corroborate it."""

import polars as pl

from core.common.columns import fingerprint, only_where, rewrite_where
from core.directory.rules import keys

EVIDENCE = {
    "Phone": "phone",
    "Email": "email",
    "Street": "street address",
    "Domain": "web domain",
    "Zip": "ZIP code",
    "City": "city",
}
"""Each piece of evidence, strongest first, with its name in explanations."""

_STREET_WITHOUT_UNIT = 10
# What gets typed into a box that must be filled. Other placeholders show by how many share them.
_ONE_DIGIT = "|".join(f"{digit}{{3}}-{digit}{{4}}" for digit in range(10))
_NO_PHONE = f"(?:{_ONE_DIGIT}|123-4567|456-7890|555-1212)$"
_NOTHING = "n/?a|no|none|null|unknown|notapplicable|notavailable"
_NO_EMAIL = rf"^(?:{_NOTHING}|no[._-]?(?:e?mail|reply)|test|x+)@|@(?:{_NOTHING}|noe?mail)\."
_NO_TRADE_NAME = rf"^(?:(?:{_NOTHING})?(?:dba)?|same(?:as.*)?|self)$"


def profiles_of(listings: pl.DataFrame) -> pl.DataFrame:
    """One row per listing. Evidence is only ever compared, so it is kept as hashes."""

    def hashed(value: pl.Expr, *context: str) -> pl.Expr:
        return pl.when(value.is_not_null()).then(fingerprint(value, *context))

    # Not `fill_null`, whose result would keep all of the listings' text in memory.
    names = keys.name(listings["CompanyName"])
    names = rewrite_where(
        names, names.is_null(), lambda _: listings["CompanyName"].filter(names.is_null()) + ""
    )
    profiles = listings.select_seq(
        "State",
        Name=names,
        TradeName=_unless(keys.name(listings["DBAName"]), _NO_TRADE_NAME),
        Phone=hashed(pl.lit(_unless(listings["Phone"].str.head(12), _NO_PHONE))),
        Email=hashed(pl.lit(_unless(listings["Email"], _NO_EMAIL))),
        Street=hashed(pl.lit(_building_or_box(listings["StreetKey"])), "CityKey", "State"),
        Domain=hashed(pl.lit(_own_domain(listings["Website"], names))),
        Zip=hashed(pl.col("Zip")),
        # Where a list gives no place within the state, the state is all there is to go on.
        City=pl.when(pl.col("CityKey").is_not_null() | pl.col("Zip").is_null()).then(
            fingerprint("CityKey", "State")
        ),
    )
    profiles = profiles.with_columns(
        TradeName=pl.when(pl.col("TradeName") != pl.col("Name")).then("TradeName")
    )
    return profiles.with_columns(ProfileKey=fingerprint(*profiles.columns))


def _unless(values: pl.Series, placeholder: str) -> pl.Series:
    return only_where(values, ~values.str.contains(placeholder))


def _building_or_box(streets: pl.Series) -> pl.Series:
    return streets.zip_with(
        streets.str.starts_with("po").fill_null(False), streets.str.head(_STREET_WITHOUT_UNIT)
    )


def _own_domain(websites: pl.Series, names: pl.Series) -> pl.Series:
    """A page on a host that is not named for the firm is a franchisor's, or a directory's."""
    domains = keys.web_domain(websites)
    is_a_page = websites.str.count_matches("/", literal=True) > 2
    is_own = pl.lit(domains).str.contains(pl.lit(names.str.head(4)), literal=True)
    return only_where(domains, pl.select(~pl.lit(is_a_page) | is_own).to_series())
