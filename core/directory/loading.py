"""Loads files into the directory: one run, one transaction."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import polars as pl
import sqlalchemy as sa

from core import pipeline
from core.directory.fields import DIRECTORY
from core.directory.sources import SourceBook
from core.directory.store import guards
from core.directory.store.plan import Edition, Plan, Step, plan
from core.directory.store.publish import RELEASE, publish, tidy
from core.directory.store.tables import LOAD, SOURCE_FILE, latest_loads
from core.directory.store.warehouse import Warehouse
from core.intake import Cleaned, Input
from core.mapping.recipe import Recipe
from core.mapping.resolve import with_choices
from core.problems import Confirmed, NeedsConfirmation, Refusal
from core.runs import Journal
from core.storage.file import naming
from core.warehouse.errors import with_retries
from core.workspace import Workspace


@dataclass(frozen=True)
class Outlook:
    """What a load does, or would do."""

    steps: list[Step]
    unchanged: list[str]
    stops: list[str]

    @property
    def lines(self) -> list[str]:
        lines = [
            line
            for step in self.steps
            for line in (guards.summary(step), *guards.newly_missing(step))
        ]
        return lines + self.idle_lines

    @property
    def idle_lines(self) -> list[str]:
        return [f"{source}: already loaded, nothing to change." for source in self.unchanged]


@dataclass(frozen=True)
class Prepared:
    editions: list[Edition]
    unchanged: list[str]

    @property
    def files(self) -> list[Cleaned]:
        return [file for edition in self.editions for file in edition.files]


@contextmanager
def prepared(
    workspace: Workspace,
    warehouse: Warehouse,
    inputs: list[Input],
    on_progress: Callable[[float], None] = lambda _: None,
) -> Iterator[Prepared]:
    """The files, cleaned and sorted into editions. Those already loaded are not even read."""
    latest = warehouse.read(latest_loads())
    book = SourceBook(workspace, latest)
    inputs = pipeline.unpacked(inputs)
    settled, superseded = _already_loaded(warehouse, latest, book, inputs)
    set_aside = [given for group in (*settled.values(), superseded) for given in group]
    fresh = [given for given in inputs if given not in set_aside]
    with workspace.scratch() as scratch:
        files: list[Cleaned] = []
        for file in pipeline.prepare(DIRECTORY, fresh, book, scratch):
            if doubt := file.examined.recognition.doubt:
                raise Refusal(f"{file.examined.file.name}: {doubt} Say which with --source NAME.")
            files.append(file)
            on_progress(len(files) / len(fresh))
        # A source with a new file needs its other parts too.
        for source in sorted({file.examined.source for file in files} & settled.keys()):
            parts = [
                Input(given.file, given.choices.changed(source=source))
                for given in settled.pop(source)
            ]
            files = [*pipeline.prepare(DIRECTORY, parts, book), *files]
        yield Prepared(editions_of(files), list(settled))


def editions_of(files: list[Cleaned]) -> list[Edition]:
    """Each source's files, oldest date first. A file without a date is part of the newest list."""
    by_source: dict[str, list[Cleaned]] = defaultdict(list)
    for file in files:
        by_source[file.examined.source].append(file)
    editions = []
    for source, own in by_source.items():
        dates = sorted({file.examined.as_of for file in own if file.examined.as_of})
        newest = dates[-1] if dates else None
        for as_of in [*dates[:-1], newest]:
            parts = [file for file in own if (file.examined.as_of or newest) == as_of]
            editions.append(Edition(source, pipeline.merge_parts(DIRECTORY, parts), as_of))
    return editions


def preview(warehouse: Warehouse, ready: Prepared) -> Outlook:
    return _outlook(_without_repeats(warehouse, plan(warehouse.read, ready.editions)), ready)


def load(journal: Journal, warehouse: Warehouse, ready: Prepared, confirmed: Confirmed) -> Outlook:
    def attempt() -> Outlook:
        journal.step("Wait for other loads", 0.4)
        with warehouse.writer(journal.seconds_left) as session:
            journal.step("Compare and match", 0.42)
            planned = _without_repeats(warehouse, plan(session.read, ready.editions))
            outlook = _outlook(planned, ready)
            NeedsConfirmation.unless(confirmed, outlook.stops)
            if planned.steps:
                publish(session, planned, journal)
            else:
                tidy(session)
        return outlook

    outlook = with_retries(attempt)
    for file in ready.files:
        journal.workspace.save_recipe(file.examined.source, file.examined.recipe)
    return outlook


def _outlook(planned: Plan, ready: Prepared) -> Outlook:
    changing = {step.edition.source for step in planned.steps}
    idle = [edition.source for edition in ready.editions if edition.source not in changing]
    return Outlook(planned.steps, ready.unchanged + idle, guards.stops(planned))


def _without_repeats(warehouse: Warehouse, planned: Plan) -> Plan:
    """Drops each step that would only record its source's latest load again."""
    stored = warehouse.read(sa.select(*SOURCE_FILE.c["LoadID", "Digest"]))

    def repeats(step: Step) -> bool:
        load, files = step.previous, [file.examined for file in step.edition.files]
        if (
            not load
            or not files
            or step.added.height
            or step.ended.height
            or load["AsOfDate"] != step.edition.as_of
        ):
            return False
        digests = set(stored.filter(pl.col("LoadID") == load["LoadID"])["Digest"])
        return (
            digests == {file.file.digest for file in files}
            and load["Recipe"] == files[-1].recipe.to_toml()
        )

    return replace(planned, steps=[step for step in planned.steps if not repeats(step)])


def _already_loaded(
    warehouse: Warehouse, latest: pl.DataFrame, book: SourceBook, inputs: list[Input]
) -> tuple[dict[str, list[Input]], list[Input]]:
    """The inputs that are a source's latest load over again, and those that it has superseded."""
    history = warehouse.read(
        sa.select(*LOAD.c["Source", "LoadID"], *SOURCE_FILE.c["Name", "Digest"]).join_from(
            SOURCE_FILE, LOAD, SOURCE_FILE.c.LoadID == LOAD.c.LoadID
        )
    ).rows_by_key("Source")
    settled, superseded = {}, []
    for load in latest.filter(pl.col("IsRemoval") == 0, pl.col("Release") == RELEASE).iter_rows(
        named=True
    ):
        source = load["Source"]
        ever = {(name, digest) for _, name, digest in history[source]}
        current = {
            (name, digest) for number, name, digest in history[source] if number == load["LoadID"]
        }
        own = [
            given
            for given in inputs
            if (given.file.name, given.file.digest) in ever
            and given.choices.source in (None, source)
        ]
        parts = [given for given in own if (given.file.name, given.file.digest) in current]
        if {(given.file.name, given.file.digest) for given in parts} != current:
            continue
        recipe = book.recipe_of(source)
        if (
            recipe
            and recipe.to_toml() == load["Recipe"]
            and all(_asks_nothing_new(given, recipe, load["AsOfDate"]) for given in parts)
        ):
            settled[source] = parts
            superseded += [given for given in own if given not in parts]
    return settled, superseded


def _asks_nothing_new(given: Input, recipe: Recipe, as_of: object) -> bool:
    choices = given.choices
    if choices.header_line or choices.as_of not in (None, as_of):
        return False
    with naming(given.file.name):
        return with_choices(DIRECTORY, choices.recipe or recipe, choices) == recipe
