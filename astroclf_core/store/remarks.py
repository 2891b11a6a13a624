"""What is kept about an object beside its label: a note, conflicts, the audit and arrivals."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, select

from astroclf_core.domain.errors import SettingError
from astroclf_core.store.database import Database, put_rows
from astroclf_core.store.tables import arrivals, audit, conflicts, notes


class Drawn(NamedTuple):
    object: int
    place: int
    stratum: int
    stratum_size: int


def notes_of(database: Database, keys: Iterable[int]) -> dict[int, str]:
    return dict(database.rows_among(select(notes), notes.c.object, keys))


def has_notes(database: Database) -> bool:
    return database.scalar(select(notes.c.object).limit(1)) is not None


def set_note(database: Database, key: int, text: str) -> None:
    with database.writing(notes) as connection:
        connection.execute(notes.delete().where(notes.c.object == int(key)))
        put_rows(connection, notes, [(int(key), text)] if text else [])


def conflicts_of(database: Database, keys: Iterable[int]) -> list[tuple[int, str, str]]:
    """Each is a key, a reviewer and their label."""
    return [
        (key, who, label)
        for key, who, label in database.rows_among(select(conflicts), conflicts.c.object, keys)
    ]


def put_conflicts(connection: Connection, found: list[tuple[int, str, str]]) -> None:
    put_rows(connection, conflicts, found)


def audit_sample(database: Database) -> list[Drawn]:
    return list(map(Drawn._make, database.rows(select(audit).order_by(audit.c.place))))


def freeze_audit_sample(database: Database, drawn: list[Drawn]) -> None:
    with database.writing(audit) as connection:
        if connection.scalar(select(audit.c.object).limit(1)) is not None:
            raise SettingError("the audit sample is already drawn; drawing again would bias it")
        put_rows(connection, audit, list(map(tuple, drawn)))


def note_arrivals(database: Database, keys: Iterable[int]) -> None:
    with database.writing(arrivals) as connection:
        put_rows(connection, arrivals, [(key, time.time()) for key in keys])
