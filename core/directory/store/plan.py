"""Works out exactly what a load would write, by reading alone."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl
import sqlalchemy as sa

from core.cleaning.places import DERIVED
from core.columns import FILE, LINE, fingerprint
from core.concurrency import map_ahead
from core.directory.companies.grouping import regroup
from core.directory.companies.profiles import profiles_of
from core.directory.editions import Edition
from core.directory.listings import PROGRAM
from core.directory.store.carry_forward import CARRIED, carry_forward
from core.directory.store.differences import company_changes
from core.directory.store.tables import (
    DECISION,
    DETAIL,
    IS_CURRENT,
    LISTING,
    PROFILE,
    WITH_DETAIL,
    field_column,
    latest_loads,
)
from core.directory.store.views import FIELD_NAMES
from core.warehouse.database import Query, empty_result

Read = Callable[[Query], pl.DataFrame]
VERSION_KEY = ["Fingerprint", CARRIED]
ROW = "_row"


@dataclass(frozen=True)
class Step:
    """What one edition changes."""

    edition: Edition
    previous: dict[str, Any] | None
    """The source's latest load in the warehouse."""
    listings: pl.LazyFrame
    added: pl.DataFrame
    """The position in `listings`, Fingerprint and ProfileKey of each listing to write."""
    before: pl.DataFrame
    after: pl.DataFrame
    """Every listing on either side, by its version key. Only stored ones have a ListingID."""
    changes: Counter[str] = field(default_factory=Counter)
    companies_before: int = 0
    companies: int = 0

    @property
    def ended(self) -> pl.DataFrame:
        return self.before.join(self.after, on=VERSION_KEY, how="anti", nulls_equal=True)


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    new_profiles: pl.DataFrame
    moved: pl.DataFrame
    """Stored profiles whose CompanyID changes."""
    other_sources: pl.DataFrame
    """The latest load of each source that this plan leaves alone."""


def plan(read: Read, editions: list[Edition]) -> Plan:
    latest = read(latest_loads())
    previous = {load["Source"]: load for load in latest.iter_rows(named=True)}
    by_source: dict[str, list[Edition]] = defaultdict(list)
    for edition in editions:
        by_source[edition.source].append(edition)

    stored = (_Stored.of(read, previous.get(source), dated) for source, dated in by_source.items())
    compared = [result for results in map_ahead(_compare, stored) for result in results]
    steps = [step for step, _ in compared]
    seen = (
        pl.concat([profiles for _, profiles in compared]).unique(
            "ProfileKey", keep="first", maintain_order=True
        )
        if steps
        else None
    )
    del compared

    known = stored_profiles(read)
    profiles, first_new = known, int(known["ProfileID"].max() or 0) + 1  # type: ignore[arg-type]
    if (
        seen is not None
        and (new := seen.join(known, on="ProfileKey", how="anti", maintain_order="left")).height
    ):
        new = new.with_columns(
            ProfileID=pl.int_range(pl.len()) + first_new, CompanyID=pl.lit(None, pl.Int64)
        )
        profiles = regroup(pl.concat([known, new.select(known.columns)]), read(sa.select(DECISION)))

    others = latest.filter(~pl.col("Source").is_in(list(by_source)), pl.col("IsRemoval") == 0)
    new_profiles = profiles.filter(pl.col("ProfileID") >= first_new)
    return Plan(
        _with_companies(steps, profiles), new_profiles, moved_profiles(known, profiles), others
    )


def stored_profiles(read: Read) -> pl.DataFrame:
    # Profiles past the last one that a listing refers to belong to a load that has not published.
    published = PROFILE.c.ProfileID <= sa.select(sa.func.max(LISTING.c.ProfileID)).scalar_subquery()
    return read(sa.select(PROFILE).where(published))


def moved_profiles(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    both = after.select("ProfileID", "CompanyID").join(
        before.select("ProfileID", was="CompanyID"), on="ProfileID"
    )
    return both.filter(pl.col("CompanyID") != pl.col("was")).drop("was")


@dataclass(frozen=True)
class _Stored:
    """What the warehouse has of one source. It is read up front: a connection serves one thread."""

    editions: list[Edition]
    load: dict[str, Any] | None
    versions: pl.DataFrame
    values: pl.DataFrame | None

    @classmethod
    def of(cls, read: Read, load: dict[str, Any] | None, editions: list[Edition]) -> "_Stored":
        narrow = sa.select(
            *LISTING.c["ListingID", "ProfileID", "Fingerprint", CARRIED, PROGRAM, "Active"]
        )
        if load is None:
            return cls(editions, None, empty_result(narrow), None)
        current = sa.and_(LISTING.c.SourceID == load["SourceID"], IS_CURRENT)
        wide = (
            sa.select(*map(field_column, FIELD_NAMES), DETAIL.c[DERIVED])
            .select_from(WITH_DETAIL)
            .where(current)
        )
        values = read(wide.order_by(LISTING.c.ListingID)) if editions[0].missing else None
        return cls(editions, load, read(narrow.where(current)), values)


def _compare(stored: _Stored) -> list[tuple[Step, pl.DataFrame]]:
    """A step for each of a source's editions, oldest first, with the profiles that it adds."""
    results = []
    before = stored.versions.with_columns(ProfileKey=pl.lit(None, pl.Int64))
    values = stored.values
    for edition in stored.editions:
        lazy = _rows(edition).with_columns(pl.lit(None, pl.String).alias(CARRIED))
        listings = lazy.collect()
        if edition.missing and values is not None:
            listings = carry_forward(listings, values, edition.missing)
            lazy = listings.lazy()
        keys = listings.select(
            CARRIED, PROGRAM, pl.col("Active").cast(pl.Int64), Fingerprint=fingerprint(*FIELD_NAMES)
        ).with_row_index(ROW)
        after = keys.join(
            before.drop(PROGRAM, "Active"),
            on=VERSION_KEY,
            how="left",
            nulls_equal=True,
            maintain_order="left",
        )
        is_new = after["ProfileID"].is_null() & after["ProfileKey"].is_null()
        profiles = profiles_of(listings.filter(is_new))
        after = after.with_columns(
            after["ProfileKey"].clone().scatter(is_new.arg_true(), profiles["ProfileKey"])
        )
        added = after.filter(is_new).select(ROW, *VERSION_KEY, "ProfileKey")
        step = Step(edition, stored.load, lazy, added, before, after.select(before.columns))
        results.append((step, profiles.unique("ProfileKey", keep="first", maintain_order=True)))
        before, values = step.after, listings
    return results


def _rows(edition: Edition) -> pl.LazyFrame:
    if edition.files:
        return pl.concat(
            [
                file.rows.with_columns(pl.lit(part).alias(FILE))
                for part, file in enumerate(edition.files)
            ]
        )
    text = dict.fromkeys([*FIELD_NAMES, DERIVED, "StreetKey", "CityKey"], pl.String)
    return pl.LazyFrame(schema=text | dict.fromkeys([FILE, LINE, "AddressKey", "Active"], pl.Int64))


def _with_companies(steps: list[Step], profiles: pl.DataFrame) -> list[Step]:
    """Gives every listing its ProfileID and CompanyID, in one join for all the steps."""
    sides = [side for step in steps for side in (step.before, step.after, step.added)]
    if not sides:
        return steps
    wanted = pl.concat([side.select(pl.col("^Profile(ID|Key)$")) for side in sides], how="diagonal")
    ids = wanted.join(
        profiles.select("ProfileKey", found="ProfileID"),
        on="ProfileKey",
        how="left",
        maintain_order="left",
    )
    ids = ids.select(ProfileID=pl.coalesce("ProfileID", "found"))
    ids = ids.join(
        profiles.select("ProfileID", "CompanyID"), on="ProfileID", how="left", maintain_order="left"
    )
    resolved, offset = [], 0
    for side in sides:
        resolved.append(side.with_columns(ids.slice(offset, side.height)))
        offset += side.height

    def finish(numbered: tuple[int, Step]) -> Step:
        at, step = numbered
        before, after, added = resolved[3 * at : 3 * at + 3]
        changes = Counter(dict(company_changes(before, after)["Change"].value_counts().iter_rows()))
        sizes = [side["CompanyID"].n_unique() for side in (before, after)]
        return replace(
            step,
            before=before,
            after=after,
            added=added,
            changes=changes,
            companies_before=sizes[0],
            companies=sizes[1],
        )

    return list(map_ahead(finish, enumerate(steps)))
