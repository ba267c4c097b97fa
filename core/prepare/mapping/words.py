"""The words for yes, no, streets and legal forms, for lower-case text in Python or Polars."""

import re
from collections.abc import Iterable

IN_FORCE = (
    r"activ(?:e|ated)|(?:re-?)?certif(?:ied|y)|approved|current|valid|eligible|qualified|listed"
    r"|good standing|renewed|reinstated|accepted|enrolled|registered|verified|issued|granted"
)
ENDED = (
    r"expired|suspen(?:d|ded|sion)|remov(?:e|ed|al)|de-?cert\w*|revo(?:ked|cation)|deni(?:ed|al)"
    r"|rejected|declined|withdr[ae]w\w*|terminat\w+|cancel\w*|graduat\w+|lapsed|closed|debar\w*"
    r"|deleted|dissolved|void|voided|surrendered|relinquished|rescinded|archived|dropped"
    r"|discontinued|retired|defunct|out of business|former|formerly|previously|ended|exited"
    r"|abandoned|forfeited|dormant|deceased|failed|in active"
    r"|(?:(?:not|non|never|no longer)[- ]?(?:yet |currently |in )?|(?:un|in|de|dis)-?)"
    rf"(?:{IN_FORCE})"
)
TITLE_OF_THE_ENDED = (
    r"\b(?:de-?certified|suspended|removed|expired|denied|revoked|debarred|inactive|graduated"
    r"|ineligible|withdrawn|no longer certified)\b"
)
"""Fewer than `ENDED`, as a title's `Snow Removal` or `Quarter Ended` is about something else."""
NOT_YET = (
    r"pending|awaiting|applied|applicant|application|submitted|incomplete|in process|in progress"
)
NEGATIVE = rf"\b(?:no|non|not|{ENDED}|{NOT_YET})\b"
"""Any word that denies what it stands beside."""

MARK = r"[x✓✔√☑☒●•*]"
DATE = (
    r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}(?:[ t].*)?|[a-z]{3,9}\.? [0-9]{1,2},? [0-9]{4}"
    r"|[0-9]{1,2}[- ][a-z]{3}[- ][0-9]{2,4}|[34][0-9]{4}|(?:19|20)[0-9]{6}|1[0-9]{9}(?:000)?"
)
PLAIN_YES = rf"y|yes|true|t|-?1|1\.0|checked|{MARK}"
PLAIN_NO = r"n|no|false|f|0|0\.0|unchecked|☐"
UNSAID = r"none|null|n/?a|-+"
# What a yes/no column may say. A date is the day that the answer became yes.
YES = rf"^(?:{PLAIN_YES}|yes(?:[.!*]|,? ?[-(0-9].*|,? [a-z]{{4}}.*)|both|{IN_FORCE}|{DATE})$"
NO = rf"^(?:{PLAIN_NO}|{UNSAID}|(?:no|non|not|{ENDED}|{NOT_YET})\b.*)$"

HOUSE_NUMBER = r"[0-9]{1,6}(?:[a-z]|-[0-9a-z]+| 1/2)?"
DIRECTION = r"[ns][ew]?|[ew]|north|south|east|west"
STREET_TYPE = (
    "st|street|ave?|avenue|rd|road|dr|drive|blvd|boulevard|ln|lane|ct|court|way|pl|place|pkwy"
    "|parkway|hwy|cir|circle|trl|ter"
)

LEGAL_FORMS = (
    "inc", "incorporated", "llc", "corp", "corporation", "co", "company", "ltd", "limited", "llp",
    "lp", "pllc", "plc", "pc", "pa", "psc", "lc", "lllp", "l l c", "limited liability",
)  # fmt: skip
"""The stored keys of names depend on these, so a change needs a migration."""

TAG_SEPARATOR = re.compile(r"[,;|\n]")


def any_of(forms: Iterable[str]) -> str:
    """A pattern for these legal forms, with or without dots."""
    return "|".join(r"\.?".join(form) for form in forms)


def wording(text: str) -> str:
    """The text without its case and spacing. Unlike a spelling key, it keeps `+` apart from `-`."""
    return " ".join(text.lower().split())
