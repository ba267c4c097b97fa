"""Turns matches and people's decisions into companies.

The result depends only on which profiles and decisions exist, never on the order they came in.
A company's id is that of its oldest profile, so a merge keeps the older id and a split restores it.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from core.directory.companies.matching import matches

Positions = NDArray[np.int64]


def regroup(profiles: pl.DataFrame, decisions: pl.DataFrame) -> pl.DataFrame:
    """The profiles, which must be in order of id, each with its CompanyID."""
    # Order matters only to which link a decision breaks.
    ordered = profiles.sort("ProfileKey") if (decisions["IsSame"] == 0).any() else profiles
    decided = decided_pairs(ordered, decisions)
    same, different = (
        decided.filter(pl.col("IsSame") == answer).select("a", "b") for answer in (1, 0)
    )
    links = pl.concat([same, matches(ordered).select("a", "b")])
    groups = _components(
        ordered.height, *(links[side].to_numpy().astype(np.int64) for side in "ab")
    )
    _keep_apart(groups, same.rows(), links, different.rows())
    companies = ordered.select(
        "ProfileID", CompanyID=pl.col("ProfileID").min().over(pl.Series(groups))
    )
    return profiles.with_columns(companies.sort("ProfileID")["CompanyID"])


def decided_pairs(profiles: pl.DataFrame, decisions: pl.DataFrame) -> pl.DataFrame:
    """Decisions as positions a and b. Those about profiles that are gone are set aside."""
    positions = profiles.select("ProfileKey").with_row_index("at")
    return (
        decisions.join(positions.rename({"ProfileKey": "FirstKey", "at": "a"}), on="FirstKey")
        .join(positions.rename({"ProfileKey": "SecondKey", "at": "b"}), on="SecondKey")
        .sort("a", "b")
    )


def _components(size: int, a: Positions, b: Positions) -> Positions:
    """Each node's lowest connected node: hook roots together, flatten, and repeat."""
    root = np.arange(size, dtype=np.int64)
    while (apart := root[a] != root[b]).any():
        a, b = a[apart], b[apart]
        np.minimum.at(root, np.maximum(root[a], root[b]), np.minimum(root[a], root[b]))
        while (root[root] != root).any():
            root = root[root]
    return root


def _keep_apart(
    groups: Positions,
    same: list[tuple[int, ...]],
    links: pl.DataFrame,
    different: list[tuple[int, ...]],
) -> None:
    """Rebuilds, link by link, each group that joins two profiles said to be different."""
    for group in {groups[a] for a, b in different if groups[a] == groups[b]}:
        members = np.flatnonzero(groups == group).tolist()
        company = {member: frozenset([member]) for member in members}
        inside = links.filter(pl.col("a").is_in(members))
        # Pairs with more in common are joined first, so the weakest link is the one that breaks.
        by_strength = (
            inside.group_by("a", "b")
            .len()
            .sort("len", "a", "b", descending=[True, False, False])
            .select("a", "b")
            .rows()
        )
        for a, b in [pair for pair in same if pair[0] in company] + by_strength:
            joined = company[a] | company[b]
            if not any(first in joined and second in joined for first, second in different):
                company.update(dict.fromkeys(joined, joined))
        groups[members] = [min(company[member]) for member in members]
