"""The user's classes."""

from collections.abc import Iterable

from sqlalchemy import Connection, select

from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.labels import class_identity, tidy_name
from astroclf_core.store.database import Database
from astroclf_core.store.tables import classes

_IN_ORDER = select(classes.c.id, classes.c.name).order_by(classes.c.position)


def class_names(database: Database) -> dict[int, str]:
    """Names by class id, in the user's order."""
    with database.reading() as connection:
        return names_in(connection)


def names_in(connection: Connection) -> dict[int, str]:
    return {row.id: row.name for row in connection.execute(_IN_ORDER)}


def add_classes(database: Database, names: Iterable[str]) -> dict[str, int]:
    with database.writing(classes) as connection:
        return ensure_classes(connection, names)


def ensure_classes(connection: Connection, names: Iterable[str]) -> dict[str, int]:
    """The id for each spelling in `names`. A new class keeps the first spelling that it had."""
    known = {class_identity(name): class_id for class_id, name in names_in(connection).items()}
    ids = {}
    for name in dict.fromkeys(names):
        identity = class_identity(name)
        if not identity:
            raise SettingError("a class needs a name")
        if identity not in known:
            row = {"name": tidy_name(name), "identity": identity, "position": len(known)}
            known[identity] = connection.execute(classes.insert(), row).lastrowid
        ids[name] = known[identity]
    return ids
