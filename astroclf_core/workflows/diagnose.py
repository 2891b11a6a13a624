"""Beyond the scores: what a cut on probability selects, and whom the labels represent."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astroclf_core.domain.arrays import Bools, Floats, Ints
from astroclf_core.domain.labels import class_index
from astroclf_core.domain.objects import CatalogueValue
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.runs import Run
from astroclf_core.evaluation import selection
from astroclf_core.evaluation.estimates import Binned, Estimate, Sample
from astroclf_core.jobs import batches
from astroclf_core.lightcurves.display import magnitudes
from astroclf_core.project import Project
from astroclf_core.recipes.curve_columns import best_redshifts
from astroclf_core.store import classes, predictions, queues, runs
from astroclf_core.store.predictions import StoredPrediction
from astroclf_core.workflows.project_objects import ProjectObjects
from astroclf_core.workflows.regions import region_numbers

_MOST_COMPARED = 5000
_MOST_BINS, _LEAST_PER_BIN = 8, 25


@dataclass(frozen=True, eq=False)
class Judged:
    """Objects whose labels are known, with predictions from a model that did not train on them."""

    classes: list[str]
    keys: list[int]
    targets: Ints
    probabilities: Floats
    redshifts: Floats
    sample: Sample
    basis: str
    """Which objects these are, in words."""

    @property
    def labels(self) -> NDArray[np.str_]:
        return np.array(self.classes)[self.targets]

    @property
    def predicted(self) -> Ints:
        return np.asarray(self.probabilities.argmax(axis=1))

    @property
    def is_right(self) -> Bools:
        return np.asarray(self.predicted == self.targets)

    def take(self, rows: Ints) -> "Judged":
        sample = self.sample.take(rows)
        arrays = (self.targets[rows], self.probabilities[rows], self.redshifts[rows])
        return Judged(self.classes, [self.keys[row] for row in rows], *arrays, sample, self.basis)

    def accuracy(self) -> Estimate | None:
        return self.sample.share(self.is_right, np.ones(len(self.keys), bool))

    def macro_f1(self) -> Estimate | None:
        return self.sample.macro_f1(self.targets, self.predicted)

    def per_class(self) -> dict[str, dict[str, Estimate | None]]:
        return {
            name: {
                "precision": self.sample.share(self.targets == n, self.predicted == n),
                "recall": self.sample.recall(self.targets, self.predicted, n),
                "f1": self.sample.f1(self.targets, self.predicted, n),
            }
            for n, name in enumerate(self.classes)
        }

    def reliability(self, name: str | None = None) -> Binned:
        """How often a class is right, by its probability. By default, the predicted class."""
        pair = self.of_class(name) if name else (self.is_right, self.probabilities.max(axis=1))
        return self.sample.reliability(*pair)

    def accuracy_by(self, values: Mapping[int, CatalogueValue]) -> Binned:
        """`values` are by key. Numbers go into bins of equal count, and each text has its own."""
        cells = [values.get(key) for key in self.keys]
        if any(isinstance(each, str) for each in cells):
            names = sorted(
                name
                for name, _ in Counter(str(c) for c in cells if c is not None).most_common(
                    _MOST_BINS
                )
            )
            bins = np.array(
                [names.index(str(each)) if str(each) in names else -1 for each in cells], int
            )
            return self.sample.binned(self.is_right, 1.0 * bins, bins)._replace(at=[*names])
        numbers = np.array(cells, float)
        known = np.sort(numbers[np.isfinite(numbers)])
        count = int(np.clip(len(known) // _LEAST_PER_BIN, 1, _MOST_BINS))
        edges = known[np.arange(1, count) * len(known) // count]
        return self.sample.binned(
            self.is_right,
            numbers,
            np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers, "right")),
        )

    def of_class(self, name: str) -> tuple[Bools, Floats]:
        """Which objects are labelled with the class, and each one's probability of it."""
        index = class_index(name, self.classes)
        return self.targets == index, self.probabilities[:, index]

    def by_threshold(self, name: str) -> selection.Selection:
        return selection.by_threshold(*self.of_class(name))

    def by_redshift(self, name: str, threshold: float = 0.5) -> selection.Selection:
        is_member, probability = self.of_class(name)
        return selection.by_value(is_member, probability >= threshold, self.redshifts)


def held_out_predictions(project: Project, run: int | None = None) -> Judged:
    found = project.run(run)
    snapshot = runs.labels_of_run(project.database, found.id)
    stored = predictions.predictions_of(project.database, found.id, snapshot)
    keys = [
        key
        for key, each in stored.items()
        if each.is_held_out and each.probabilities and snapshot[key].is_scored
    ]
    today = classes.heirs(classes.class_rows(project.database))
    basis = (
        f"The {len(keys):,} labelled objects that run {found.id} held out. Queues chose many "
        "labels, so "
        "these need not be like the rest; accepted predictions are left out."
    )
    names = [today[snapshot[key].class_id].name for key in keys]
    return judged(project, found, keys, names, stored, Sample.simple(len(keys)), basis)


def judged(
    project: Project,
    run: Run,
    keys: list[int],
    labels: list[str],
    stored: Mapping[int, StoredPrediction],
    sample: Sample,
    basis: str,
) -> Judged:
    """Under today's classes: those merged count as one, and newer ones have no probability."""
    today = classes.heirs(classes.class_rows(project.database))
    known = [today[each].name for each in runs.run_class_ids(project.database, [run.id])[run.id]]
    names = list(dict.fromkeys([*known, *labels]))
    packed = b"".join(stored[key].probabilities or b"" for key in keys)
    probabilities = np.frombuffer(packed, "<f4").reshape(-1, len(known)) @ (
        np.array(known)[:, None] == names
    )
    targets = np.array([names.index(label) for label in labels], int)
    return Judged(
        names,
        keys,
        targets,
        probabilities,
        best_redshifts(ProjectObjects(project, keys)),
        replace(sample, groups=region_numbers(project, keys)),
        basis,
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
