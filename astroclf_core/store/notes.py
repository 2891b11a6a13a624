"""A reviewer's note on an object."""

from collections.abc import Iterable

from sqlalchemy import select

from astroclf_core.store.database import Database, put_rows
from astroclf_core.store.tables import notes


def notes_of(database: Database, keys: Iterable[int]) -> dict[int, str]:
    return dict(database.rows_among(select(notes), notes.c.object, keys))


def has_notes(database: Database) -> bool:
    return database.scalar(select(notes.c.object).limit(1)) is not None


def set_note(database: Database, key: int, text: str) -> None:
    with database.writing(notes) as connection:
        connection.execute(notes.delete().where(notes.c.object == int(key)))
        put_rows(connection, notes, [(int(key), text)] if text else [])
