"""Every object as a short vector, worked out once for each state of the project's data."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.formats.atomic import replacing
from astroclf_core.jobs import Job, batches
from astroclf_core.project import Project
from astroclf_core.recipes.registry import portraits
from astroclf_core.review.likeness import Projection, duplicate_groups, flat_map
from astroclf_core.store.settings import read_setting
from astroclf_core.workflows.project_objects import ProjectObjects

COMPONENTS = 32

_OBJECTS_AT_ONCE = 25_000
_FITTED_ON = 3000


class Space(NamedTuple):
    keys: Ints
    """Ascending, and without the objects that could not be measured."""
    vectors: Floats

    def rows_of(self, keys: list[int] | Ints) -> Ints:
        """Of those of the keys that it has, in their order."""
        return np.searchsorted(self.keys, np.array(keys, int)[np.isin(keys, self.keys)])


def is_measured(project: Project) -> bool:
    """Whether `feature_space` would answer at once."""
    return _path(project, "vectors").exists()


def is_mapped(project: Project) -> bool:
    return is_measured(project) and _path(project, "map").exists()


def feature_space(project: Project, job: Job) -> Space:
    table = _cached(project, "vectors", lambda: _measure(project, job))
    return Space(table["key"], table["vector"])


def map_of(project: Project, job: Job) -> Space:
    keys, vectors = feature_space(project, job)
    job.begin("Drawing the map")
    return Space(keys, _cached(project, "map", lambda: flat_map(vectors)))


def duplicates_in(project: Project, job: Job) -> list[list[int]]:
    """The keys of each set of near duplicates."""
    keys, vectors = feature_space(project, job)
    job.begin("Looking for duplicates")
    groups = _cached(project, "duplicates", lambda: duplicate_groups(vectors))
    rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
    rows = rows[np.argsort(groups[rows], kind="stable")]
    sets = np.split(keys[rows], np.flatnonzero(np.diff(groups[rows])) + 1)
    return sorted(each.tolist() for each in sets if len(each))


def _measure(project: Project, job: Job) -> np.ndarray:
    keys, kind = project.select(), project.kind
    table, filled = np.empty(len(keys), [("key", "<i8"), ("vector", "<f4", COMPONENTS)]), 0
    if kind is None:
        return table
    sample = portraits(ProjectObjects(project, keys[:: len(keys) // _FITTED_ON + 1]), kind, job)
    if not len(sample.usable):
        return table[:0]
    projection = Projection.fit(sample.values[sample.usable], COMPONENTS)
    for batch in batches(keys, _OBJECTS_AT_ONCE):
        seen = portraits(ProjectObjects(project, batch), kind, job)
        part = table[filled : filled + len(seen.usable)]
        part["key"] = np.array(batch)[seen.usable]
        part["vector"] = projection.apply(seen.values[seen.usable])
        filled += len(part)
    return table[:filled]


def _path(project: Project, name: str) -> Path:
    revision = "".join(filter(str.isalnum, str(read_setting(project.database, "data_revision"))))
    return project.folder / "cache" / f"{name}-1-{revision}.npy"


def _cached(project: Project, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
    path = _path(project, name)
    try:
        stored: np.ndarray = np.load(path, mmap_mode="r")
    except (OSError, ValueError, EOFError):
        stored = compute()
        with replacing(path) as draft, draft.open("wb") as stream:
            np.save(stream, stored)
        for stale in set(path.parent.glob(f"{name}-*.npy")) - {path}:
            stale.unlink(missing_ok=True)
    return stored
