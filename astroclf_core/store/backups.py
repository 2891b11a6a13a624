"""Rolling copies of `project.sqlite`, which holds everything that a person made."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import func, select

from astroclf_core.domain.errors import FileError
from astroclf_core.formats.atomic import replacing
from astroclf_core.store import tables
from astroclf_core.store.database import Database

_KEPT_RECENT, _KEPT_DAYS = 5, 7
_SECONDS_APART = 600
_PAGES_AT_ONCE = 2048


def backups_of(path: Path) -> list[Path]:
    """The newest first."""
    return sorted((path.parent / "backups").glob("[!.]*.sqlite"), reverse=True)


def back_up_if_due(database: Database) -> None:
    """If it has changed since the last backup, and that is ten minutes old."""
    newest = backups_of(database.path)[:1]
    edit = database.scalar(select(func.max(tables.edits.c.id)))
    if edit is None:
        return
    if newest:
        made = newest[0].stat().st_mtime
        if made >= database.path.stat().st_mtime or time.time() - made < _SECONDS_APART:
            return
    back_up(database.path)
    routine = [each for each in backups_of(database.path) if each.stem.endswith("Z")]
    last_of_each_day = list({each.name[:10]: each for each in reversed(routine)}.values())
    for old in set(routine[_KEPT_RECENT:]) - set(last_of_each_day[-_KEPT_DAYS:]):
        old.unlink(missing_ok=True)


def back_up(path: Path, reason: str = "") -> Path:
    """One with a reason is never pruned."""
    name = time.strftime("%Y-%m-%dT%H%M%SZ", time.gmtime()) + (reason and f"-{reason}")
    return copy_database(path, path.parent / "backups" / f"{name}.sqlite")


def copy_database(path: Path, target: Path) -> Path:
    """As it was at one moment, though others may be writing to it."""
    try:
        with (
            replacing(target) as draft,
            closing(sqlite3.connect(path, timeout=60)) as source,
            closing(sqlite3.connect(draft)) as copy,
        ):
            source.backup(copy, pages=_PAGES_AT_ONCE, sleep=0.01)
    except sqlite3.Error as error:
        raise FileError(target, f"cannot be written: {error}") from error
    return target


def is_sound(path: Path) -> bool:
    try:
        with closing(
            sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True, timeout=60)
        ) as connection:
            connection.execute("SELECT count(*) FROM alembic_version")
            return bool(connection.execute("PRAGMA integrity_check").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise FileError(path, str(error)) from error
        return False


def replace_database(path: Path, backup: Path) -> None:
    """The damaged file is set aside, not deleted."""
    stamp = time.strftime("%Y-%m-%dT%H%M%SZ", time.gmtime())
    with replacing(path) as draft:
        shutil.copyfile(backup, draft)
        for each in (path, path.with_name(f"{path.name}-journal")):
            if each.exists():
                (path.parent / "backups").mkdir(exist_ok=True)
                each.rename(path.parent / "backups" / f"{stamp}-{each.name}.damaged")


def forget_what_came_later(database: Database) -> None:
    """The bulk database may know objects and runs whose numbers will now be given out again."""
    with database.writing() as connection:
        last_key = connection.scalar(select(func.max(tables.objects.c.key))) or 0
        last_run = (
            connection.scalar(
                select(func.max(tables.runs.c.id)).where(tables.runs.c.status == "done")
            )
            or 0
        )
        for table in tables.metadata.tables.values():
            for name, last in (("object", last_key), ("run", last_run)):
                if table.schema == tables.BULK and name in table.c:
                    connection.execute(table.delete().where(table.c[name] > last))
