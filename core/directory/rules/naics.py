"""NAICS industry codes."""

import csv
import re
from functools import cache

import polars as pl

from core.common.columns import FILE, LIST_SEPARATOR, only_where, rewrite_distinct, rewrite_where
from core.common.threads import by_slices
from core.directory import DATA
from core.prepare.dataset import Columns, Rule

# In prose a number is a code only where it is labelled as one, or heads an entry.
_CODE_IN_PROSE = (
    r"(?-u:(?i:naics)(?i: codes?)?[ :#-]{0,3}[0-9]{2,6}\b([,;/ ]+(and )?[0-9]{6}\b)*"
    r"|(^|[;(] ?)[0-9]{6}\b([,/ ]+[0-9]{6}\b)*|[ ,][0-9]{6} ?[-:])"
)
_RECODED = (
    "441",
    "442",
    "443",
    "445",
    "446",
    "447",
    "448",
    "451",
    "452",
    "453",
    "454",
    "511",
    "515",
)
"""Subsectors that 2022 renumbered, whose older codes are still listed."""
# A short code must open its entry, so that `24 hour towing` in a title is not one.
_SHORT_CODE = r"(?:^|[;,|/]) ?[0-9]{2,5}\b"
_OTHER_SCHEMES = r"(?i)\b(?:nigp|unspsc|sic)[ :#-]*[0-9-]+|\b[0-9]{3}-[0-9]{2}\b(?:-[0-9]+)?"
_BARE_NUMBERS = r"^[0-9]{3}[,.][0-9]{3}(\.0+)?$|^[0-9]+( [0-9]+)+$|^[0-9]\.[0-9]+[eE]\+?0?5$"


@cache
def titles() -> dict[str, str]:
    """The 2022 titles of every code of two to six digits."""
    lines = (DATA / "naics_2022.csv").read_text("utf-8").splitlines()
    return {row["code"]: row["title"] for row in csv.DictReader(lines)}


def label(code: str) -> str:
    return f"{code} {titles().get(code, '(not in NAICS 2022)')}"


@cache
def _sectors() -> list[str]:
    # 2022 has every sector that earlier editions had.
    return [code for code in titles() if len(code) == 2]


@cache
def _short_codes() -> list[str]:
    return [code for code in titles() if len(code) < 6]


def holds_a_code(text: str) -> bool:
    """Whether the text opens with a code too long to be there by chance."""
    found = re.match(r"(?i)(?:naics\W*)?(\d{5,6})\b(?!-\d{4}\b)", text)
    return bool(found and _is_a_code(found[1]))


def mentions_a_code(text: str) -> bool:
    return any(map(_is_a_code, re.findall(r"\b\d{2,6}\b", text)))


def _is_a_code(digits: str) -> bool:
    is_retired = len(digits) == 6 and (digits[:4] in titles() or digits[:3] in _RECODED)
    return digits in titles() or is_retired or (len(digits) == 6 and digits.rstrip("0") in titles())


def _separate_numbers(cells: pl.Series) -> pl.Series:
    """`237,310` and `2.3731E+05` are one code shown as a number. `23731 48422` is two."""
    digits = cells.str.replace(r"^([0-9]{3})[,. ]([0-9]{3})", "$1$2")
    number = digits.cast(pl.Float64, strict=False).round().cast(pl.Int64, strict=False)
    whole = number.cast(pl.String)
    is_code = whole.is_in(list(titles())).fill_null(False)
    return whole.zip_with(is_code, cells.str.replace_all(" ", ";"))


def _codes(records: pl.DataFrame) -> Columns:
    listed = rewrite_where(
        records["NAICS"], records["NAICS"].str.contains(_BARE_NUMBERS), _separate_numbers
    )
    listed = _without_foreign_codes(listed, records[FILE])
    prose = records["Capability"]
    # Each of these is found by a quick scan; one pattern for both has to weigh every letter.
    may_name_codes = prose.str.contains("[0-9]{6}") | prose.str.contains("(?i-u)naics")
    if may_name_codes.any():
        in_prose = rewrite_where(
            only_where(prose, may_name_codes),
            may_name_codes,
            lambda cells: cells.str.extract_all(_CODE_IN_PROSE).list.join(";"),
        )
        both = pl.concat_str(listed, in_prose, separator=";", ignore_nulls=True)
        listed = pl.select(both).to_series()
    return {"NAICS": rewrite_distinct(listed, lambda own: pl.concat(by_slices(_sorted_codes, own)))}


def _without_foreign_codes(cells: pl.Series, files: pl.Series) -> pl.Series:
    """Where most of a file's short codes are not NAICS, the rest only coincide with it."""
    has_short = cells.str.contains(_SHORT_CODE).fill_null(False)
    if not has_short.any():
        return cells
    codes = pl.col(cells.name).str.extract_all(_SHORT_CODE)
    shares = (
        pl.DataFrame([files, cells])
        .filter(has_short)
        .select(FILE, code=codes)
        .explode("code")
        .with_columns(pl.col("code").str.strip_chars(" ;,|/"))
        .unique()
        .group_by(FILE)
        .agg(pl.col("code").is_in(_short_codes()).mean())
    )
    foreign = shares.filter(pl.col("code") < 0.5)[FILE].implode()
    return rewrite_where(
        cells, has_short & files.is_in(foreign), lambda some: some.str.replace_all(_SHORT_CODE, ";")
    )


def _sorted_codes(cells: pl.Series) -> pl.Series:
    text = cells.str.replace_all(rf"{_OTHER_SCHEMES}|naics(?: codes?)?[ :#-]*", ";")
    numbers = text.str.extract_all(rf"[0-9]{{6,}}|{_SHORT_CODE}")
    code = pl.col("code")
    # One number that sorts by cell and then by code as text, because sorting lists of text is slow.
    digits = code.str.pad_end(6, "0").cast(pl.Int64)
    order = (pl.col("cell").cast(pl.Int64) * 10**6 + digits) * 10 + code.str.len_bytes()
    found = (
        pl.DataFrame({"code": numbers})
        .with_row_index("cell")
        .explode("code")
        .with_columns(code.str.strip_chars(" ;,|/"))
        .filter(
            ((code.str.len_bytes() == 6) & code.str.head(2).is_in(_sectors()))
            | code.is_in(_short_codes())
        )
        .with_columns(order=order)
        .sort("order")
        .filter(pl.col("order").diff().ne_missing(0))
        .group_by("cell", maintain_order=True)
        .agg(code)
    )
    return cells.clear(cells.len()).scatter(found["cell"], found["code"].list.join(LIST_SEPARATOR))


NAICS_CODES = Rule(
    "NAICS codes",
    "Collects NAICS codes, also from the capability text, and sorts them",
    _codes,
    "no-naics-code",
)
