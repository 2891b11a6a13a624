"""What to look at next, where that takes more than a database query."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.query import BY_FEATURES, Query, Queue
from astroclf_core.formats.catalogue_columns import parse_position
from astroclf_core.jobs import Job
from astroclf_core.project import Project
from astroclf_core.review.likeness import most_alike
from astroclf_core.review.usefulness import typical_spread, uncertain_and_diverse
from astroclf_core.store import queues
from astroclf_core.store.audit_sample import audit_sample
from astroclf_core.workflows.space import duplicates_in, feature_space

USEFUL_BATCH = 30

_EXPLORING_UNTIL = 200
_MOST_SIMILAR = 200
_MOST_FOUND = 1000
_NEAREST_ON_THE_SKY = 50


def review_queue(project: Project, query: Query, *, job: Job | None = None) -> list[int]:
    """The keys of any queue. The first time, some of them measure every object."""
    job, query = job or Job(), replace(query, is_blind=True)
    if query.queue not in BY_FEATURES:
        return project.select(query)
    if query.queue is Queue.DUPLICATES:
        keys = tuple(key for each in duplicates_in(project, job) for key in each)
        return project.select(replace(query, queue=Queue.CHOSEN, keys=keys))
    if query.queue is Queue.MOST_USEFUL:
        return _most_useful(project, query.where, job)
    space = feature_space(project, job)
    examples = space.rows_of(list(query.keys))
    rows = (
        space.rows_of(project.select(replace(query, queue=Queue.ALL)))
        if query.where
        else slice(None)
    )
    if not len(examples):
        return []
    alike = space.keys[rows][
        most_alike(space.vectors[examples], space.vectors[rows], _MOST_SIMILAR)
    ].tolist()
    return list(dict.fromkeys([*query.keys, *alike]))


def _most_useful(project: Project, where: str, job: Job) -> list[int]:
    space = feature_space(project, job)
    keys, margins = numbers(project, Query(Queue.LEAST_CERTAIN, where=where), "margin")
    judged, chosen = space.rows_of(keys.astype(int)), []
    if len(judged):
        close = uncertain_and_diverse(
            space.vectors, judged, margins[np.isin(keys, space.keys)], USEFUL_BATCH
        )
        chosen = close.tolist()
    # A model cannot be unsure of a class that it has never met, so at first some picks explore.
    if not chosen or project.summary().labelled < _EXPLORING_UNTIL:
        audited = [each.object for each in audit_sample(project.database)]
        unlabelled = space.rows_of(
            np.setdiff1d(project.select(Query(Queue.UNLABELLED, where=where)), audited)
        )
        labelled = space.rows_of(queues.labelled_keys(project.database, "")[:_EXPLORING_UNTIL])
        count = USEFUL_BATCH // 4 if chosen else USEFUL_BATCH
        chosen = [*typical_spread(space.vectors, unlabelled, labelled, count).tolist(), *chosen]
    return [int(space.keys[row]) for row in dict.fromkeys(chosen)][:USEFUL_BATCH]


def numbers(project: Project, query: Query, *expressions: str, more: Sequence[Any] = ()) -> Floats:
    """The keys in the first row, then each expression's values, NaN where missing, then `more`."""
    pages = queues.numbers_of(project.database, query, expressions, *more)
    table = np.hstack([np.array(page, float) for page in pages])
    table[np.abs(table) >= queues.HUGE] = np.nan
    return table[:, np.argsort(table[0], kind="stable")]


def search(project: Project, text: str) -> list[int]:
    """The objects whose ids hold the text, or else those nearest to it as a position."""
    text = text.strip()
    if (found := queues.search_ids(project.database, text, _MOST_FOUND) if text else []) or not (
        position := parse_position(text)
    ):
        return found
    keys, *degrees = numbers(project, Query(where="dec >= -90"), "ra", "dec")
    (ra, dec), (to_ra, to_dec) = np.radians(degrees), np.radians(position)
    haversine = (
        np.sin((dec - to_dec) / 2) ** 2
        + np.cos(dec) * np.cos(to_dec) * np.sin((ra - to_ra) / 2) ** 2
    )
    nearest = np.argsort(haversine, kind="stable")[:_NEAREST_ON_THE_SKY]
    return list(map(int, keys[nearest]))
