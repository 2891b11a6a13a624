"""Which objects a query holds."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Integer, case, cast, func, select, true

from astroclf_core.domain.labels import Source, folded
from astroclf_core.domain.query import Query, Queue
from astroclf_core.store.database import AnySelect, Database
from astroclf_core.store.filters import DOUBT, filter_condition, number_term
from astroclf_core.store.membership import NOT_AUDIT, any_prediction, membership
from astroclf_core.store.predictions import CATALOGUE
from astroclf_core.store.tables import (
    arrivals,
    audit,
    conflicts,
    label_counts,
    objects,
    predictions,
    run_labels,
)

HUGE = 1e300
"""JSON has no infinity."""

_ANY = true()
_MARGINS_SAMPLED = 2000
_BY_LABEL = (Queue.ALL, Queue.UNLABELLED, Queue.UNSURE, Queue.JUNK, Queue.CLASS, Queue.CHOSEN)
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


def matching_keys(database: Database, query: Query, most: int | None = None) -> list[int]:
    """In order of import, unless the queue has an order of its own."""
    if query.queue is Queue.CHOSEN:
        statement = _statement(database, query, objects.c.key)
        passing = {key for (key,) in database.rows_among(statement, objects.c.key, query.keys)}
        return [key for key in query.keys if key in passing][:most]
    if query.queue is Queue.ALL and not query.where:
        last = database.last_key()
        if last == database.scalar(select(func.sum(label_counts.c.count))):  # so there is no gap
            return list(range(1, last + 1)[:most])
    if query.queue in _RANKS:
        return _closest_calls(database, query, most) or _ranked(database, query, _ANY, most)
    keys: list[int] = []
    for (page,) in _pages(database, query, objects.c.key):
        keys += sorted(page)
        if most and len(keys) >= most:
            break
    return keys[:most]


def _ranked(
    database: Database, query: Query, condition: ColumnElement[bool], most: int | None
) -> list[int]:
    import numpy as np  # slow to import; its sort lets other threads run

    pages = _pages(database, query, objects.c.key, _RANKS[query.queue], condition=condition)
    keys, ranks = np.hstack([np.array(page, float) for page in pages])
    order = np.argsort(keys, kind="stable")
    order = order[np.argsort(ranks[order], kind="stable")[:most]]
    ranked: list[int] = keys[order].astype(int).tolist()
    return ranked


def _closest_calls(database: Database, query: Query, most: int | None) -> list[int]:
    """The start of Least certain, sought only below a margin that enough objects should have.

    Empty if that would save no time, or found too few.
    """
    if query.queue is not Queue.LEAST_CERTAIN or not most:
        return []
    if 10 * most > (last := database.last_key()):
        return []
    rank, sample = _RANKS[query.queue], range(1, last + 1, last // _MARGINS_SAMPLED + 1)
    statement = _statement(database, query, objects.c.key, rank)
    ranks = sorted(each for _, each in database.rows_among(statement, objects.c.key, sample))
    enough = 2 * most // sample.step + 5
    if enough >= len(ranks):
        return []
    is_close = rank <= ranks[enough]
    keys = _ranked(database, query, any_prediction(is_close) & is_close, most)
    return keys if len(keys) == most else []


def count_matching(database: Database, query: Query) -> int:
    statement = _statement(database, query, func.count())
    return sum(count for (count,) in _scan(database, query, statement, in_threads=False))


def labelled_keys(database: Database, where: str) -> list[int]:
    """Those that a run may train on."""
    conditions = (objects.c.class_id.is_not(None), NOT_AUDIT, filter_condition(database, where))
    statement = select(objects.c.key).select_from(CATALOGUE).where(*conditions)
    return [key for (key,) in database.scan(statement, objects.c.key)]


def numbers_of(
    database: Database, query: Query, expressions: Sequence[str], *more: ColumnElement[Any]
) -> Iterator[list[list[Any]]]:
    """Page by page: the keys, each expression's values, then `more`. None is missing."""
    terms = (number_term(database, each) for each in expressions)
    finite = (func.max(func.min(term, HUGE), -HUGE) for term in terms)
    return _pages(database, query, objects.c.key, *finite, *more)


def states_in(run: int | None) -> list[ColumnElement[Any]]:
    """The labelled and predicted class ids or 0, and a place in `run`'s split.

    That is -1 for none, 0 for the audit sample, 1 for only trained on, and from 2 on a fold.
    """
    in_run = select(func.coalesce(run_labels.c.fold + 2, 1)).where(
        run_labels.c.run == run, run_labels.c.object == objects.c.key
    )
    known = (objects.c.class_id, 0), (predictions.c.predicted_id, 0), (in_run.scalar_subquery(), -1)
    return [case((NOT_AUDIT, func.coalesce(*each)), else_=0) for each in known]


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
    database: Database,
    query: Query,
    *terms: ColumnElement[Any],
    condition: ColumnElement[bool] = _ANY,
) -> Iterator[list[list[Any]]]:
    """As JSON arrays, since a row object for each of a million would take ten times as long."""
    statement = _statement(database, query, *map(func.json_group_array, terms)).where(condition)
    for row in _scan(database, query, statement, in_threads=True):
        yield list(map(json.loads, row))


def _scan(
    database: Database, query: Query, statement: AnySelect, in_threads: bool
) -> Iterator[Any]:
    short_lists = {Queue.AUDIT: audit, Queue.CONFLICTS: conflicts, Queue.NEW: arrivals}
    if query.queue in short_lists:
        listed = select(short_lists[query.queue].c.object).correlate(None)
        return iter(database.rows(statement.where(objects.c.key.in_(listed))))
    return database.scan(statement, objects.c.key, in_threads=in_threads)


def _statement(database: Database, query: Query, *terms: ColumnElement[Any]) -> AnySelect:
    # The audit sample stays whole: only then is a partly labelled one still random.
    where = "" if query.is_blind and query.queue is Queue.AUDIT else query.where
    conditions = [membership(database, query), filter_condition(database, where)]
    if query.is_blind and (where or query.queue is Queue.CLASS):
        is_outside = objects.c.key.not_in(select(audit.c.object).correlate(None))
        conditions.append(is_outside if where else is_outside | (objects.c.source == Source.AUDIT))
    needs_more = where or query.queue not in _BY_LABEL or len(terms) > 1
    return select(*terms).select_from(CATALOGUE if needs_more else objects).where(*conditions)
