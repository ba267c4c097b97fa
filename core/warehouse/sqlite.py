"""SQLite: the warehouse that needs no set-up."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import adbc_driver_manager as adbc
import adbc_driver_sqlite
import polars as pl
from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, text

from core.problems import Refusal
from core.warehouse.dialect import LOCK_IS_BUSY, LOCK_WAIT_SECONDS, ColumnInfo, Dialect


class SQLite(Dialect):
    name = "SQLite"
    begin = "BEGIN IMMEDIATE"
    begin_staging = None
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
        """ADBC writes several times faster than sqlite3, but only ever to a file of its own.

        It has its own copy of SQLite, and two copies in one process break each other's locks.
        """
        database = cursor.execute("PRAGMA database_list").fetchall()[0][2]
        scratch = Path(f"{database}.staging")
        scratch.unlink(missing_ok=True)
        try:
            _write_with_adbc(scratch, rows)
            cursor.execute("ATTACH ? AS scratch", [str(scratch)])
            try:
                cursor.execute(
                    f"INSERT INTO main.{table} ({', '.join(columns)}) SELECT * FROM scratch.staged"
                )
            finally:
                cursor.execute("DETACH scratch")
        finally:
            scratch.unlink(missing_ok=True)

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

    def referring_tables(self, connection: Connection, quoted: str, table: str) -> list[str]:
        query = text(
            "SELECT DISTINCT child.name FROM sqlite_master AS child,"
            " pragma_foreign_key_list(child.name) AS link"
            ' WHERE lower(link."table") = lower(:table)'
        )
        return list(connection.scalars(query, {"table": table}))

    def widen(
        self,
        table: str,
        quoted_column: str,
        column: ColumnInfo,
        length: int | None,
        *,
        to_unicode: bool = False,
    ) -> None:
        """SQLite stores text of any length, whatever a column declares."""


def _write_with_adbc(path: Path, rows: pl.DataFrame) -> None:
    def run(connection: adbc.AdbcConnection, sql: str) -> None:
        with adbc.AdbcStatement(connection) as statement:
            statement.set_sql_query(sql)
            statement.execute_update()

    plain = rows.with_columns(pl.col(pl.Date, pl.Datetime).cast(pl.String)).rechunk()
    try:
        with adbc_driver_sqlite.connect(str(path)) as file, adbc.AdbcConnection(file) as connection:
            for setting in ("page_size = 65536", "journal_mode = OFF", "synchronous = OFF"):
                run(connection, f"PRAGMA {setting}")
            with adbc.AdbcStatement(connection) as statement:
                statement.set_options(**{"adbc.ingest.target_table": "staged"})
                statement.bind_stream(plain.__arrow_c_stream__())
                statement.execute_update()
    except adbc.Error as error:
        raise sqlite3.OperationalError(str(error)) from error
