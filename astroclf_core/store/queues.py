"""Which objects a query holds."""

from typing import Any

from sqlalchemy import ColumnElement, func, literal, select, true

from astroclf_core.domain.fits import POOR_FIT_CHI2
from astroclf_core.domain.labels import class_identity
from astroclf_core.domain.query import Query, Queue
from astroclf_core.store.database import Database
from astroclf_core.store.filters import filter_condition
from astroclf_core.store.predictions import CATALOGUE
from astroclf_core.store.tables import classes, objects, predictions, run_labels

_IS_UNLABELLED = objects.c.class_id.is_(None) & objects.c.flag.is_(None)
_RANKS: dict[Queue, ColumnElement[Any]] = {
    Queue.LEAST_CERTAIN: predictions.c.margin,
    Queue.POOR_FITS: -func.coalesce(predictions.c.reduced_chi2, 1e300),
}


def matching_keys(database: Database, query: Query) -> list[int]:
    """In order of import, unless the queue has an order of its own."""
    conditions = (_membership(query), filter_condition(database, query.where))
    rank = _RANKS.get(query.queue, literal(0))
    statement = select(rank, objects.c.key).select_from(CATALOGUE).where(*conditions)
    return [key for _, key in sorted(map(tuple, database.scan(statement, objects.c.key)))]


def labelled_keys(database: Database, where: str) -> list[int]:
    conditions = (objects.c.class_id.is_not(None), filter_condition(database, where))
    statement = select(objects.c.key).select_from(CATALOGUE).where(*conditions)
    return [key for (key,) in database.scan(statement, objects.c.key)]


def _membership(query: Query) -> ColumnElement[bool]:
    match query.queue:
        case Queue.ALL:
            return true()
        case Queue.UNLABELLED:
            return _IS_UNLABELLED
        case Queue.LEAST_CERTAIN:
            return _IS_UNLABELLED & predictions.c.margin.is_not(None)
        case Queue.LIKELY_WRONG:
            disagrees = predictions.c.predicted_id != objects.c.class_id
            return disagrees & predictions.c.is_held_out & ~objects.c.is_confirmed
        case Queue.POOR_FITS:
            return predictions.c.problem.is_not(None) | (predictions.c.reduced_chi2 > POOR_FIT_CHI2)
        case Queue.UNSURE | Queue.JUNK:
            return objects.c.class_id.is_(None) & (objects.c.flag == query.queue.value)
        case Queue.CLASS:
            return objects.c.flag.is_(None) & (objects.c.class_id == _class_id(query.class_name))
        case Queue.CONFUSION:
            return (
                select(run_labels.c.object)
                .where(run_labels.c.run == query.run, run_labels.c.object == objects.c.key)
                .where(run_labels.c.is_scored, run_labels.c.fold.is_not(None))
                .where(run_labels.c.class_id == _class_id(query.class_name))
                .where(run_labels.c.predicted_id == _class_id(query.predicted))
                .exists()
            )


def _class_id(name: str | None) -> ColumnElement[int]:
    identity = class_identity(name or "")
    return select(classes.c.id).where(classes.c.identity == identity).scalar_subquery()
