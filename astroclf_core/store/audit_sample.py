"""The objects drawn for the audit."""

from typing import NamedTuple

from sqlalchemy import select

from astroclf_core.domain.errors import SettingError
from astroclf_core.store.database import Database, put_rows
from astroclf_core.store.tables import audit


class Drawn(NamedTuple):
    object: int
    place: int
    stratum: int
    stratum_size: int


def audit_sample(database: Database) -> list[Drawn]:
    return list(map(Drawn._make, database.rows(select(audit).order_by(audit.c.place))))


def freeze_audit_sample(database: Database, drawn: list[Drawn]) -> None:
    with database.writing(audit) as connection:
        if connection.scalar(select(audit.c.object).limit(1)) is not None:
            raise SettingError("the audit sample is already drawn; drawing again would bias it")
        put_rows(connection, audit, list(map(tuple, drawn)))
