"""Whether the file itself says that a certification is in force."""

import re
from enum import Enum
from functools import lru_cache

import polars as pl

from core.common.columns import map_distinct, rewrite_where
from core.directory.rules.programs import names_a_program
from core.prepare.dataset import Columns, Flag, Rule
from core.prepare.mapping.headers import words_of
from core.prepare.mapping.words import (
    ENDED,
    IN_FORCE,
    NOT_YET,
    PLAIN_NO,
    PLAIN_YES,
    TITLE_OF_THE_ENDED,
    wording,
)


class Standing(Enum):
    ACTIVE = "active"
    INACTIVE = "inactive"

    def said_of(self, status: str) -> str:
        """Keeps the file's own word, and adds what it was said to mean."""
        return f"{status} (counted as {self.value})".strip()


_SETTLED = r"\(counted as {}\)$"
_BLANK = r"^\W*(?:n/?a|null|nan)?\W*$"
_RENEWAL = r"renew\w*|re-?cert\w*|annual|extended|extension|grace period"
# The first that matches decides. None is for words that agencies use both ways.
_READINGS = [
    (re.compile(pattern), standing)
    for pattern, standing in (
        (_SETTLED.format("active"), Standing.ACTIVE),
        (_SETTLED.format("inactive"), Standing.INACTIVE),
        (rf"{_BLANK}|^(?:a|y|yes|true|t|1|act|cert|ok|good|in good standing)\.?$", Standing.ACTIVE),
        (rf"^(?:i|d|{PLAIN_NO}|inact|exp|susp|disabled)\.?$", Standing.INACTIVE),
        (rf"\b(?:not |never |un)(?:{ENDED})\b|\blifted\b", Standing.ACTIVE),
        (rf"\b(?:pending|proposed|intent to|notice of) (?:{ENDED})|(?:{ENDED}) pending$", None),
        (rf"\b(?:{ENDED})\b|\b(?:not|non)[- ]renew", Standing.INACTIVE),
        (r"\b(?:no|non|not|hold|was|until|to|overdue|late|required)\b", None),
        (rf"^(?:{IN_FORCE})\b|\b(?:{_RENEWAL})\b", Standing.ACTIVE),
        (r"\bapplication (?:approved|accepted)", Standing.ACTIVE),
        (r"^(?:pending|in process|in progress)$|evaluat", None),
        (rf"\b(?:{NOT_YET})\b", Standing.INACTIVE),
        (rf"\b(?:{IN_FORCE})\b", Standing.ACTIVE),
    )
]
_ABOUT_IT = r"date|dt|on|of|from|effective|start|since|program|directory|list|ucp|[a-z]{1,3}be|hub"
_BESIDE_A_FLAG = r"is|currently|firm|vendor|cert|certification|status|flag|ind|indicator|yn|y|n|x"
_REMARK = rf"({TITLE_OF_THE_ENDED}(?:[-: ]+(?:as of |on |effective |eff\.? )?[0-9][-0-9/.]*)?)"
# It must be set apart, as `Suspended Ceilings Inc` is a name.
_REMARK_IN_A_NAME = "(?i)" + "|".join(
    (
        rf"(?:\s+[-–—])?\s*[(\[*]+\s*{_REMARK}\s*[)\]*]+",
        rf"\s+[-–—]+\s*{_REMARK}$",
        rf"^{_REMARK}(?::|\s+[-–—]+)\s",
    )
)


@lru_cache(maxsize=10_000)
def standing_of(status: str) -> Standing | None:
    """None for a status that is not understood. A blank one excludes nothing."""
    text = wording(status[-200:].replace("_", " "))
    otherwise = Standing.ACTIVE if names_a_program(text) else None
    return next((standing for pattern, standing in _READINGS if pattern.search(text)), otherwise)


def is_a_status(text: str) -> bool:
    """A bare answer or a program could stand under any header, so neither counts as one."""
    is_telling = (2 < len(text) < 40 or text in ("A", "I")) and not re.fullmatch(
        f"{PLAIN_YES}|{PLAIN_NO}", text.lower()
    )
    return is_telling and not names_a_program(text) and standing_of(text) is not None


def is_denial(text: str) -> bool:
    """Whether a program's cell, such as `DBE (Suspended)`, says that it is not in force."""
    has_the_word = re.search(rf"\b(?:{ENDED}|{NOT_YET})\b", text.lower())
    return bool(has_the_word) and standing_of(text) is Standing.INACTIVE


def status_in_header(header: str) -> Flag | None:
    """`Active` over an X, or `Suspended` over a Y or a date."""
    words = " ".join(words_of(header)).lower()
    rest = " ".join(re.sub(rf"\b(?:{_BESIDE_A_FLAG})\b", "", words).split())
    # In `Snow Removal` or `Insurance Expired`, the word is about something else.
    if ended := re.fullmatch(rf"(?:{_ABOUT_IT}| )*({ENDED})(?:{_ABOUT_IT}| )*", rest):
        return Flag(ended[1].capitalize(), is_plain=rest == ended[1] != "removal")
    if rest in ("active", "certified", "current", "approved"):
        return Flag(rest.capitalize(), is_plain=True)
    return None


def is_active(statuses: pl.Series) -> pl.Series:
    """A status that is not understood is asked about, and until then does not count."""
    return map_distinct(
        statuses, lambda text: None if standing_of(text) is Standing.ACTIVE else "not"
    ).is_null()


def _statuses_in_names(records: pl.DataFrame) -> Columns:
    names = records["CompanyName"]
    has_remark = names.str.contains(_REMARK_IN_A_NAME)
    if not has_remark.any():
        return {}
    remarks = names.str.extract_groups(_REMARK_IN_A_NAME).struct.unnest()
    return {
        "CompanyName": rewrite_where(
            names, has_remark, lambda own: own.str.replace(_REMARK_IN_A_NAME, "").str.strip_chars()
        ),
        "Status": pl.coalesce(*remarks, "Status"),
    }


STATUSES_IN_NAMES = Rule(
    "statuses in names",
    'Moves a remark such as "(decertified)" from a name to Status',
    _statuses_in_names,
)
