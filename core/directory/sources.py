"""Which source is this file? Neither its name nor its header says; its agency and companies do."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

import polars as pl

from core.columns import fingerprint
from core.directory import keys
from core.directory.fields import DIRECTORY
from core.directory.samples import is_sample
from core.directory.source_names import new_source_name, state_in_name, stem
from core.geography.states import STATES, state_code
from core.intake import SAMPLE_SIZE, Input, Recognition, Traits
from core.mapping.apply import field_text
from core.mapping.follow import same_layout
from core.mapping.recipe import Recipe
from core.problems import Refusal
from core.reading import Table
from core.text import slug
from core.workspace import Workspace

_MOSTLY = 0.5
_PARTLY = 0.25


@dataclass(frozen=True)
class KnownSource:
    recipe: Recipe
    traits: Traits | None = None
    """None for a source that has a recipe but nothing loaded."""
    is_loaded: bool = False
    is_sample: bool = False
    as_of: date | None = None


class SourceBook:
    """The sources in the warehouse and the workspace, and those of the files seen so far."""

    def __init__(self, workspace: Workspace, latest_loads: pl.DataFrame) -> None:
        self.known: dict[str, KnownSource] = {}
        self._damaged: dict[str, Refusal] = {}
        loaded_at = {}
        for load in latest_loads.filter(pl.col("IsRemoval") == 0).iter_rows(named=True):
            name = load["Source"]
            recipe = Recipe.from_toml(load["Recipe"], f"The warehouse's recipe for {name}")
            traits = Traits(**json.loads(load["Traits"]))
            self.known[name] = KnownSource(
                recipe, traits, True, bool(load["IsSample"]), load["AsOfDate"]
            )
            loaded_at[name] = (
                load["LoadedAt"].replace(tzinfo=UTC) if load["Workspace"] != workspace.id else None
            )
        for name in workspace.names("recipes"):
            path = f"recipes/{name}.toml"
            edited_at = datetime.fromtimestamp((workspace.root / path).stat().st_mtime, UTC)
            # A colleague's later load outranks this workspace's copy of the recipe.
            if (theirs := loaded_at.get(name)) and edited_at.replace(microsecond=0) <= theirs:
                continue
            try:
                if own := workspace.open(path, Recipe):
                    self.known[name] = replace(self.known.get(name, KnownSource(own)), recipe=own)
            except Refusal as damage:
                self._damaged[name] = damage

    def recipes(self) -> list[Recipe]:
        return [
            source.recipe
            for source in self.known.values()
            if source.is_loaded or source.traits is None
        ]

    def recipe_of(self, source: str) -> Recipe | None:
        if source in self._damaged:
            raise self._damaged[source]
        known = self.known.get(source)
        return known.recipe if known and (known.is_loaded or known.traits is None) else None

    def note_pending(self, source: str, pending: KnownSource) -> None:
        """Lets later files be recognised as parts or versions of one that is not loaded yet."""
        if source not in self.known:
            self.known[source] = pending

    def recognise(
        self, given: Input, table: Table, recipe: Recipe, as_of: date | None
    ) -> Recognition:
        names, agencies = _names_and_agencies(table, recipe)
        traits = Traits(
            agencies=agencies[:20],
            companies=names.len(),
            sample=names.bottom_k(SAMPLE_SIZE).sort().to_list(),
        )
        state = recipe.state or _state_of_list(given.file.name, table, recipe)
        file = KnownSource(
            recipe.changed(state=state), traits, is_sample=is_sample(given.file), as_of=as_of
        )
        doubt = None
        if given.choices.source:
            source = slug(given.choices.source)
            if not source:
                raise Refusal("a source's name needs at least one letter or digit.")
        else:
            source, doubt = self._identify(given.file.name, file, names)
        saved = None if doubt else self.recipe_of(source)
        if not doubt:
            self.note_pending(source, file)
        pending_state = self.known[source].recipe.state if not doubt else None
        return Recognition(source, saved, recipe.state or pending_state or state, doubt, traits)

    def _identify(
        self, file_name: str, file: KnownSource, names: pl.Series
    ) -> tuple[str, str | None]:
        agencies = file.traits.agencies if file.traits else []
        sure: dict[str, float] = {}
        possible: list[str] = []
        samples = [
            hashed
            for known in self.known.values()
            if known.traits
            for hashed in known.traits.sample
        ]
        present = set(names.filter(names.is_in(samples)).to_list())
        for name, known in self.known.items():
            if (
                not known.traits
                or known.is_sample != file.is_sample
                or _differ(known.recipe.state, file.recipe.state)
            ):
                continue
            same_agency = bool(
                set(agencies[:1]) & set(known.traits.agencies)
                or set(known.traits.agencies[:1]) & set(agencies)
            )
            if agencies and known.traits.agencies and not same_agency:
                continue
            of_source = len(present.intersection(known.traits.sample)) / max(
                len(known.traits.sample), 1
            )
            of_file = min(1, of_source * known.traits.companies / max(names.len(), 1))
            is_alike = same_agency or same_layout(known.recipe.headers, file.recipe.headers)
            if is_alike and (
                min(of_source, of_file) >= _MOSTLY
                or (same_agency and max(of_source, of_file) >= _MOSTLY)
            ):
                sure[name] = min(of_source, of_file)
            elif known.is_loaded and (
                min(of_source, of_file) >= _MOSTLY
                or (is_alike and max(of_source, of_file) >= _PARTLY)
                or (same_agency and known.recipe.state == file.recipe.state)
            ):
                possible.append(name)

        name = new_source_name(file_name, file.recipe.state, next(iter(agencies), None))
        if file.is_sample:
            return new_source_name(file_name, None, None), None
        if name in sure or len(sure) == 1:
            return (name if name in sure else next(iter(sure))), None
        namesake = self.known.get(name)
        if namesake and namesake.traits and not sure:
            if not namesake.is_loaded and namesake.as_of == file.as_of:
                return name, None
            if namesake.is_loaded and not agencies and name in possible:
                return name, None
            possible = [name, *(other for other in possible if other != name)]
        if candidates := list(sure) or possible:
            return (
                name,
                f"It is not clear whether this file replaces the source {' or '.join(candidates)}, or is a new one.",
            )
        return name, None


def _state_of_list(file_name: str, table: Table, recipe: Recipe) -> str | None:
    """`in_` and `ok_` are also words, so they need most of the companies to be in that state."""
    if named := state_in_name(file_name):
        return named
    prefix = stem(file_name).partition("-")[0].upper()
    if prefix not in STATES:
        return None
    homes = table.records.with_columns(
        field_text(DIRECTORY.field("State"), recipe, table.layout.headers)
    )["State"]
    return prefix if prefix in map(state_code, homes.drop_nulls().mode()) else None


def _differ(first: str | None, second: str | None) -> bool:
    return bool(first and second and first != second)


def _names_and_agencies(table: Table, recipe: Recipe) -> tuple[pl.Series, list[str]]:
    """The hashes of the file's distinct company names, and its agencies, commonest first."""
    name, agency = (
        field_text(DIRECTORY.field(field), recipe, table.layout.headers)
        for field in ("CompanyName", "Agency")
    )
    cells = table.records.with_columns(name, agency)
    names = cells.select(
        fingerprint(keys.spelling(pl.col("CompanyName").drop_nulls())).unique()
    ).to_series()
    counts = (
        cells["Agency"]
        .drop_nulls()
        .value_counts()
        .sort("count", "Agency", descending=[True, False])
    )
    return names, list(dict.fromkeys(filter(None, map(slug, counts["Agency"].head(50)))))
