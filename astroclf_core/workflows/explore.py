"""Points for plots of the catalogue: any two quantities, coloured by label, prediction or split."""

from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.query import Query
from astroclf_core.jobs import Job
from astroclf_core.project import Project
from astroclf_core.store import classes, queues
from astroclf_core.workflows.queues import numbers
from astroclf_core.workflows.space import map_of

MAP_AXES = ("map x", "map y")


class Colouring(NamedTuple):
    names: list[str]
    place: Ints
    """Each point's place among the names, or -1."""
    rest: str
    """What -1 means."""


class Points(NamedTuple):
    keys: Ints
    values: Floats
    """(quantities, points). Objects that lack any are left out."""
    colourings: dict[str, Colouring]
    """By label, prediction and split. The audit sample shows neither label nor prediction."""

    def shuffled(self) -> "Points":
        """So that the first few are a fair sample, and the same one each time."""
        order = np.random.default_rng(0).permutation(len(self.keys))
        colourings = {
            name: each._replace(place=each.place[order]) for name, each in self.colourings.items()
        }
        return Points(self.keys[order], self.values[:, order], colourings)


def explore(project: Project, *quantities: str, where: str = "", job: Job | None = None) -> Points:
    """A quantity is a column, arithmetic on columns such as `g - r`, `map x` or `map y`."""
    query, job = Query(where=where), job or Job()
    stored = ("0" if each in MAP_AXES else each for each in quantities)
    table = numbers(project, query, *stored, more=queues.states_in(project.current_run_id))
    keys = table[0].astype(int)
    for row, name in enumerate(quantities, start=1):
        if name in MAP_AXES:
            flat = map_of(project, job)
            table[row] = np.nan
            mapped = flat.vectors[flat.rows_of(keys), MAP_AXES.index(name)]
            table[row, np.isin(keys, flat.keys)] = mapped
    is_complete = np.isfinite(table).all(axis=0)
    labelled, predicted, split = table[-3:, is_complete].astype(int)
    names, today = project.classes, classes.heirs(classes.class_rows(project.database))
    place = np.full(max(today, default=0) + 1, -1)
    place[list(today)] = [names.index(heir.name) for heir in today.values()]
    folds = [f"held out in fold {number}" for number in range(1, split.max(initial=0))]
    colourings = {
        "label": Colouring(names, place[labelled], "no label"),
        "prediction": Colouring(names, place[predicted], "no prediction"),
        "split": Colouring(["audit sample", "only trained on", *folds], split, "not used"),
    }
    return Points(keys[is_complete], table[1:-3, is_complete], colourings)


def inside(polygon: Floats, x: Floats, y: Floats) -> Ints:
    """The points that a lasso of (corners, 2) holds, by the even-odd rule."""
    (left, low), (right, high) = polygon.min(axis=0), polygon.max(axis=0)
    rows = np.flatnonzero((x >= left) & (x <= right) & (y >= low) & (y <= high))
    rows = rows[np.argsort(y[rows])]
    x, y, is_inside = x[rows], y[rows], np.zeros(len(rows), bool)
    for (x1, y1), (x2, y2) in zip(polygon, np.roll(polygon, 1, axis=0), strict=True):
        if y1 != y2:
            level = slice(*np.searchsorted(y, sorted((y1, y2))))
            is_inside[level] ^= x[level] < x1 + (y[level] - y1) * (x2 - x1) / (y2 - y1)
    return np.sort(rows[is_inside])
