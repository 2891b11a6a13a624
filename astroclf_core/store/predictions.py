"""Each run's predictions, and the catalogue that they fill."""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Table, select

from astroclf_core.domain.objects import Position
from astroclf_core.domain.records import OK, Doubt, ObjectRecord, Prediction
from astroclf_core.jobs import batches
from astroclf_core.store.classes import class_rows, heirs
from astroclf_core.store.database import PAGE_ROWS, Database, put_rows
from astroclf_core.store.labels import STATE, label_from
from astroclf_core.store.runs import run_class_ids
from astroclf_core.store.tables import applied_runs, audit, doubts, objects, predictions


def _of_applied_run(table: Table) -> ColumnElement[bool]:
    return (table.c.run == applied_runs.c.run) & (table.c.object == objects.c.key)


# SQLite leaves out each of these joins that a statement makes no use of.
CATALOGUE = (
    objects.outerjoin(applied_runs, applied_runs.c.object == objects.c.key)
    .outerjoin(predictions, _of_applied_run(predictions))
    .outerjoin(doubts, _of_applied_run(doubts))
    .outerjoin(audit, audit.c.object == objects.c.key)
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
    audit.c.object.is_not(None),
    *list(doubts.c)[2:],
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


def put_doubts(
    database: Database, run: int, rows: Iterable[tuple[int, int, float, int, int, bytes]]
) -> None:
    for page in batches(rows, PAGE_ROWS):
        with database.writing(doubts) as connection:
            put_rows(connection, doubts, [(run, *row) for row in page])


def apply_run(database: Database, run: int, keys: Iterable[int]) -> None:
    """Show this run's predictions for these objects in the catalogue."""
    for page in batches(keys, 5 * PAGE_ROWS):
        with database.writing(applied_runs) as connection:
            put_rows(connection, applied_runs, [(key, run) for key in page])


def is_any_applied(database: Database) -> bool:
    return database.scalar(select(applied_runs.c.run).limit(1)) is not None


def runs_in_catalogue(database: Database) -> list[int]:
    rows = database.scan(select(applied_runs.c.run).distinct(), applied_runs.c.object)
    return sorted({run for (run,) in rows})


def predictions_of(
    database: Database, run: int, keys: Iterable[int]
) -> dict[int, StoredPrediction]:
    statement = select(*list(predictions.c)[1:]).where(predictions.c.run == run)
    rows = database.rows_among(statement, predictions.c.object, keys)
    return {row[0]: StoredPrediction._make(row) for row in rows}


def records_of(database: Database, keys: Sequence[int]) -> list[ObjectRecord]:
    """In the order of `keys`. Classes that have been merged since a run count as one."""
    rows = list(database.rows_among(_RECORDS, objects.c.key, keys))
    order = run_class_ids(database, {row[4] for row in rows} - {None})
    names = {class_id: heir.name for class_id, heir in heirs(class_rows(database)).items()}
    classes = {run: [names[class_id] for class_id in ids] for run, ids in order.items()}
    found = {}
    for key, id_, ra, dec, run, problem, best, packed, held_out, outlier, chi2, *rest in rows:
        is_audit, judged, doubt, rival, second, near, *state = rest
        prediction = None
        if run is not None:
            values = struct.unpack(f"<{len(packed) // 4}f", packed) if packed else ()
            shares, predicted = dict(zip(classes[run], values, strict=False)), names.get(best)
            if len(shares) < len(values):
                shares = {
                    n: sum(v for c, v in zip(classes[run], values, strict=True) if c == n)
                    for n in shares
                }
                predicted = max(shares, key=shares.__getitem__)
            prediction = Prediction(run, problem or OK, predicted, shares, held_out, outlier, chi2)
        if judged is not None:
            neighbours = struct.unpack(f"<{len(near) // 8}q", near)
            doubt = Doubt(names[judged], doubt, names[rival], names[second], neighbours)
        position = None if ra is None else Position(ra, dec)
        found[key] = ObjectRecord(
            key, id_, position, label_from(names, *state), prediction, doubt, is_audit
        )
    return [found[key] for key in keys]
