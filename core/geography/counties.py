"""County names and FIPS codes."""

import json
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from core.geography import DATA
from core.geography.states import STATES
from core.text import spelling_key

_STATES_WITH_INDEPENDENT_CITIES = {"MD", "MO", "NV", "VA"}
_FIRST_INDEPENDENT_CITY = "510"
_KIND_OF_AREA = re.compile(
    r"^county of |\s+(county|co\.?|parish|city and borough|borough|census area"
    r"|municipio|municipality)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class County:
    fips: str
    state: str
    name: str


@cache
def topology() -> dict[str, Any]:
    """The Census Bureau's county and state outlines, as TopoJSON."""
    loaded: dict[str, Any] = json.loads((DATA / "counties-10m.json").read_bytes())
    return loaded


@cache
def counties() -> dict[str, County]:
    state_by_fips = {state.fips: state.code for state in STATES.values()}
    found = {}
    for shape in topology()["objects"]["counties"]["geometries"]:
        fips, name = shape["id"], shape["properties"]["name"]
        state = state_by_fips[fips[:2]]
        if state in _STATES_WITH_INDEPENDENT_CITIES and fips[2:] >= _FIRST_INDEPENDENT_CITY:
            name = f"{name.removesuffix(' City')} City"
        found[fips] = County(fips, state, name)
    return dict(sorted(found.items()))


def bare_name(text: str) -> str:
    """`Wake` for `Wake County`."""
    return _KIND_OF_AREA.sub("", text)


@lru_cache(maxsize=20_000)
def find_county(state: str, text: str) -> County | None:
    """`Baltimore` is the county; `Norfolk`, which has no county namesake, is the city."""
    name = re.sub(r"(?i)^city of (.*)", r"\1 City", bare_name(text))
    known = _by_spelling()
    return known.get((state, _key(name))) or known.get((state, _key(name) + "city"))


def _key(name: str) -> str:
    unaccented = unicodedata.normalize("NFKD", name.lower())
    return spelling_key(unaccented.replace("sainte ", "ste ").replace("saint ", "st "))


@cache
def _by_spelling() -> dict[tuple[str, str], County]:
    return {(county.state, _key(county.name)): county for county in counties().values()}
