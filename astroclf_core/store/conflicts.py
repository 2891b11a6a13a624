"""Another reviewer's labels, where they differ from this project's."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from astroclf_core.domain.labels import ConflictChange
from astroclf_core.store.database import Database, put_rows
from astroclf_core.store.tables import conflicts


def conflicts_of(database: Database, keys: Iterable[int]) -> dict[tuple[int, str], str]:
    """By key and reviewer, the label that they gave."""
    rows = database.rows_among(select(conflicts), conflicts.c.object, keys)
    return {(key, who): label for key, who, label in rows}


def change_conflicts(connection: Connection, changes: Sequence[ConflictChange]) -> None:
    put_rows(connection, conflicts, [(key, who, new) for key, who, _, new in changes if new])
    if gone := [(key, who) for key, who, _, new in changes if not new]:
        connection.exec_driver_sql("DELETE FROM conflicts WHERE object = ? AND who = ?", gone)
