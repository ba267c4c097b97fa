"""Runs a dataset's rules over records, which may come from several files at once."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

import polars as pl

from core.common.columns import FILE, LINE
from core.common.threads import by_slices
from core.prepare.cleaning.problems import Severity, problems_for
from core.prepare.dataset import Dataset, Rule


@dataclass(frozen=True)
class Outcome:
    records: pl.DataFrame
    """Every record after cleaning, rejected ones too."""
    is_accepted: pl.Series
    problems: list[pl.DataFrame]
    changes: dict[int, Counter[str]]
    """For each file, how many cells each rule changed."""


def apply_rules(
    dataset: Dataset, records: pl.DataFrame, rules_off: Collection[str] = ()
) -> Outcome:
    original, problems = records, []
    stored = [field.name for field in dataset.stored_fields]
    changes: dict[int, Counter[str]] = defaultdict(Counter)
    active = (rule for rule in dataset.rules if rule.name not in rules_off)
    for is_row_by_row, rules in groupby(active, lambda rule: rule.is_row_by_row):
        run = partial(_run, list(rules), stored)
        passes = by_slices(run, records) if is_row_by_row else [run(records)]
        records = pl.concat([one.records for one in passes], how="diagonal")
        for one in passes:
            problems += one.problems
            for (file, rule), cells in one.changes.items():
                changes[file][rule] += cells

    is_accepted = pl.repeat(True, records.height, eager=True)
    for name in (field.name for field in dataset.fields if field.required):
        lacking = is_accepted & records[name].is_null()
        whole_record = pl.concat_str(stored, separator=" | ", ignore_nulls=True)
        problems.append(
            problems_for(
                original.filter(lacking),
                "missing-value",
                Severity.ERROR,
                f"rejected: it has no {name}",
                field=name,
                original=whole_record,
            )
        )
        is_accepted &= ~lacking
    return Outcome(records, is_accepted, problems, changes)


class _Pass(NamedTuple):
    records: pl.DataFrame
    problems: list[pl.DataFrame]
    changes: Counter[tuple[int, str]]
    """By file and rule."""


def _run(rules: list[Rule], stored: list[str], records: pl.DataFrame) -> _Pass:
    problems, changes = [], Counter[tuple[int, str]]()
    for rule in rules:
        replacements = rule.apply(records)
        cleaned = records.with_columns(column.alias(name) for name, column in replacements.items())
        for name in (name for name in stored if name in replacements):
            before, after = records[name], cleaned[name]
            changed = before.ne_missing(after)
            if not changed.any():
                continue
            for file, cells in records[FILE].filter(changed).value_counts().iter_rows():
                changes[file, rule.name] += cells
            if rule.problem and after.has_nulls():
                emptied = records.select(FILE, LINE, name).filter(changed & after.is_null())
                problems.append(
                    problems_for(
                        emptied,
                        rule.problem,
                        Severity.WARNING,
                        "left blank",
                        field=name,
                        original=pl.col(name),
                    )
                )
        records = cleaned
    return _Pass(records, problems, changes)
