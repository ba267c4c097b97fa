"""What analysts and Power BI read: the flat Directory, every listing, and a star schema."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sqlalchemy as sa

from core.database.database import OURS, Select, Session
from core.database.list_items import ITEM, EachItem
from core.directory.fields import STORED_FIELDS
from core.directory.warehouse import history_views
from core.directory.warehouse.tables import CURRENT_SOURCE as SOURCE
from core.directory.warehouse.tables import (
    DETAIL,
    DIRECTORY_FIELDS,
    IS_CURRENT,
    LATER_FIELDS,
    LISTING,
    LOAD,
    NAICS_TITLE,
    SOURCE_FILE,
    WITH_DETAIL,
    field_column,
)

FIELD_NAMES = [field.name for field in STORED_FIELDS]
_ADDRESS = ("Address", "City", "State", "Zip", "County")


def view(name: str, query: Select | None = None) -> sa.Table:
    columns = (
        []
        if query is None
        else [sa.Column(label, column.type) for label, column in query.selected_columns.items()]
    )
    return sa.Table(name, sa.MetaData(schema=OURS), *columns)


_IN_FORCE = sa.and_(IS_CURRENT, LISTING.c.Active == 1)
_CODES = (
    sa.select(LISTING.c.ListingID.label("CertificationID"), ITEM.label("Code"))
    .select_from(EachItem(LISTING, LISTING.c.NAICS))
    .where(_IN_FORCE, LISTING.c.NAICS.is_not(None))
)
BRIDGE = view("CertificationNAICS", _CODES)


def precedence(listing: sa.FromClause, load: sa.FromClause) -> list[sa.ColumnElement[Any]]:
    """Where sources disagree: the home state's list, then the newest, then by name to be sure."""
    return [
        sa.case((load.c.DirectoryState == listing.c.State, 0), else_=1),
        sa.case((load.c.AsOfDate.is_(None), 1), else_=0),
        load.c.AsOfDate.desc(),
        load.c.Source,
        listing.c.Line,
        listing.c.ListingID,
    ]


def _best_of_each(group: tuple[str, ...], names: list[str], *extra: str) -> sa.Select[Any]:
    """The winning listing of each group, its blanks filled from the others by precedence.

    Each listing looks for its own rivals, so a filter on the view is applied before any is sought.
    """
    rival, detail = LISTING.alias("rival"), DETAIL.alias("rival_detail")
    source, donor = SOURCE.alias("rival_source"), LISTING.alias("donor")
    with_source = source, rival.c.SourceID == source.c.SourceID
    with_detail = detail, rival.c.DetailID == detail.c.DetailID
    rivals = (
        sa.select(rival.c.ListingID)
        .where(rival.c.ListingID != LISTING.c.ListingID)
        .where(*(_same(rival.c[key], LISTING.c[key]) for key in group))
        .where(rival.c.EndedLoad.is_(None), rival.c.Active == 1)
        .correlate(LISTING, DETAIL, SOURCE)
    )
    ranks = precedence(rival, source)
    better = rivals.join(*with_source).where(_precedes(ranks, precedence(LISTING, SOURCE)))
    # Given a bare NOT EXISTS, PostgreSQL spends two seconds compiling the view at each reading.
    wins = sa.case((better.exists(), 0), else_=1) == 1

    theirs = {
        name: rival.c[name] if name in rival.c else detail.c[name]
        for name in names
        if name not in (*group, "CompanyName", "Address", "City", "State", "Zip")
    }
    # One look for a rival that fills any blank saves a look for each blank.
    gaps = (field_column(name).is_(None) & value.is_not(None) for name, value in theirs.items())
    any_donor = rivals.join(*with_detail).where(sa.or_(*gaps)).limit(1).scalar_subquery()

    def filled(name: str) -> sa.ColumnElement[Any]:
        if name not in theirs:
            return field_column(name)
        donors = rivals.join(*with_source).join(*with_detail).where(theirs[name].is_not(None))
        best = donors.with_only_columns(theirs[name]).order_by(*ranks).limit(1).scalar_subquery()
        given = sa.case((donor.c.ListingID.is_not(None), best))
        return sa.func.coalesce(field_column(name), given).label(name)

    return (
        sa.select(LISTING.c.CompanyID, *map(filled, names), *SOURCE.c[extra])
        .select_from(
            LISTING.outerjoin(SOURCE, LISTING.c.SourceID == SOURCE.c.SourceID)
            .outerjoin(DETAIL, LISTING.c.DetailID == DETAIL.c.DetailID)
            .outerjoin(donor, donor.c.ListingID == any_donor)
        )
        .where(_IN_FORCE, wins)
    )


def _precedes(one: list[Any], other: list[Any]) -> sa.ColumnElement[bool]:
    """Whether one row's sort keys put it before another's. Asking is quicker than sorting."""
    tests = []
    for own, theirs in zip(one, other, strict=True):
        is_descending = isinstance(own, sa.UnaryExpression)
        low, high = (theirs.element, own.element) if is_descending else (own, theirs)
        tests += [(low < high, 1), (low > high, 0)]
    return sa.case(*tests) == 1


def _same(one: sa.ColumnElement[Any], other: sa.ColumnElement[Any]) -> sa.ColumnElement[bool]:
    both_blank = [sa.and_(one.is_(None), other.is_(None))] if one.nullable else []
    return sa.or_(one == other, *both_blank)


def listings() -> sa.Select[Any]:
    """Every current listing with its lineage, inactive ones too."""
    return (
        sa.select(
            *LISTING.c["ListingID", "CompanyID"],
            *map(field_column, DIRECTORY_FIELDS),
            *SOURCE.c["DirectoryState", "AsOfDate", "Source"],
            SOURCE_FILE.c.Name.label("File"),
            *LISTING.c["Line", "Active", "CarriedForward"],
            *DETAIL.c["Derived", "CountyFIPS"],
            *LISTING.c[LATER_FIELDS],
        )
        .select_from(
            WITH_DETAIL.join(SOURCE, LISTING.c.SourceID == SOURCE.c.SourceID).join(
                SOURCE_FILE, LISTING.c.FileID == SOURCE_FILE.c.FileID
            )
        )
        .where(IS_CURRENT)
    )


def _star() -> dict[str, sa.Select[Any] | sa.CompoundSelect[Any]]:
    # A dimension's id is that of its first listing, which needs no table of its own.
    dimensions = {
        "AddressID": [LISTING.c.CompanyID, LISTING.c.AddressKey],
        "AgencyID": [LISTING.c.SourceID, DETAIL.c.Agency],
        "CertificationTypeID": [LISTING.c.CertificationType],
    }
    first = sa.func.min(LISTING.c.ListingID)

    def dimension(key: str, *columns: sa.ColumnElement[Any]) -> sa.Select[Any]:
        firsts = (
            sa.select(first)
            .select_from(WITH_DETAIL)
            .where(_IN_FORCE)
            .group_by(*dimensions[key])
            .correlate(None)
        )
        joined = WITH_DETAIL.join(SOURCE, LISTING.c.SourceID == SOURCE.c.SourceID)
        return (
            sa.select(LISTING.c.ListingID.label(key), *columns)
            .select_from(joined)
            .where(LISTING.c.ListingID.in_(firsts))
        )

    codes = sa.union(
        sa.select(sa.cast(BRIDGE.c.Code, sa.Unicode(100)).label("Code")),
        sa.select(NAICS_TITLE.c.Code),
    ).subquery("codes")
    return {
        "Company": _best_of_each(
            ("CompanyID",), ["CompanyName", "DBAName", "State", "Website", "Phone", "Email"]
        ),
        "CompanyAddress": dimension(
            "AddressID", LISTING.c.CompanyID, *map(field_column, _ADDRESS), DETAIL.c.CountyFIPS
        ),
        "Agency": dimension(
            "AgencyID",
            sa.func.coalesce(DETAIL.c.Agency, SOURCE.c.Source).label("Agency"),
            *SOURCE.c["Source", "DirectoryState", "AsOfDate"],
        ),
        "CertificationType": dimension("CertificationTypeID", LISTING.c.CertificationType),
        "NAICS": sa.select(codes.c.Code, NAICS_TITLE.c.Title).outerjoin_from(
            codes, NAICS_TITLE, codes.c.Code == NAICS_TITLE.c.Code
        ),
        "Certification": sa.select(
            LISTING.c.ListingID.label("CertificationID"),
            LISTING.c.CompanyID,
            *(first.over(partition_by=columns).label(key) for key, columns in dimensions.items()),
            *map(field_column, ("Status", "Expiration", "Capability", "WorkArea")),
        )
        .select_from(WITH_DETAIL)
        .where(_IN_FORCE),
    }


def directory() -> sa.Select[Any]:
    return _best_of_each(
        ("CompanyID", "AddressKey", "CertificationType"),
        DIRECTORY_FIELDS,
        "DirectoryState",
        "AsOfDate",
        "Source",
    )


HISTORY_VIEWS: dict[str, Callable[[], Select]] = {
    "MonthByDirectory": partial(history_views.by_month, LOAD.c.DirectoryState),
    "MonthByHome": partial(history_views.by_month, LISTING.c.State),
    "ProgramChange": history_views.program_changes,
    "LoadQuality": history_views.load_quality,
}
VIEW_NAMES = (
    "Source", "CertificationNAICS", "Listings", "Directory",
    "Company", "CompanyAddress", "Agency", "CertificationType", "NAICS", "Certification",
    *HISTORY_VIEWS,
)  # fmt: skip


def define_views(session: Session) -> None:
    queries = {
        "Source": sa.select(SOURCE),
        BRIDGE.name: _CODES,
        "Listings": listings(),
        "Directory": directory(),
        **_star(),
        **{name: query() for name, query in HISTORY_VIEWS.items()},
    }
    session.define_views({view(name): queries[name] for name in VIEW_NAMES})


def drop_views(session: Session) -> None:
    for name in reversed(VIEW_NAMES):
        session.execute(f"DROP VIEW IF EXISTS {session.name_of(view(name))}")
