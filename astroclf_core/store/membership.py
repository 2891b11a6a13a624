"""What puts an object in each queue, as SQL."""

from typing import Any

from sqlalchemy import ColumnElement, case, func, select, true

from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.fits import POOR_FIT_CHI2
from astroclf_core.domain.labels import Source, class_identity
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.records import UNUSUAL
from astroclf_core.store.classes import class_rows, heirs, heirs_by_identity
from astroclf_core.store.database import Database, in_page
from astroclf_core.store.tables import (
    audit,
    classes,
    doubts,
    objects,
    predictions,
    run_labels,
    runs,
)

NOT_AUDIT = audit.c.object.is_(None)
_IS_UNLABELLED = objects.c.class_id.is_(None) & objects.c.flag.is_(None)
_IS_OUTLIER = predictions.c.outlier > UNUSUAL
_IS_POOR_FIT = predictions.c.problem.is_not(None) | (predictions.c.reduced_chi2 > POOR_FIT_CHI2)


def membership(database: Database, query: Query) -> ColumnElement[bool]:
    match query.queue:
        case Queue.ALL | Queue.CHOSEN | Queue.AUDIT:
            return true()
        case Queue.UNLABELLED:
            return _IS_UNLABELLED
        case Queue.LEAST_CERTAIN:
            return _IS_UNLABELLED & NOT_AUDIT & predictions.c.margin.is_not(None)
        case Queue.LIKELY_WRONG:
            # A label that came after the run has only the prediction to judge it.
            is_later = predictions.c.is_held_out & ~_is_in_applied_run()
            rival = func.coalesce(doubts.c.rival_id, case((is_later, predictions.c.predicted_id)))
            is_open = objects.c.class_id.is_not(None) & ~objects.c.is_confirmed & NOT_AUDIT
            return is_open & (_heir(database, rival) != objects.c.class_id)
        case Queue.OUTLIERS:
            return any_prediction(_IS_OUTLIER) & _IS_OUTLIER & objects.c.flag.is_(None) & NOT_AUDIT
        case Queue.CHANGED:
            first, second = (
                _heir(database, _predicted_by(run)) for run in (query.run, query.other_run)
            )
            return (first != second) & NOT_AUDIT
        case Queue.POOR_FITS:
            return any_prediction(_IS_POOR_FIT) & _IS_POOR_FIT
        case Queue.CONFLICTS:
            return ~objects.c.is_confirmed
        case Queue.NEW:
            return func.coalesce(objects.c.source, "").not_in(
                [each for each in Source if each.is_personal]
            )
        case Queue.UNSURE | Queue.JUNK:
            return objects.c.class_id.is_(None) & (objects.c.flag == query.queue.value)
        case Queue.CLASS:
            today = heirs_by_identity(class_rows(database)).get(
                class_identity(query.class_name or "")
            )
            return objects.c.flag.is_(None) & (objects.c.class_id == (today.id if today else 0))
        case Queue.CONFUSION:
            return NOT_AUDIT & objects.c.key.in_(
                select(run_labels.c.object)
                .where(run_labels.c.run == query.run, in_page(run_labels.c.object))
                .where(run_labels.c.is_scored, run_labels.c.fold.is_not(None))
                .where(run_labels.c.class_id == _class_id(query.class_name))
                .where(run_labels.c.predicted_id == _class_id(query.predicted))
            )
    raise SettingError(f"'{query.queue}' needs the objects measured; list it with review_queue")


def any_prediction(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """Whether any run's prediction passes. Asked first, it spares most objects their joins."""
    passing = select(predictions.c.object).where(
        predictions.c.run.in_(select(runs.c.id)), in_page(predictions.c.object), condition
    )
    return objects.c.key.in_(passing.correlate(None))


def _is_in_applied_run() -> ColumnElement[bool]:
    snapshot = select(run_labels.c.object).where(run_labels.c.run == predictions.c.run)
    return snapshot.where(
        run_labels.c.object == objects.c.key, run_labels.c.class_id == objects.c.class_id
    ).exists()


def _predicted_by(run: int | None) -> ColumnElement[int]:
    own = predictions.alias()
    return (
        select(own.c.predicted_id)
        .where(own.c.run == run, own.c.object == objects.c.key)
        .scalar_subquery()
    )


def _heir(database: Database, class_id: ColumnElement[Any]) -> ColumnElement[Any]:
    moved = {old: heir.id for old, heir in heirs(class_rows(database)).items() if old != heir.id}
    return case(moved, value=class_id, else_=class_id) if moved else class_id


def _class_id(name: str | None) -> ColumnElement[int]:
    identity = class_identity(name or "")
    return select(classes.c.id).where(classes.c.identity == identity).scalar_subquery()
