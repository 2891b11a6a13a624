"""Each run's predictions, and the catalogue that they fill."""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import select

from astroclf_core.domain.objects import Position
from astroclf_core.domain.records import OK, ObjectRecord, Prediction
from astroclf_core.jobs import batches
from astroclf_core.store.classes import class_names
from astroclf_core.store.database import PAGE_ROWS, Database, put_rows
from astroclf_core.store.labels import STATE, label_from
from astroclf_core.store.runs import run_class_ids
from astroclf_core.store.tables import applied_runs, objects, predictions

CATALOGUE = objects.outerjoin(applied_runs, applied_runs.c.object == objects.c.key).outerjoin(
    predictions, (predictions.c.run == applied_runs.c.run) & (predictions.c.object == objects.c.key)
)

_RECORDS = select(
    objects.c.key,
    objects.c.id,
    objects.c.ra,
    objects.c.dec,
    predictions.c.run,
    predictions.c.problem,
    predictions.c.predicted_id,
    predictions.c.probabilities,
    predictions.c.is_held_out,
    predictions.c.outlier,
    predictions.c.reduced_chi2,
    *STATE,
).select_from(CATALOGUE)


class StoredPrediction(NamedTuple):
    object: int
    problem: str | None
    predicted_id: int | None = None
    confidence: float | None = None
    margin: float | None = None
    outlier: float | None = None
    reduced_chi2: float | None = None
    is_held_out: bool = False
    probabilities: bytes | None = None


def put_predictions(database: Database, run: int, stored: Iterable[StoredPrediction]) -> None:
    for page in batches(stored, PAGE_ROWS):
        with database.writing(predictions) as connection:
            put_rows(connection, predictions, [(run, *prediction) for prediction in page])


def apply_run(database: Database, run: int, keys: Iterable[int]) -> None:
    """Show this run's predictions for these objects in the catalogue."""
    for page in batches(keys, 5 * PAGE_ROWS):
        with database.writing(applied_runs) as connection:
            put_rows(connection, applied_runs, [(key, run) for key in page])


def runs_in_catalogue(database: Database) -> list[int]:
    rows = database.scan(select(applied_runs.c.run).distinct(), applied_runs.c.object)
    return sorted({run for (run,) in rows})


def held_out_probabilities(database: Database, run: int, keys: Iterable[int]) -> dict[int, bytes]:
    statement = select(predictions.c.object, predictions.c.probabilities).where(
        predictions.c.run == run, predictions.c.is_held_out
    )
    return dict(database.rows_among(statement, predictions.c.object, keys))


def records_of(database: Database, keys: Sequence[int]) -> list[ObjectRecord]:
    """In the order of `keys`."""
    rows = list(database.rows_among(_RECORDS, objects.c.key, keys))
    order = run_class_ids(database, {row[4] for row in rows} - {None})
    names = class_names(database)
    classes = {run: [names[class_id] for class_id in ids] for run, ids in order.items()}
    found = {}
    for key, id_, ra, dec, run, problem, predicted, packed, held_out, outlier, chi2, *state in rows:
        prediction = None
        if run is not None:
            values = struct.unpack(f"<{len(packed) // 4}f", packed) if packed else ()
            probabilities = dict(zip(classes[run], values, strict=False))
            prediction = Prediction(
                run, problem or OK, names.get(predicted), probabilities, held_out, outlier, chi2
            )
        position = None if ra is None else Position(ra, dec)
        found[key] = ObjectRecord(key, id_, position, label_from(names, *state), prediction)
    return [found[key] for key in keys]
