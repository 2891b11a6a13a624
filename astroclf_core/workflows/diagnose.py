"""Beyond the scores: what a cut on probability selects, and whom the labels represent."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats, Ints
from astroclf_core.domain.labels import class_index
from astroclf_core.domain.query import Query, Queue
from astroclf_core.evaluation import selection
from astroclf_core.jobs import batches
from astroclf_core.lightcurves.display import magnitudes
from astroclf_core.project import Project
from astroclf_core.recipes.curve_columns import best_redshifts
from astroclf_core.store import predictions, queues, runs
from astroclf_core.workflows.project_objects import ProjectObjects

_MOST_COMPARED = 5000


@dataclass(frozen=True, eq=False)
class HeldOutPredictions:
    """One entry for each object that a run scored."""

    classes: list[str]
    keys: list[int]
    targets: Ints
    probabilities: Floats
    redshifts: Floats

    def of_class(self, name: str) -> tuple[Bools, Floats]:
        """Which objects are labelled with the class, and each one's probability of it."""
        index = class_index(name, self.classes)
        return self.targets == index, self.probabilities[:, index]

    def by_threshold(self, name: str) -> selection.Selection:
        return selection.by_threshold(*self.of_class(name))

    def by_redshift(self, name: str, threshold: float = 0.5) -> selection.Selection:
        is_member, probability = self.of_class(name)
        return selection.by_value(is_member, probability >= threshold, self.redshifts)


def held_out_predictions(project: Project, run: int | None = None) -> HeldOutPredictions:
    found = project.run(run)
    snapshot = runs.labels_of_run(project.database, found.id)
    packed = predictions.held_out_probabilities(project.database, found.id, snapshot)
    keys = [key for key in packed if snapshot[key].is_scored]
    order = runs.run_class_ids(project.database, [found.id])[found.id]
    return HeldOutPredictions(
        found.classes,
        keys,
        np.array([order.index(snapshot[key].class_id) for key in keys], int),
        np.frombuffer(b"".join(packed[key] for key in keys), "<f4").reshape(-1, len(order)),
        best_redshifts(ProjectObjects(project, keys)),
    )


class Population(NamedTuple):
    size: int
    peak_magnitudes: Floats
    """Of at most 5,000 of the objects, as are the redshifts. Unknown values are left out."""
    redshifts: Floats


def compare_populations(project: Project, where: str = "") -> dict[str, Population]:
    """The labelled and the unlabelled light curves. Scores speak only for the first."""
    groups = {
        "labelled": queues.labelled_keys(project.database, where),
        "unlabelled": project.select(Query(Queue.UNLABELLED, where=where)),
    }
    return {name: _population(project, keys) for name, keys in groups.items()}


def _population(project: Project, keys: list[int]) -> Population:
    sample = np.random.default_rng(0).permutation(keys)[:_MOST_COMPARED].tolist()
    peaks = [
        curve.flux[np.argmax(np.where(curve.is_usable, curve.flux - 2 * curve.error, -np.inf))]
        for batch in batches(sample, 500)
        for curve in project.curves(batch).values()
        if curve.is_calibrated and len(curve)
    ]
    fluxes, redshifts = np.array(peaks), best_redshifts(ProjectObjects(project, sample))
    return Population(len(keys), magnitudes(fluxes[fluxes > 0]), redshifts[np.isfinite(redshifts)])
