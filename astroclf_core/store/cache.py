"""Results of expensive steps, by content and settings. The file may be deleted at any time."""

from collections.abc import Iterable, Iterator, Mapping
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


class Cache:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, keys: Iterable[str]) -> dict[str, Result]:
        rows = self._database.rows_among(select(_results), _results.c.key, keys)
        return {key: problem or value for key, problem, value in rows}

    def put(self, results: Mapping[str, Result]) -> None:
        rows = [
            (key, result, None) if isinstance(result, str) else (key, None, result)
            for key, result in results.items()
        ]
        with self._database.writing() as connection:
            put_rows(connection, _results, rows)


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
