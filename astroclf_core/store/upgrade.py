"""Bringing a project's databases to today's schema."""

from pathlib import Path

from astroclf_core.domain.errors import ProjectError
from astroclf_core.store.backups import back_up
from astroclf_core.store.database import Database
from astroclf_core.store.tables import REVISION

MIGRATIONS = Path(__file__).with_name("migrations")


def ensure_current(database: Database) -> None:
    with database.reading() as connection:
        names = connection.exec_driver_sql("SELECT name FROM sqlite_master").scalars().all()
        if names and "alembic_version" not in names:
            raise ProjectError(database.path, "not an astroclf database")
        stored = ""
        if names:
            version = connection.exec_driver_sql("SELECT version_num FROM alembic_version")
            stored = str(version.scalar())
    if stored > REVISION:
        raise ProjectError(database.path, "made by a newer astroclf; upgrade to open it")
    if stored < REVISION:
        if stored:
            back_up(database.path, f"format-{stored}")
        _migrate(database)


def _migrate(database: Database) -> None:
    from alembic import command, config  # slow to import, and rarely needed

    with database.writing() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, REVISION)
