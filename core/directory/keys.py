"""Comparison keys: what is left of a name or address once spelling is set aside.

Warehouses store these keys, so a change here needs a migration that recomputes them.
"""

import polars as pl

from core.columns import blank_to_null

_LEGAL_FORMS = (
    "inc",
    "incorporated",
    "llc",
    "corp",
    "corporation",
    "co",
    "company",
    "ltd",
    "limited",
    "llp",
    "lp",
    "pllc",
    "plc",
    "pc",
    "pa",
    "psc",
    "lc",
)
_STREET_WORDS = {
    "street": "st", "avenue": "ave", "av": "ave", "road": "rd", "drive": "dr", "boulevard": "blvd",
    "lane": "ln", "court": "ct", "circle": "cir", "place": "pl", "parkway": "pkwy", "pky": "pkwy",
    "highway": "hwy", "terrace": "ter", "trail": "trl", "square": "sq", "saint": "st", "floor": "fl",
    "north": "n", "south": "s", "east": "e", "west": "w", "northeast": "ne", "northwest": "nw",
    "southeast": "se", "southwest": "sw", "building": "bldg", "post": "p", "office": "o",
    "suite": "", "ste": "", "unit": "", "apt": "", "apartment": "",
}  # fmt: skip
_SHARED_DOMAINS = (
    "gmail", "yahoo", "hotmail", "outlook", "aol", "icloud", "msn", "live", "me", "mac", "comcast", "att",
    "bellsouth", "verizon", "sbcglobal", "facebook", "linkedin", "instagram", "twitter", "google", "sites.google",
    "yelp", "etsy", "amazon", "youtube", "linktr", "none", "na", "website",
)  # fmt: skip
_PUNCTUATION = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~‘’“”–—®™"
_ACCENTED, _PLAIN = "áàâäãåçéèêëíìîïñóòôöõúùûü", "aaaaaaceeeeiiiinooooouuuu"


def _words(text: pl.Expr) -> pl.Expr:
    """Lower-case words, each with a space of its own on both sides, so plain search finds them."""
    spelled = {mark: "" if mark in ".'‘’" else "  " for mark in _PUNCTUATION}
    spelled |= dict(zip(_ACCENTED, _PLAIN, strict=True))
    return (" " + text.str.to_lowercase() + " ").str.replace_many(spelled)


def spelling(text: pl.Expr) -> pl.Expr:
    """The text without case, spaces or punctuation, nor `and` for `&`."""
    return _words(text).str.replace_many([" and ", " "], ["", ""], leftmost=True)


def name(text: pl.Expr) -> pl.Expr:
    """A company's name without its legal form: `The Acme Co., LLC` gives `acme`."""
    words = _words(text)
    bare = words.str.replace(rf"(  +({'|'.join(_LEGAL_FORMS)}))+ *$", " ").str.strip_prefix(
        "  the "
    )
    return blank_to_null(bare.str.replace_many([" and ", " "], ["", ""], leftmost=True))


def street(text: pl.Expr) -> pl.Expr:
    """`1 North Elm Street, Suite 4` and `1 N. Elm St #4` give the same key."""
    words = {f" {word} ": short for word, short in _STREET_WORDS.items()} | {" ": ""}
    return blank_to_null(_words(text).str.replace_many(words, leftmost=True))


def web_domain(website: pl.Expr) -> pl.Expr:
    """The website's host, unless it is one that unrelated companies share."""
    host = website.str.split("/").list.get(2, null_on_oob=True).str.strip_prefix("www.")
    shared = [f"{name}.{ending}" for name in _SHARED_DOMAINS for ending in ("com", "net", "ee")]
    return pl.when(~host.is_in(shared)).then(host)
