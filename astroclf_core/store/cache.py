"""Results of expensive steps, by content and settings. The file may be deleted at any time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Column, LargeBinary, MetaData, Table, Text, select

from astroclf_core.domain.errors import ProjectError, cause_of
from astroclf_core.store.database import Database, put_rows

_LAYOUT = "measurements-1.sqlite"

_results = Table(
    "results",
    MetaData(),
    Column("key", Text, primary_key=True),
    Column("problem", Text),
    Column("value", LargeBinary),
)

Result = bytes | str
"""The value, or why the object has none."""
Stow = Callable[[list[bytes]], list[bytes]]
"""Puts large values elsewhere while the cache is locked, and says where."""


class Cache:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, keys: Iterable[str]) -> dict[str, Result]:
        rows = self._database.rows_among(select(_results), _results.c.key, keys)
        return {key: problem or value for key, problem, value in rows}

    def put(self, results: Mapping[str, Result], stow: Stow | None = None) -> dict[str, Result]:
        """Returns what was stored."""
        values = {key: each for key, each in results.items() if isinstance(each, bytes)}
        with self._database.writing() as connection:
            if stow:
                values = dict(zip(values, stow(list(values.values())), strict=True))
            rows = [
                (key, each, None) if isinstance(each, str) else (key, None, values[key])
                for key, each in results.items()
            ]
            put_rows(connection, _results, rows)
        return {**results, **values}


@contextmanager
def open_cache(folder: Path) -> Iterator[Cache]:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise ProjectError(folder, cause_of(error)) from error
    database = Database(folder / _LAYOUT)
    try:
        with database.writing() as connection:
            _results.create(connection, checkfirst=True)
        yield Cache(database)
    finally:
        database.close()
