"""Program names: DBE, ACDBE, SBE and the rest."""

import re
import tomllib
from functools import lru_cache

import polars as pl

from core.columns import FILE, LIST_SEPARATOR, map_distinct
from core.dataset import Columns, Rule
from core.directory import DATA
from core.text import spelling_key

DBE = "DBE"
LOCAL_DBE = "Local DBE"
SCOPED_CODES = "_scoped_codes"
SCOPED_CODE = r"[0-9]{6} ?- ?[A-Za-z/]+"

_DECLARED = tomllib.loads((DATA / "programs.toml").read_text("utf-8"))
_BY_SPELLING = {
    spelling_key(spelling): code
    for code, spellings in _DECLARED["spellings"].items()
    for spelling in (code, *spellings)
}
_NOISE = re.compile(
    r"\b(certified|certification|cert|only|program|federal|firm|flag|status|is)\b|\by/n\b",
    re.IGNORECASE,
)
_DENIED = re.compile(
    r"\b(non|not|no|pending|denied|expired|former|formerly|applied|removed|decertified|inactive)\b",
    re.IGNORECASE,
)
_ABOUT_A_PERSON = re.compile(
    r"\b(black|african|hispanic|latin[oax]|asian|native|indian|caucasian|white|pacific|female|male|woman|women|man)\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=10_000)
def parse_programs(text: str) -> tuple[str, ...]:
    """The programs in a cell, once each. One that is not known keeps its own name."""
    text = re.sub(r"(?i)\b([MW])/([MW])BE\b", "MWBE", text).replace("_", " ")
    found = [
        program
        for item in re.split(r"[,;|\n]", text)
        for program in _programs_in(item.strip(" *."))
    ]
    return tuple(dict.fromkeys(found))


def names_a_program(text: str) -> bool:
    programs = parse_programs(re.sub(r"\d{6} ?-", "", text))
    return bool(programs) and sum(
        program in _DECLARED["spellings"] for program in programs
    ) * 2 >= len(programs)


def _programs_in(item: str) -> list[str]:
    if code := _known(item):
        return [code]
    if not re.search(r"[^\W\d]", item) or spelling_key(item) in (
        "y",
        "n",
        "yes",
        "no",
        "true",
        "false",
        "na",
        "none",
    ):
        return []
    if not _DENIED.search(item):
        halves = [half for half in re.split(r"[()]| - |: ", item) if half.strip()]
        # `Local Disadvantaged Business Enterprise (DBE)` is what its longer half says it is.
        if len(halves) == 2 and (code := _known(max(halves, key=len)) or _glossed(halves)):
            return [code]
        for separator in (r"/|&|\+|\band\b", r"[-\s/&]+"):
            codes = [
                _known(part)
                for part in re.split(separator, _NOISE.sub(" ", item))
                if part.strip(" -")
            ]
            if codes and all(codes):
                return list(filter(None, codes))
        if "/" in item:
            return [
                program for part in item.split("/") for program in _programs_in(part.strip(" *."))
            ]
    if _ABOUT_A_PERSON.search(item):
        return []
    return [item.upper() if len(item) <= 8 else item]


def _known(text: str) -> str | None:
    return _BY_SPELLING.get(spelling_key(text)) or _BY_SPELLING.get(
        spelling_key(_NOISE.sub("", text))
    )


def _glossed(halves: list[str]) -> str | None:
    """The code in `MBE - Black American`, unless the gloss says that the scheme is a local one."""
    gloss, code = max(halves, key=len), _known(min(halves, key=len))
    is_local = re.search(r"(?i)\b(local|city|county)\b", gloss)
    return LOCAL_DBE if code == DBE and is_local else code


def _programs(records: pl.DataFrame) -> Columns:
    cells = records["CertificationType"]
    has_codes = cells.str.contains(SCOPED_CODE)
    bare = cells.str.replace_all(r"[0-9]{6} ?- ?", "") if has_codes.any() else cells
    programs = map_distinct(bare, lambda text: LIST_SEPARATOR.join(parse_programs(text)) or None)

    scheme = _DECLARED["local_scheme"]
    shows_scheme = programs.str.contains(_any_of(scheme["signs"])).fill_null(False)
    if shows_scheme.any():
        in_scheme = records[FILE].is_in(records[FILE].filter(shows_scheme).unique().to_list())
        is_local = in_scheme & programs.str.contains(
            _any_of(scheme["signs"] + scheme["companions"])
        )
        renamed = programs.str.replace(_any_of([DBE]), f"${{1}}{LOCAL_DBE}${{2}}")
        programs = renamed.zip_with(is_local.fill_null(False), programs)
    return {"CertificationType": programs, SCOPED_CODES: pl.when(has_codes).then(cells)}


def _any_of(codes: list[str]) -> str:
    return rf"(^|; )(?:{'|'.join(codes)})($|;)"


PROGRAMS = Rule(
    "programs",
    "Spells each program one way, and tells a local DBE from the federal one",
    _programs,
    "no-program",
)
