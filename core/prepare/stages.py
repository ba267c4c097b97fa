"""The stages in their order: read, examine and map a file; then clean, check and merge a batch."""

from collections import Counter
from dataclasses import dataclass, replace

import polars as pl

from core.common.columns import FILE, LINE
from core.common.errors import Refusal
from core.common.threads import by_slices
from core.prepare.choices import Choices, Input
from core.prepare.cleaning.engine import apply_rules
from core.prepare.cleaning.merging import merge_duplicates
from core.prepare.dataset import Dataset
from core.prepare.examining import examine, read, sheet_questions
from core.prepare.ledger import Ledger, mapping_problems
from core.prepare.mapping.apply import Mapped, apply_recipe
from core.prepare.mapping.recipe import Recipe
from core.prepare.mapping.resolve import unfed_required_fields, with_choices
from core.prepare.prepared import Examined, Memory, Outcome, Prepared, Refused
from core.prepare.questions import Evidence, Question

_ROWS_SAMPLED = 200


@dataclass(frozen=True)
class Started:
    examined: Examined
    recipe: Recipe
    """Also with what holds for this file alone."""
    mapped: Mapped


@dataclass(frozen=True)
class _Checked:
    """All that is still needed of a file once its cells have been let go."""

    examined: Examined
    filtered: int
    problems: list[pl.DataFrame]
    changes: Counter[str]
    verdict: list[Question] | Refused
    workings: Evidence | None


def start(dataset: Dataset, given: Input, memory: Memory) -> Started | Refused:
    examined = None
    try:
        table = read(dataset, given, memory.recipes())
        examined = examine(dataset, given, table, memory)
        recipe = _for_this_file(dataset, examined)
        if unfed := unfed_required_fields(dataset, recipe):
            headers = ", ".join(table.layout.headers[:30])[:600]
            raise Refusal(f"no column holds the {unfed[0]} (its columns are {headers}).")
        return Started(examined, recipe, apply_recipe(dataset, recipe, table))
    except Refusal as refusal:
        return Refused(given, f"{given.file.name}: {refusal}", examined)


def finish(dataset: Dataset, batch: list[Started], *, with_workings: bool) -> list[Outcome]:
    """For files whose recipes switch off the same rules. It empties `batch`, to free memory."""
    rows, files = _clean_and_check(dataset, batch, with_workings)
    batch.clear()
    rows = pl.concat(by_slices(dataset.to_rows, rows))
    rows, merges = merge_duplicates(dataset, rows, within_file=True)
    return [
        _outcome(dataset, file, _of_file(rows, number), merges.filter(pl.col(FILE) == number))
        for number, file in enumerate(files)
    ]


def merge_parts(dataset: Dataset, parts: list[Prepared]) -> list[Prepared]:
    """Merges duplicates across the files that make up one list."""
    if len(parts) < 2 or not dataset.key:
        return parts
    together = pl.concat(
        [part.rows.with_columns(pl.lit(number).alias(FILE)) for number, part in enumerate(parts)]
    ).collect()
    rows, merges = merge_duplicates(dataset, together, within_file=False)
    merged = []
    for number, part in enumerate(parts):
        own_rows = rows.filter(pl.col(FILE) == number)
        problems = pl.concat(
            [part.problems, merges.filter(pl.col(FILE) == number).drop(FILE)]
        ).sort("line", maintain_order=True)
        ledger = Ledger.of(
            part.ledger.records, _kept(dataset, own_rows), problems, part.ledger.filtered
        )
        merged.append(
            replace(
                part,
                rows=own_rows.lazy(),
                row_count=own_rows.height,
                ledger=ledger,
                problems=problems,
            )
        )
    return merged


def _for_this_file(dataset: Dataset, examined: Examined) -> Recipe:
    """The recipe, with what is not saved for next time: a part of the file's name is a constant."""
    given = examined.given
    parts = {name: text for name, text in given.file.name_parts.items() if dataset.has_field(name)}
    ignored: dict[str, list[str]] = {name: [] for name in given.choices.ignored_fields}
    return with_choices(dataset, examined.recipe, Choices(constants=parts, columns=ignored))


def _clean_and_check(
    dataset: Dataset, batch: list[Started], with_workings: bool
) -> tuple[pl.DataFrame, list[_Checked]]:
    """The accepted records of all the files, and what was found of each."""
    numbered = [
        file.mapped.records.with_columns(pl.lit(number).alias(FILE))
        for number, file in enumerate(batch)
    ]
    records = pl.concat(numbered, rechunk=len(batch) > 1)
    cleaned = apply_rules(dataset, records, batch[0].recipe.rules_off)
    problems = pl.concat(cleaned.problems) if cleaned.problems else None
    files = []
    for number, file in enumerate(batch):
        examined, mapped, after = file.examined, file.mapped, _of_file(cleaned.records, number)
        evidence = Evidence(
            examined.file.name,
            mapped.table,
            file.recipe,
            mapped.records,
            after,
            examined.suggestions,
        )
        unused = [f"{mapped.unused_fixes} of the saved fixes matched no record."]
        own_problems = [] if problems is None else [problems.filter(pl.col(FILE) == number)]
        files.append(
            _Checked(
                replace(examined, notes=examined.notes + (unused if mapped.unused_fixes else [])),
                mapped.filtered,
                own_problems + mapping_problems(mapped),
                cleaned.changes[number],
                _check(dataset, examined, evidence),
                evidence if with_workings else None,
            )
        )
    stored = cleaned.records.drop(field.name for field in dataset.fields if field.fallback_for)
    return stored if cleaned.is_accepted.all() else stored.filter(cleaned.is_accepted), files


def _check(dataset: Dataset, examined: Examined, evidence: Evidence) -> list[Question] | Refused:
    try:
        questions = [question for check in dataset.checks for question in check(evidence)]
    except Refusal as refusal:
        return Refused(examined.given, f"{examined.file.name}: {refusal}", examined)
    # The user has just said that these fields take nothing from this file.
    choices = examined.given.choices
    unfed = [dataset.field(name).name for name, own in choices.columns.items() if not any(own)]
    return [
        *sheet_questions(examined),
        *(one for one in questions if one.field not in (*unfed, *choices.ignored_fields)),
    ]


def _outcome(dataset: Dataset, file: _Checked, rows: pl.DataFrame, merges: pl.DataFrame) -> Outcome:
    if isinstance(file.verdict, Refused):
        return file.verdict
    problems = pl.concat([*file.problems, merges]).drop(FILE).sort("line", maintain_order=True)
    ledger = Ledger.of(file.examined.record_count, _kept(dataset, rows), problems, file.filtered)
    filled = {
        one.name: rows[one.name].count() / max(rows.height, 1) for one in dataset.stored_fields
    }
    sampled = pl.Series(range(0, rows.height, rows.height // _ROWS_SAMPLED + 1), dtype=pl.UInt32)
    return Prepared(
        file.examined,
        rows.lazy(),
        rows.height,
        ledger,
        problems,
        file.changes,
        filled,
        {name: len({*rows[name][sampled].to_list()} - {None}) for name in filled},
        [],
        file.workings,
    ).asking(file.verdict)


def _of_file(rows: pl.DataFrame, number: int) -> pl.DataFrame:
    start, end = rows[FILE].search_sorted(pl.Series([number, number + 1], dtype=pl.Int32))
    return rows.slice(start, end - start)


def _kept(dataset: Dataset, rows: pl.DataFrame) -> int:
    return rows.height if dataset.matrix else rows[LINE].n_unique()
