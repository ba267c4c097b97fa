"""SQLite: the warehouse that needs no set-up."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, text

from core.problems import Refusal
from core.warehouse.dialect import LOCK_IS_BUSY, LOCK_WAIT_SECONDS, ColumnInfo, Dialect

_PARAMETERS_PER_STATEMENT = 30_000


class SQLite(Dialect):
    name = "SQLite"
    begin = begin_staging = "BEGIN IMMEDIATE"
    has_schemas = False

    def engine(self, url: URL) -> Engine:
        engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            poolclass=NullPool,
            connect_args={"timeout": LOCK_WAIT_SECONDS},
        )

        @event.listens_for(engine, "connect")
        def tune(connection: sqlite3.Connection, _: object) -> None:
            connection.executescript(
                "PRAGMA page_size = 16384; PRAGMA cache_size = -64000; PRAGMA synchronous = NORMAL"
            )

        return engine

    def label(self, url: URL) -> str:
        return f"SQLite file {url.database}"

    def exists(self, url: URL) -> bool:
        return Path(str(url.database)).exists()

    @contextmanager
    def writer_lock(self, connection: Connection, name: str, wait: int) -> Iterator[None]:
        try:
            with FileLock(f"{connection.engine.url.database}.lock", timeout=wait):
                # With a write-ahead log, readers go on seeing the old data during a load.
                connection.exec_driver_sql("PRAGMA journal_mode = WAL").all()
                yield
        except Timeout:
            raise Refusal(LOCK_IS_BUSY) from None

    def insert(self, cursor: Any, table: str, columns: list[str], rows: pl.DataFrame) -> None:
        # Binding a null costs sqlite3 several times what a value does, so empty columns are left out.
        rows = rows.with_columns(pl.col(pl.Date, pl.Datetime).cast(pl.String))
        used = [at for at, column in enumerate(rows) if column.null_count() < rows.height] or [0]
        one_row = f"({', '.join('?' * len(used))})"
        head = f"INSERT INTO {table} ({', '.join(columns[at] for at in used)}) VALUES "
        for chunk in rows[:, used].iter_slices(
            max(1, min(500, _PARAMETERS_PER_STATEMENT // len(used)))
        ):
            cursor.execute(
                head + ", ".join([one_row] * chunk.height), list(chain.from_iterable(chunk.rows()))
            )

    def columns(self, connection: Connection, schema: str | None, table: str) -> list[ColumnInfo]:
        query = text(
            'SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(:table)'
        )
        found = connection.execute(query, {"table": table}).all()
        has_one_key = sum(bool(column.pk) for column in found) == 1
        described = []
        for name, declared, not_null, default, is_key, hidden in found:
            kind = re.split(r"[ (]", declared.lower())[0] or "text"
            sizes = [int(size) for size in re.findall(r"\d+", declared)]
            is_row_id = (
                bool(is_key)
                and has_one_key
                and (kind == "integer" or "identity" in declared.lower())
            )
            length = sizes[0] if sizes and "char" in kind else None
            # Every SQLite integer has 64 bits.
            described.append(
                ColumnInfo(
                    name,
                    "bigint" if "int" in kind else kind,
                    length,
                    not not_null,
                    default is not None,
                    is_row_id or bool(hidden),
                )
            )
        return described

    def widen(self, table: str, quoted_column: str, column: ColumnInfo, length: int | None) -> None:
        """SQLite stores text of any length, whatever a column declares."""
