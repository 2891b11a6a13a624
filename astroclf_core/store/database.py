"""Connections and transactions.

WAL is unsafe on network disks, so the rollback journal stays. Under it a reader blocks a writer:
every transaction is short, and long reads go page by page.
"""

import json
import math
import os
import sqlite3
import struct
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import (
    ColumnElement,
    Connection,
    QueuePool,
    Select,
    Table,
    bindparam,
    create_engine,
    func,
    select,
)
from sqlalchemy.exc import DBAPIError

from astroclf_core.domain.errors import ProjectError
from astroclf_core.jobs import batches
from astroclf_core.store.tables import edits, objects

PAGE_ROWS = 2000
_BUSY_SECONDS = 60
_REVIEWER_PAUSE_SECONDS = 10
_READING_THREADS = min(os.cpu_count() or 1, 4)
_CAUSES = {
    **dict.fromkeys(
        (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR), "the disk is full, or has failed ({})"
    ),
    **dict.fromkeys(
        (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN), "it or its folder is read-only ({})"
    ),
    **dict.fromkeys(
        (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB),
        "it is damaged ({}); see `astroclf restore`",
    ),
}

Item = TypeVar("Item")
AnySelect = Select[*tuple[Any, ...]]


class Database:
    """One SQLite file, with others attached by name. Safe to share between threads."""

    def __init__(self, path: Path, **attached: Path) -> None:
        self.path = path
        self._attached = attached
        # SQLite's own lock is waited for by sleeping, and a busy job would always come first.
        self._turn_to_write = threading.Lock()
        self._labelled_at = -math.inf
        self._engine = create_engine(
            "sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1
        )

    def close(self) -> None:
        self._engine.dispose()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            connection.execute("PRAGMA trusted_schema = OFF")  # it may be someone else's file
            connection.create_function("float_at", 2, _float_at, deterministic=True)
            for name, path in self._attached.items():
                connection.execute(f"ATTACH ? AS {name}", (str(path),))
            connection.execute("PRAGMA foreign_keys = ON")
            # A spill would lock readers out before the commit, and out of order.
            connection.execute("PRAGMA cache_spill = OFF")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            if type(error.orig) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
                raise  # our own mistake, not the disk's
            cause = _CAUSES.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF, "{}")
            raise ProjectError(self.path, cause.format(error.orig)) from error

    @contextmanager
    def writing(self, only: Table | None = None) -> Iterator[Connection]:
        """A transaction that holds its write lock from the start, so that it waits and never fails.

        It locks every file, or just the one that holds the table `only`.
        """
        if only is edits:
            self._labelled_at = time.monotonic()
        is_main = only is None or only.schema is None
        with self._turn_to_write if is_main else nullcontext(), self.reading() as connection:
            if only is None:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql("BEGIN")
                connection.exec_driver_sql(f"DELETE FROM {only.fullname} WHERE 0")
            yield connection
            connection.commit()

    def commits(self, items: Iterable[Item], size: int) -> Iterator[list[Item]]:
        """A batch for each transaction. They shrink while labels come in, which wait for them."""
        remaining = iter(items)
        while True:
            is_shared = time.monotonic() - self._labelled_at < _REVIEWER_PAUSE_SECONDS
            if not (batch := list(islice(remaining, max(size // 10, 1) if is_shared else size))):
                return
            yield batch

    def rows(self, statement: AnySelect) -> Sequence[Any]:
        with self.reading() as connection:
            return connection.execute(statement).all()

    def scalar(self, statement: AnySelect) -> Any:
        with self.reading() as connection:
            return connection.scalar(statement)

    def rows_among(
        self, statement: AnySelect, column: ColumnElement[Any], values: Iterable[int | str]
    ) -> Iterator[Any]:
        """The statement's rows whose `column` is one of `values`, a page at a time."""
        for page in batches(values, PAGE_ROWS):
            yield from self.rows(statement.where(among(column, page)))

    def last_key(self) -> int:
        return self.scalar(select(func.max(objects.c.key))) or 0

    def scan(
        self, statement: AnySelect, key: ColumnElement[int], *, in_threads: bool = False
    ) -> Iterator[Any]:
        """The statement's rows by ranges of an object `key`, so that no lock is held long.

        Threads suit a statement that makes one row of each range, since SQLite frees the GIL.
        """
        paged, size = statement.where(in_page(key)), PAGE_ROWS * (4 if in_threads else 1)
        starts = range(0, self.last_key() + 1, size)

        def read(start: int) -> Sequence[Any]:
            with self.reading() as connection:
                return connection.execute(paged, {"first": start, "stop": start + size}).all()

        # Threads that each call back into Python for every row would only queue for the GIL.
        if not in_threads or len(starts) == 1 or "float_at" in str(paged):
            yield from chain.from_iterable(map(read, starts))
            return
        pool = ThreadPoolExecutor(_READING_THREADS)
        try:
            yield from chain.from_iterable(pool.map(read, starts))
        finally:
            pool.shutdown(cancel_futures=True)


def in_page(key: ColumnElement[int]) -> ColumnElement[bool]:
    """For a subquery of a statement that `scan` runs."""
    return (key >= bindparam("first")) & (key < bindparam("stop"))


def _float_at(packed: bytes | None, index: int) -> float | None:
    return struct.unpack_from("<f", packed, 4 * index)[0] if packed else None


def among(column: ColumnElement[Any], values: Sequence[int | str]) -> ColumnElement[bool]:
    """`IN` with one parameter, so that the statement compiles once for any number of values."""
    listed = func.json_each(json.dumps(values, default=int)).table_valued("value")
    return column.in_(select(listed.c.value))


def put_rows(
    connection: Connection, table: Table, rows: list[tuple[Any, ...]], *, replace: bool = True
) -> None:
    """Write rows that give every column in order, several times faster than dicts would."""
    if rows:
        marks = ", ".join("?" * len(table.columns))
        verb = "REPLACE" if replace else "INSERT"
        connection.exec_driver_sql(f"{verb} INTO {table.fullname} VALUES ({marks})", rows)
