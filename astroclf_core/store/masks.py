"""Light-curve points that a reviewer has taken out of the fits."""

from collections.abc import Iterable

from sqlalchemy import select

from astroclf_core.store.database import Database, put_rows
from astroclf_core.store.settings import note_new_data
from astroclf_core.store.tables import masked_points


def masks_of(database: Database, keys: Iterable[int]) -> dict[int, frozenset[tuple[float, str]]]:
    """Only for objects that have any."""
    found: dict[int, set[tuple[float, str]]] = {}
    for key, mjd, band in database.rows_among(select(masked_points), masked_points.c.object, keys):
        found.setdefault(key, set()).add((mjd, band))
    return {key: frozenset(epochs) for key, epochs in found.items()}


def set_mask(database: Database, key: int, mjd: float, band: str, is_masked: bool) -> None:
    with database.writing(masked_points) as connection:
        note_new_data(connection)
        if is_masked:
            put_rows(connection, masked_points, [(key, mjd, band)])
        else:
            point = zip(masked_points.c, (key, mjd, band), strict=True)
            connection.execute(masked_points.delete().where(*(c == value for c, value in point)))
