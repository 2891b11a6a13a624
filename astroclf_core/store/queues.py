"""Which objects a query holds."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Integer, case, cast, func, select, true

from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.fits import POOR_FIT_CHI2
from astroclf_core.domain.labels import Source, class_identity, folded
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.records import UNUSUAL
from astroclf_core.store.classes import class_rows, heirs, heirs_by_identity
from astroclf_core.store.database import AnySelect, Database
from astroclf_core.store.filters import DOUBT, filter_condition, number_term
from astroclf_core.store.predictions import CATALOGUE
from astroclf_core.store.tables import (
    arrivals,
    audit,
    classes,
    conflicts,
    doubts,
    label_counts,
    objects,
    predictions,
    run_labels,
)

HUGE = 1e300
"""JSON has no infinity."""

_IS_UNLABELLED = objects.c.class_id.is_(None) & objects.c.flag.is_(None)
_BY_LABEL = (Queue.ALL, Queue.UNLABELLED, Queue.UNSURE, Queue.JUNK, Queue.CLASS, Queue.CHOSEN)
_NOT_AUDIT = audit.c.object.is_(None)
_ARRIVED = select(arrivals.c.time).where(arrivals.c.object == objects.c.key).scalar_subquery()
_RANKS: dict[Queue, ColumnElement[Any]] = {
    # SQLite prints a whole number several times faster than a fraction.
    Queue.LEAST_CERTAIN: cast(predictions.c.margin * 1e9, Integer),
    Queue.LIKELY_WRONG: -func.coalesce(DOUBT, predictions.c.confidence),
    Queue.OUTLIERS: -predictions.c.outlier,
    Queue.POOR_FITS: -func.min(func.coalesce(predictions.c.reduced_chi2, HUGE), HUGE),
    Queue.AUDIT: audit.c.place,
    Queue.NEW: -_ARRIVED,
}


def is_ranked(queue: Queue) -> bool:
    return queue in _RANKS


def matching_keys(database: Database, query: Query, most: int | None = None) -> list[int]:
    """In order of import, unless the queue has an order of its own."""
    if query.queue is Queue.CHOSEN:
        statement = _statement(database, query, objects.c.key)
        passing = {key for (key,) in database.rows_among(statement, objects.c.key, query.keys)}
        return [key for key in query.keys if key in passing][:most]
    if query.queue is Queue.ALL and not query.where:
        last = database.scalar(select(func.max(objects.c.key))) or 0
        if last == database.scalar(select(func.sum(label_counts.c.count))):  # so there is no gap
            return list(range(1, last + 1)[:most])
    keys: list[int] = []
    if (rank := _RANKS.get(query.queue)) is None:
        for (page,) in _pages(database, query, objects.c.key):
            keys += sorted(page)
            if most and len(keys) >= most:
                break
        return keys[:most]
    ranks: list[float] = []
    for page, page_ranks in _pages(database, query, objects.c.key, rank):
        keys += page
        ranks += page_ranks
    import numpy as np  # its sort lets other threads run

    return np.array(keys, int)[np.lexsort((keys, ranks))[:most]].tolist()  # type: ignore[no-any-return]


def count_matching(database: Database, query: Query) -> int:
    return sum(count for (count,) in _scan(database, query, func.count()))


def labelled_keys(database: Database, where: str) -> list[int]:
    """Those that a run may train on."""
    conditions = (objects.c.class_id.is_not(None), _NOT_AUDIT, filter_condition(database, where))
    statement = select(objects.c.key).select_from(CATALOGUE).where(*conditions)
    return [key for (key,) in database.scan(statement, objects.c.key)]


def numbers_of(
    database: Database, query: Query, expressions: Sequence[str]
) -> Iterator[list[list[Any]]]:
    """Page by page: the keys, then each expression's values. None is missing, and HUGE infinite."""
    terms = (number_term(database, each) for each in expressions)
    return _pages(
        database, query, objects.c.key, *(func.max(func.min(t, HUGE), -HUGE) for t in terms)
    )


def states_of(database: Database, query: Query, run: int | None) -> Iterator[list[list[Any]]]:
    """Page by page: the keys, the labelled and predicted class ids, and the fold in `run`."""
    in_run = select(func.coalesce(run_labels.c.fold, -1)).where(
        run_labels.c.run == run, run_labels.c.object == objects.c.key
    )
    fold = case((_NOT_AUDIT, in_run.scalar_subquery()), else_=-2)
    hidden = (case((_NOT_AUDIT, each)) for each in (objects.c.class_id, predictions.c.predicted_id))
    return _pages(database, query, objects.c.key, *hidden, fold)


def search_ids(database: Database, text: str, most: int) -> list[int]:
    """The objects of that name, or else those whose names hold it."""
    if exact := database.rows(
        select(objects.c.key).where((objects.c.name == folded(text)) | (objects.c.id == text))
    ):
        return [key for (key,) in exact]
    holds = (func.instr(objects.c.name, folded(text)) > 0) | (func.instr(objects.c.id, text) > 0)
    found = database.scan(select(objects.c.key).where(holds), objects.c.key)
    return [key for (key,), _ in zip(found, range(most), strict=False)]


def _pages(
    database: Database, query: Query, *terms: ColumnElement[Any]
) -> Iterator[list[list[Any]]]:
    """As JSON arrays, since a row object for each of a million would take ten times as long."""
    for row in _scan(database, query, *map(func.json_group_array, terms)):
        yield list(map(json.loads, row))


def _scan(database: Database, query: Query, *terms: ColumnElement[Any]) -> Iterator[Any]:
    statement = _statement(database, query, *terms)
    short_lists = {Queue.AUDIT: audit, Queue.CONFLICTS: conflicts, Queue.NEW: arrivals}
    if query.queue in short_lists:
        listed = select(short_lists[query.queue].c.object).correlate(None)
        return iter(database.rows(statement.where(objects.c.key.in_(listed))))
    return database.scan(statement, objects.c.key)


def _statement(database: Database, query: Query, *terms: ColumnElement[Any]) -> AnySelect:
    # The audit sample stays whole: only then is a partly labelled one still random.
    where = "" if query.is_blind and query.queue is Queue.AUDIT else query.where
    conditions = [_membership(database, query), filter_condition(database, where)]
    if query.is_blind and (where or query.queue is Queue.CLASS):
        is_outside = objects.c.key.not_in(select(audit.c.object).correlate(None))
        conditions.append(is_outside if where else is_outside | (objects.c.source == Source.AUDIT))
    needs_more = where or query.queue not in _BY_LABEL or len(terms) > 1
    return select(*terms).select_from(CATALOGUE if needs_more else objects).where(*conditions)


def _membership(database: Database, query: Query) -> ColumnElement[bool]:
    match query.queue:
        case Queue.ALL | Queue.CHOSEN | Queue.AUDIT:
            return true()
        case Queue.UNLABELLED:
            return _IS_UNLABELLED
        case Queue.LEAST_CERTAIN:
            return _IS_UNLABELLED & _NOT_AUDIT & predictions.c.margin.is_not(None)
        case Queue.LIKELY_WRONG:
            # A label that came after the run has only the prediction to judge it.
            is_later = predictions.c.is_held_out & ~_is_in_applied_run()
            rival = func.coalesce(doubts.c.rival_id, case((is_later, predictions.c.predicted_id)))
            is_open = objects.c.class_id.is_not(None) & ~objects.c.is_confirmed & _NOT_AUDIT
            return is_open & (_heir(database, rival) != objects.c.class_id)
        case Queue.OUTLIERS:
            return (predictions.c.outlier > UNUSUAL) & objects.c.flag.is_(None) & _NOT_AUDIT
        case Queue.CHANGED:
            first, second = (
                _heir(database, _predicted_by(run)) for run in (query.run, query.other_run)
            )
            return (first != second) & _NOT_AUDIT
        case Queue.POOR_FITS:
            return predictions.c.problem.is_not(None) | (predictions.c.reduced_chi2 > POOR_FIT_CHI2)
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
            return _NOT_AUDIT & (
                select(run_labels.c.object)
                .where(run_labels.c.run == query.run, run_labels.c.object == objects.c.key)
                .where(run_labels.c.is_scored, run_labels.c.fold.is_not(None))
                .where(run_labels.c.class_id == _class_id(query.class_name))
                .where(run_labels.c.predicted_id == _class_id(query.predicted))
                .exists()
            )
    raise SettingError(f"'{query.queue}' needs the objects measured; list it with review_queue")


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
