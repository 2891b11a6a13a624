"""The user's classes. One that is merged or renamed stays behind, and points to its heir."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.labels import ClassRow, class_identity, class_index, tidy_name
from astroclf_core.store.database import Database
from astroclf_core.store.tables import classes

ClassChanges = tuple[tuple[ClassRow | None, ClassRow | None], ...]

_IN_ORDER = select(classes).order_by(classes.c.position)
_DIGITS = "1234567890"
_RESERVED_KEYS = "UJL"
"""Unsure, junk and label as."""


def rows_in(connection: Connection) -> dict[int, ClassRow]:
    return {row.id: ClassRow._make(row) for row in connection.execute(_IN_ORDER)}


def class_rows(database: Database) -> dict[int, ClassRow]:
    with database.reading() as connection:
        return rows_in(connection)


def active_classes(database: Database) -> list[ClassRow]:
    return [row for row in class_rows(database).values() if row.merged_into is None]


def class_names(database: Database) -> dict[int, str]:
    """By id, as each was last called."""
    return {row.id: row.name for row in class_rows(database).values()}


def heirs(rows: dict[int, ClassRow]) -> dict[int, ClassRow]:
    """For each id, the class that stands for it today."""
    found = {}
    for row in rows.values():
        heir = row
        for _ in rows:  # a damaged file must not send this round for ever
            heir = rows.get(heir.merged_into or 0, heir)
            if heir.merged_into is None:
                break
        found[row.id] = heir
    return found


def heirs_by_identity(rows: dict[int, ClassRow]) -> dict[str, ClassRow]:
    """For each name that a class has or had, the class that stands for it today."""
    return {rows[class_id].identity: heir for class_id, heir in heirs(rows).items()}


def add_classes(database: Database, names: Iterable[str], is_typed: bool = False) -> dict[str, int]:
    with database.writing(classes) as connection:
        names = list(names)
        release_names(connection, names if is_typed else ())
        return ensure_classes(connection, names)


def release_names(connection: Connection, names: Iterable[str]) -> None:
    """In a table an old name means its heir, but a person who gives it wants a new class."""
    wanted = set(map(class_identity, names))
    gone = (row for row in rows_in(connection).values() if row.merged_into is not None)
    change_classes(connection, [_displaced(row) for row in gone if row.identity in wanted])


def _displaced(row: ClassRow) -> tuple[ClassRow, ClassRow]:
    """Older runs still list it, and their classes must keep distinct names."""
    name = f"{row.name} (former {row.id})"
    return row, row._replace(name=name, identity=class_identity(name))


def ensure_classes(connection: Connection, names: Iterable[str]) -> dict[str, int]:
    """The id for each spelling in `names`. A new class keeps the first spelling that it had."""
    rows = rows_in(connection)
    known = {identity: heir.id for identity, heir in heirs_by_identity(rows).items()}
    free = [digit for digit in _DIGITS if all(row.key != digit for row in rows.values())]
    ids = {}
    for name in dict.fromkeys(names):
        if (identity := _identity(name)) not in known:
            key = free.pop(0) if free else None
            row = {
                "name": tidy_name(name),
                "identity": identity,
                "position": len(known),
                "key": key,
            }
            known[identity] = connection.execute(classes.insert(), row).lastrowid
        ids[name] = known[identity]
    return ids


def find_class(rows: dict[int, ClassRow], name: str) -> ClassRow:
    active = [row for row in rows.values() if row.merged_into is None]
    return active[class_index(name, [row.name for row in active])]


def renaming(rows: dict[int, ClassRow], name: str, new_name: str) -> ClassChanges:
    old, identity = find_class(rows, name), _identity(new_name)
    changes: list[tuple[ClassRow | None, ClassRow | None]] = []
    for other in rows.values():
        if other.identity == identity and other != old:
            if other.merged_into is None:
                raise SettingError(
                    f"there is a class '{other.name}' already; merge the two instead"
                )
            changes.append(_displaced(other))
    changes.append((old, old._replace(name=tidy_name(new_name), identity=identity)))
    if identity != old.identity:  # so that a table with the old name still means this class
        changes.append((None, old._replace(id=max(rows) + 1, key=None, merged_into=old.id)))
    return tuple(changes)


def rekeying(rows: dict[int, ClassRow], name: str, key: str) -> ClassChanges:
    """A class that had the key gets this one's old key."""
    own, key = find_class(rows, name), key.strip().upper()
    if len(key) != 1 or not (key.isascii() and key.isalnum()) or key in _RESERVED_KEYS:
        raise SettingError(
            f"'{key}' cannot be a class's key: use a digit, or a letter but U, J or L"
        )
    others = (row for row in rows.values() if row.key == key and row != own)
    return ((own, own._replace(key=key)), *((row, row._replace(key=own.key)) for row in others))


def change_classes(
    connection: Connection, changes: Sequence[tuple[ClassRow | None, ClassRow | None]]
) -> None:
    present = rows_in(connection)
    for old, new in changes:
        if (row := old or new) and present.get(row.id) != old:
            raise SettingError(f"the class '{row.name}' has changed since")
        if old is None and new:
            connection.execute(classes.insert(), new._asdict())
        elif old and new:
            connection.execute(classes.update().where(classes.c.id == old.id), new._asdict())
        elif old:
            connection.execute(classes.delete().where(classes.c.id == old.id))


def _identity(name: str) -> str:
    if not (identity := class_identity(name)):
        raise SettingError("a class needs a name")
    return identity
