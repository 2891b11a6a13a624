"""Photometry and thumbnails."""

from collections.abc import Iterable, Mapping

import numpy as np
from sqlalchemy import Connection, select

from astroclf_core.domain.lightcurve import POINT, LightCurve
from astroclf_core.store.database import Database, among, put_rows
from astroclf_core.store.tables import photometry, thumbnails


def put_curves(connection: Connection, curves: Mapping[int, LightCurve]) -> None:
    rows = [
        (key, curve.survey, "\n".join(curve.bands), curve.is_calibrated, curve.points.tobytes())
        for key, curve in curves.items()
    ]
    put_rows(connection, photometry, rows)


def curves_of(connection: Connection, keys: list[int]) -> dict[int, LightCurve]:
    rows = connection.execute(select(photometry).where(among(photometry.c.object, keys)))
    return {
        key: LightCurve(np.frombuffer(points, POINT), tuple(bands.split("\n")), survey, calibrated)
        for key, survey, bands, calibrated, points in rows
    }


def put_thumbnails(connection: Connection, jpegs: Mapping[int, bytes]) -> None:
    put_rows(connection, thumbnails, list(jpegs.items()))


def thumbnails_of(database: Database, keys: Iterable[int]) -> dict[int, bytes]:
    rows = database.rows_among(select(thumbnails), thumbnails.c.object, keys)
    return dict(rows)
