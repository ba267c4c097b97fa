"""Sets each edition's listings beside those that its source had before."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl
import sqlalchemy as sa

from core.cleaning.places import DERIVED
from core.columns import FILE, LINE, fingerprint, split_like
from core.directory.companies.profiles import PROFILED, profiles_of
from core.directory.editions import Edition
from core.directory.listings import PROGRAM
from core.directory.store.carry_forward import CARRIED, carry_forward
from core.directory.store.tables import DETAIL, IS_CURRENT, LISTING, WITH_DETAIL, field_column
from core.directory.store.views import FIELD_NAMES
from core.warehouse.database import Read, empty_result

VERSION_KEY = ["Fingerprint", CARRIED]
_VERSIONS = sa.select(*LISTING.c["ListingID", "ProfileID", *VERSION_KEY, PROGRAM, "Active"])
_NO_VERSIONS = empty_result(_VERSIONS)


@dataclass(frozen=True)
class Step:
    """What one edition changes."""

    edition: Edition
    previous: dict[str, Any] | None
    """The source's latest load in the warehouse."""
    listings: pl.LazyFrame
    before: pl.DataFrame
    after: pl.DataFrame
    """Every listing on either side, by its version key. Only stored ones have a ListingID."""
    added_rows: pl.Series
    """The positions, in `listings` and in `after`, of those to write."""
    changes: Counter[str] = field(default_factory=Counter)
    companies_before: int = 0
    companies: int = 0

    @property
    def added(self) -> pl.DataFrame:
        return self.after[self.added_rows]

    @property
    def ended(self) -> pl.DataFrame:
        if self.before.is_empty():
            return self.before
        return self.before.join(self.after, on=VERSION_KEY, how="anti", nulls_equal=True)


@dataclass(frozen=True)
class Stored:
    """What the warehouse has of one source. It is read up front: a connection serves one thread."""

    editions: list[Edition]
    load: dict[str, Any] | None
    versions: pl.DataFrame
    values: pl.DataFrame | None

    @classmethod
    def of(cls, read: Read, load: dict[str, Any] | None, editions: list[Edition]) -> "Stored":
        if load is None:
            return cls(editions, None, _NO_VERSIONS, None)
        current = sa.and_(LISTING.c.SourceID == load["SourceID"], IS_CURRENT)
        wide = (
            sa.select(*map(field_column, FIELD_NAMES), DETAIL.c[DERIVED])
            .select_from(WITH_DETAIL)
            .where(current)
        )
        values = read(wide.order_by(LISTING.c.ListingID)) if editions[0].missing else None
        return cls(editions, load, read(_VERSIONS.where(current)), values)

    @property
    def size(self) -> int:
        return sum(file.row_count for edition in self.editions for file in edition.files)


def compare(sources: list[Stored]) -> tuple[list[Step], pl.DataFrame]:
    """A step for each edition, and the profiles of the listings that the warehouse lacks.

    Those listings have a ProfileKey in place of a ProfileID, and no listing has a CompanyID yet.
    """
    steps, unstored = zip(*(found for source in sources for found in _steps(source)), strict=True)
    profiles = profiles_of(pl.concat(unstored, rechunk=True))

    def with_keys(step: Step, keys: pl.Series) -> Step:
        positions = step.after["ProfileID"].is_null().arg_true()
        spread = keys.clear(step.after.height).scatter(positions, keys)
        return replace(step, after=step.after.with_columns(spread))

    keyed = list(map(with_keys, steps, split_like(profiles["ProfileKey"], unstored)))
    return keyed, profiles.filter(profiles["ProfileKey"].is_first_distinct())


def _steps(stored: Stored) -> list[tuple[Step, pl.DataFrame]]:
    """Oldest first, each with those of its listings that are not stored."""
    found = []
    before, values = stored.versions, stored.values
    for edition in stored.editions:
        lazy = _rows(edition).with_columns(pl.lit(None, pl.String).alias(CARRIED))
        listings = lazy.collect()
        if edition.missing and values is not None:
            listings = carry_forward(listings, values, edition.missing)
            lazy = listings.lazy()
        after = listings.select_seq(
            CARRIED, PROGRAM, pl.col("Active").cast(pl.Int64), Fingerprint=fingerprint(*FIELD_NAMES)
        ).join(
            before.select(*VERSION_KEY, "ListingID", "ProfileID", was_there=True),
            on=VERSION_KEY,
            how="left",
            nulls_equal=True,
            maintain_order="left",
        )
        added_rows = after["was_there"].is_null().arg_true()
        step = Step(edition, stored.load, lazy, before, after[before.columns], added_rows)
        found.append((step, listings[PROFILED].filter(after["ProfileID"].is_null())))
        before, values = step.after, listings
    return found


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
