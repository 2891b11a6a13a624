"""Objects, and the files that they came from."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from astroclf_core.domain.objects import Position
from astroclf_core.jobs import batches
from astroclf_core.store.database import PAGE_ROWS, Database, among, put_rows
from astroclf_core.store.settings import note_new_data
from astroclf_core.store.tables import applied_runs, files, objects


class StoredObject(NamedTuple):
    key: int
    id: str
    name: str
    content_hash: str
    ra: float | None
    dec: float | None

    @property
    def position(self) -> Position | None:
        return None if self.ra is None or self.dec is None else Position(self.ra, self.dec)


class StoredFile(NamedTuple):
    object: int
    path: str
    hash: str
    size: int
    modified_ns: int
    channel: str


_OBJECTS = select(*(objects.c[name] for name in StoredObject._fields))


def all_objects(database: Database) -> Iterator[StoredObject]:
    return map(StoredObject._make, database.scan(_OBJECTS, objects.c.key))


def content_hashes(database: Database, keys: Iterable[int]) -> dict[int, str]:
    statement = select(objects.c.key, objects.c.content_hash)
    return dict(database.rows_among(statement, objects.c.key, keys))


def names_of(database: Database, keys: Iterable[int]) -> dict[int, str]:
    return dict(database.rows_among(select(objects.c.key, objects.c.name), objects.c.key, keys))


def ids_by_key(database: Database, keys: Iterable[int]) -> dict[int, str]:
    return dict(database.rows_among(select(objects.c.key, objects.c.id), objects.c.key, keys))


def keys_by_id(database: Database, ids: Iterable[str]) -> dict[str, int]:
    rows = database.rows_among(select(objects.c.id, objects.c.key), objects.c.id, ids)
    return dict(rows)


def objects_named(connection: Connection, names: list[str]) -> list[StoredObject]:
    rows = connection.execute(_OBJECTS.where(among(objects.c.name, names)))
    return list(map(StoredObject._make, rows))


def is_id_taken(connection: Connection, id_: str) -> bool:
    return connection.scalar(select(objects.c.key).where(objects.c.id == id_)) is not None


def next_key(connection: Connection) -> int:
    return (connection.scalar(select(func.max(objects.c.key))) or 0) + 1


def put_objects(connection: Connection, stored: Iterable[StoredObject]) -> None:
    """Add or update objects. Labels are not touched."""
    if rows := list(map(tuple, stored)):
        note_new_data(connection)
        connection.exec_driver_sql(
            "INSERT INTO objects (key, id, name, content_hash, ra, dec) VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (key) DO UPDATE SET id = excluded.id, name = excluded.name, "
            "content_hash = excluded.content_hash, ra = excluded.ra, dec = excluded.dec",
            rows,
        )


def withdraw_predictions(connection: Connection, keys: list[int]) -> None:
    """Take predictions out of the catalogue once the data that they rest on have changed."""
    connection.execute(applied_runs.delete().where(among(applied_runs.c.object, keys)))


def fill_positions(connection: Connection, positions: Mapping[int, Position]) -> None:
    """Give a position to those of these objects that have none."""
    if positions:
        connection.exec_driver_sql(
            "UPDATE objects SET ra = ?, dec = ? WHERE key = ? AND ra IS NULL",
            [(*position, key) for key, position in positions.items()],
        )


def files_at(database: Database, paths: Iterable[str]) -> Iterator[StoredFile]:
    return map(StoredFile._make, database.rows_among(select(files), files.c.path, paths))


def all_files(database: Database) -> Iterator[StoredFile]:
    """An object's files come together."""
    return map(
        StoredFile._make, database.scan(select(files).order_by(files.c.object), files.c.object)
    )


def move_files(database: Database, moves: list[tuple[StoredFile, str, int]]) -> None:
    """Each is a file, its new path and the time that it was modified there."""
    for page in batches(moves, PAGE_ROWS):
        with database.writing(files) as connection:
            connection.exec_driver_sql(
                "UPDATE OR REPLACE files SET path = ?, modified_ns = ? WHERE object = ? AND path "
                "= ?",
                [(path, modified, file.object, file.path) for file, path, modified in page],
            )


def files_of(connection: Connection, keys: list[int]) -> dict[int, list[StoredFile]]:
    found: dict[int, list[StoredFile]] = {}
    statement = select(files).where(among(files.c.object, keys)).order_by(files.c.channel)
    for row in connection.execute(statement):
        found.setdefault(row.object, []).append(StoredFile._make(row))
    return found


def put_files(connection: Connection, linked: Mapping[int, list[StoredFile]]) -> None:
    """Replace the files of these objects."""
    connection.execute(files.delete().where(among(files.c.object, list(linked))))
    put_rows(connection, files, [tuple(file) for group in linked.values() for file in group])
