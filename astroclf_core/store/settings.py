"""A project's few named values: its kind, its current run, where the reviewer left off."""

import secrets
from typing import Any

from sqlalchemy import Connection, select

from astroclf_core.store import tables
from astroclf_core.store.database import Database


def read_setting(database: Database, name: str) -> Any:
    with database.reading() as connection:
        return setting_in(connection, name)


def setting_in(connection: Connection, name: str) -> Any:
    return connection.scalar(select(tables.settings.c.value).where(tables.settings.c.name == name))


def write_setting(database: Database, name: str, value: Any) -> None:
    with database.writing(tables.settings) as connection:
        put_setting(connection, name, value)


def put_setting(connection: Connection, name: str, value: Any) -> None:
    statement = tables.settings.insert().prefix_with("OR REPLACE")
    connection.execute(statement, {"name": name, "value": value})


def note_new_data(connection: Connection) -> None:
    """Marks whatever was worked out from all the objects together as stale."""
    put_setting(connection, "data_revision", secrets.token_hex(8))
