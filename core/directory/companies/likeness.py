"""How two different name keys relate: by a typo, a short form, or only a shared trade."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

import polars as pl
from rapidfuzz.distance import OSA, LCSseq, Prefix
from rapidfuzz.process import cpdist

from core.directory.rules import naics
from core.prepare.mapping.words import LEGAL_FORMS

FILLER = (
    "service", "services", "group", "enterprise", "enterprises", "associates", "solutions", "usa",
    "international",
)  # fmt: skip
"""Words that a firm adds to its name or leaves off, and is still the same firm."""
JOINT_VENTURE = r"jointventure|jv$"

_TRADES_THAT_NAICS_LACKS = (
    "hauling", "paving", "grading", "builders", "consultants", "engineers", "architects",
    "architecture", "interiors", "designs", "contracting", "staffing", "transport", "excavating",
    "fencing", "mowing", "striping", "catering", "technologies", "partners", "holdings",
)  # fmt: skip
_SHORTEST_TRADE_WORD = 5
"""Shorter ones turn up by chance at the end of a surname."""
_ANY_FORM = "|".join(form.replace(" ", "") for form in LEGAL_FORMS)


@cache
def trade_words() -> frozenset[str]:
    """Words that say what a firm does, and so not which firm it is."""
    titles = " ".join(naics.titles().values()).lower()
    words = re.findall(rf"[a-z]{{{_SHORTEST_TRADE_WORD},}}", titles)
    return frozenset((*words, *_TRADES_THAT_NAICS_LACKS, *FILLER))


def compared(first: pl.Series, second: pl.Series) -> pl.DataFrame:
    """For each pair, the `shorter` and `longer` name, and what sets them apart.

    `extra` is what the longer adds at its end, if it otherwise is the shorter.
    """
    is_in_order = pl.select(
        (first.str.len_chars() < second.str.len_chars())
        | ((first.str.len_chars() == second.str.len_chars()) & (first < second))
    ).to_series()
    names = first.zip_with(is_in_order, second), second.zip_with(is_in_order, first)
    lists = [side.to_list() for side in names]
    return pl.DataFrame(
        {
            "shorter": names[0],
            "longer": names[1],
            "edits": pl.Series(cpdist(*lists, scorer=OSA.distance, score_cutoff=3), dtype=pl.Int64),
            "common": pl.Series(cpdist(*lists, scorer=LCSseq.similarity), dtype=pl.Int64),
        }
    ).with_columns(
        length=_SHORTER.str.len_chars(),
        likeness=2 * pl.col("common") / (_SHORTER.str.len_chars() + _LONGER.str.len_chars()),
        extra=pl.when(_LONGER.str.starts_with(_SHORTER)).then(_LONGER.str.strip_prefix(_SHORTER)),
    )


_SHORTER, _LONGER, _LENGTH = pl.col("shorter"), pl.col("longer"), pl.col("length")

# A shared trade word, as in `Coharie Construction`, makes unrelated names look alike.
ARE_SIMILAR = pl.col("extra").is_not_null() | (
    pl.col("likeness")
    >= pl.when(_SHORTER.str.head(2) == _LONGER.str.head(2)).then(0.7).otherwise(0.85)
)


def _agree_on(part: Callable[[pl.Expr], pl.Expr]) -> pl.Expr:
    return part(_SHORTER) == part(_LONGER)


ADDS_FILLER = pl.col("extra").str.contains(f"^(s|{'|'.join(FILLER)}|{_ANY_FORM}|of[a-z]{{2}})+$")
ADDS_A_LEGAL_FORM = pl.col("extra").str.contains(f"^({_ANY_FORM})+$")
ADDS_A_REMARK = pl.col("extra").str.contains("^(inc|llc)").fill_null(False)
"""A legal form ends the name, so what follows is a trade name or an address."""

# `Route 6` and `Route 66`, `Holdings II` and `Holdings III`, a firm and its joint venture.
ARE_SIBLINGS = (
    (~_agree_on(lambda name: name.str.replace_all("[^0-9]", "")) & ~ADDS_A_REMARK)
    | _SHORTER.str.ends_with("ii")
    | _LONGER.str.ends_with("ii")
    | ~_agree_on(lambda name: name.str.contains(JOINT_VENTURE))
)

START_ALIKE = _agree_on(lambda name: name.str.head(3))

# Not `JB Hauling` and `JC Hauling`, nor `Lot A` and `Lot B`.
IS_TYPO = (
    (pl.col("edits") <= pl.when(_LENGTH >= 14).then(2).otherwise(1))
    & (_LENGTH >= 8)
    & START_ALIKE
    & _agree_on(lambda name: name.str.strip_suffix("s").str.tail(1))
)


def with_trades(pairs: pl.DataFrame) -> pl.DataFrame:
    """Adds facts about where the names differ.

    `adds_a_trade`: `Stacy Nicole Interiors` beside `Stacy Nicole`.
    `in_the_trade`: `Harbor Consultng` beside its right spelling, but not `Marks Consulting` beside
    `Marsh Consulting`, nor `Smith Moving` beside `Smith Mowing`.
    `abbreviates`: `Okra Eqpt` or `Okra Equip` beside `Okra Equipment`.
    `other_initials`: `JB Hauling` beside `JC Hauling`.
    """
    facts = [_facts(*names) for names in pairs.select("shorter", "longer").iter_rows()]
    columns = dict.fromkeys(
        ("adds_a_trade", "in_the_trade", "abbreviates", "other_initials"), pl.Boolean
    )
    return pairs.hstack(pl.DataFrame(facts, columns, orient="row")).with_columns(
        pl.col("abbreviates") & (pl.col("common") == _LENGTH)
    )


def is_generic(name: str) -> bool:
    """Nothing but trade words, after at most a few initials."""
    return any(_is_trade(name[at:]) for at in range(4))


def _facts(shorter: str, longer: str) -> tuple[bool, bool, bool, bool]:
    alike = Prefix.similarity(shorter, longer)
    # From the start of the word in which they part, each either goes on in real words or does not.
    endings = ((_is_trade(shorter[at:]), _is_trade(longer[at:])) for at in range(alike, 2, -1))
    in_shorter, in_longer = next(filter(any, endings), (False, False))
    adds_a_trade = alike == len(shorter) and _is_trade(longer[alike:])
    return (
        adds_a_trade,
        in_shorter != in_longer,
        in_longer and not in_shorter and not adds_a_trade,
        any(shorter[1:].endswith(longer[at:]) and _is_trade(longer[at:]) for at in (1, 2)),
    )


@lru_cache(maxsize=8_192)
def _is_trade(letters: str) -> bool:
    """Whether the letters are trade words run together."""
    return letters in trade_words() or any(
        letters[:end] in trade_words() and _is_trade(letters[end:])
        for end in range(_SHORTEST_TRADE_WORD, min(len(letters), 20))
    )
