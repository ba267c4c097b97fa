"""Comparison keys: what is left of a name or address once spelling is set aside.

Warehouses store these keys, so a change here needs a migration that recomputes them.
"""

import polars as pl

from core.columns import blank_to_null, rewrite_where

_LEGAL_FORMS = (
    "inc", "incorporated", "llc", "corp", "corporation", "co", "company", "ltd", "limited", "llp",
    "lp", "pllc", "plc", "pc", "pa", "psc", "lc",
)  # fmt: skip
# Longer spellings come first, because the first that matches is taken.
_STREET_WORDS = {
    "northeast": "ne", "northwest": "nw", "southeast": "se", "southwest": "sw",
    "north": "n", "south": "s", "east": "e", "west": "w",
    "street": "st", "avenue": "av", "ave": "av", "road": "rd", "drive": "dr", "boulevard": "blvd",
    "lane": "ln", "court": "ct", "circle": "cir", "place": "pl", "parkway": "pkwy", "pky": "pkwy",
    "highway": "hwy", "terrace": "ter", "trail": "trl", "square": "sq", "saint": "st",
    "floor": "fl", "building": "bldg", "postoffice": "po",
}  # fmt: skip
_SHARED_DOMAINS = (
    "gmail", "yahoo", "hotmail", "outlook", "aol", "icloud", "msn", "live", "me", "mac",
    "comcast", "att", "bellsouth", "verizon", "sbcglobal", "facebook", "linkedin", "instagram",
    "twitter", "google", "sites.google", "yelp", "etsy", "amazon", "youtube", "linktr", "none",
    "na", "website",
)  # fmt: skip
_WITH_OR_WITHOUT_DOTS = "|".join(r"\.?".join(form) for form in _LEGAL_FORMS)


def _decomposed(cells: pl.Series) -> pl.Series:
    is_accented = cells.str.len_bytes() != cells.str.len_chars()
    return rewrite_where(cells, is_accented, lambda accented: accented.str.normalize("NFKD"))


def _letters(text: pl.Expr, ignoring: str) -> pl.Expr:
    """Letters and digits only, without accents or the ignored words. Expects lower case."""
    plain = text.map_batches(_decomposed, pl.String, is_elementwise=True)
    return plain.str.replace_all(rf"(?-u:\b(?:{ignoring})\b)|[^\pL\pN]+", "")


def spelling(text: pl.Expr) -> pl.Expr:
    """The text without case, spaces or punctuation, nor `and` for `&`."""
    return _letters(text.str.to_lowercase(), "and")


def name(text: pl.Expr) -> pl.Expr:
    """A company's name without its legal form: `The Acme Co., LLC` gives `acme`."""
    legal_form = rf"(?:[ ,.(-]+(?:{_WITH_OR_WITHOUT_DOTS}))+[ ,.)]*$"
    bare = text.str.to_lowercase().str.replace(legal_form, "").str.strip_prefix("the ")
    return blank_to_null(_letters(bare, "and"))


def street(text: pl.Expr) -> pl.Expr:
    """`1 North Elm Street, Suite 4` and `1 N. Elm St #4` give the same key."""
    letters = _letters(text.str.to_lowercase(), "suite|ste|unit|apt|apartment")
    return blank_to_null(letters.str.replace_many(_STREET_WORDS, leftmost=True))


def web_domain(website: pl.Expr) -> pl.Expr:
    """The website's host, unless it is one that unrelated companies share."""
    host = website.str.split("/").list.get(2, null_on_oob=True).str.strip_prefix("www.")
    shared = [f"{name}.{ending}" for name in _SHARED_DOMAINS for ending in ("com", "net", "ee")]
    return pl.when(~host.is_in(shared)).then(host)
