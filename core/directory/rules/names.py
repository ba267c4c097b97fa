"""Company names: what one looks like, and the trade name that may be tucked inside."""

import re

import polars as pl

from core.common.columns import rewrite_where
from core.prepare.dataset import Rule
from core.prepare.mapping.words import LEGAL_FORMS, any_of

# `Erie, PA` and `limited` are more often not about a company.
_LEGAL_FORM = any_of(form for form in LEGAL_FORMS if form not in ("pa", "limited"))
_ENDS_IN_LEGAL_FORM = re.compile(rf"\w.*[ ,]({_LEGAL_FORM})\.?$", re.IGNORECASE)
_BUSINESS_WORD = re.compile(
    rf"\w.*\b({_LEGAL_FORM}|group|associates|enterprises|& sons)\b"
    r"|^\S+( \S+){0,3} (services|solutions|construction|consulting|trucking|hauling|paving"
    r"|electric|supply|engineering)$",
    re.IGNORECASE,
)
_DBA = r"(?i)[ ,(-]+(?:d[./ ]?b[./ ]?a|t/a|doing business as)[.:/ ][.:/ ]*"
_LEADING_DBA = r"(?i)^(d[./]?b[./]?a[.:]* )+"
# In `Acme DBA Services` a database firm is as likely as a trade name, so that stays whole.
_DATABASE_FIRM = (
    rf"(?i)dba (services|solutions|systems|consulting|group|{_LEGAL_FORM})"
    rf"[., ]*({_LEGAL_FORM})?\.?$"
)


def has_legal_form(text: str) -> bool:
    return len(text) < 100 and bool(_ENDS_IN_LEGAL_FORM.match(text))


def looks_like_a_company(text: str) -> bool:
    return len(text) < 100 and bool(_BUSINESS_WORD.match(text))


def trade_names(records: pl.DataFrame) -> dict[str, pl.Series]:
    names = records["CompanyName"]
    given = rewrite_where(
        records["DBAName"],
        records["DBAName"].str.contains(r"(?i)^d[./]?b[./]?a[.:]* ."),
        lambda cells: cells.str.replace(_LEADING_DBA, ""),
    )
    has_dba = names.str.contains(rf"[^ ,(-]{_DBA}[^.:/ ]")
    has_dba = has_dba.scatter(
        has_dba.arg_true(), ~names.filter(has_dba).str.contains(_DATABASE_FIRM)
    )
    halves = names.filter(has_dba).str.replace(_DBA, "\x1f").str.splitn("\x1f", 2).struct.unnest()
    trade = halves[:, 1].str.replace(r"^([^(]*)\)$", "$1").str.replace(_LEADING_DBA, "")
    return {
        "CompanyName": rewrite_where(names, has_dba, lambda _: halves[:, 0]),
        "DBAName": rewrite_where(given, has_dba, lambda own: own.fill_null(trade)),
    }


TRADE_NAMES = Rule("trade names", 'Moves what follows "dba" in a name to DBAName', trade_names)
