"""The audit sample: a frozen random draw, labelled blind and never trained on."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools
from astroclf_core.domain.errors import ProjectError, SettingError
from astroclf_core.domain.labels import Source
from astroclf_core.evaluation.estimates import Estimate, Sample, allocation
from astroclf_core.jobs import Job
from astroclf_core.project import Project
from astroclf_core.store import predictions, runs
from astroclf_core.store.audit_sample import Drawn, audit_sample, freeze_audit_sample
from astroclf_core.workflows.diagnose import Judged, held_out_predictions, judged
from astroclf_core.workflows.explore import explore
from astroclf_core.workflows.predict import store_predictions
from astroclf_core.workflows.regions import has_regions, region_numbers, shares_a_region

USUAL_SIZE = 200


def draw_audit_sample(
    project: Project, size: int = USUAL_SIZE, seed: int | None = None
) -> list[int]:
    """From every object, stratified by predicted class. It can be drawn only once."""
    points = explore(project)
    if not 10 <= size <= len(points.keys) // 2:
        raise SettingError(
            f"an audit sample needs from 10 objects to half of the {len(points.keys):,}, not {size}"
        )
    rng = np.random.default_rng(seed)
    _, strata, sizes = np.unique(
        points.colourings["prediction"].place, return_inverse=True, return_counts=True
    )
    is_open = _in_some_regions(project, points.keys.tolist(), size, rng)
    counts = allocation(np.bincount(strata[is_open], minlength=len(sizes)), size)
    drawn = [
        (int(key), stratum, int(sizes[stratum]))
        for stratum, count in enumerate(counts)
        for key in rng.choice(points.keys[is_open & (strata == stratum)], count, replace=False)
    ]
    shuffled = [drawn[row] for row in rng.permutation(len(drawn))]
    freeze_audit_sample(
        project.database,
        [Drawn(key, place, *rest) for place, (key, *rest) in enumerate(shuffled)],
    )
    return [key for key, _, _ in shuffled]


def _in_some_regions(
    project: Project, keys: list[int], size: int, rng: np.random.Generator
) -> Bools:
    """No run trains on a region that the sample touches, so it must leave most of them alone."""
    if not has_regions(project):
        return np.ones(len(keys), bool)
    regions = region_numbers(project, keys)
    order = rng.permutation(regions.max() + 1)
    enough = np.searchsorted(np.bincount(regions)[order].cumsum(), size) + 1
    return np.isin(regions, order[: max(enough, min(size, len(order) // 5))])


def audit_predictions(
    project: Project, run: int | None = None, *, job: Job | None = None
) -> Judged:
    """A run's predictions for the audit objects that have been given a class."""
    found = project.run(run)
    drawn = {each.object: each for each in audit_sample(project.database)}
    if not drawn:
        raise ProjectError(project.folder, "no audit sample has been drawn")
    labels = {
        each.key: each.label
        for each in project.records(list(drawn))
        if each.label.source is Source.AUDIT
    }
    keys = [key for key, label in labels.items() if label.class_name]
    stored = predictions.predictions_of(project.database, found.id, keys)
    store_predictions(project, found, [key for key in keys if key not in stored], job or Job())
    stored = predictions.predictions_of(project.database, found.id, keys)
    trained = runs.labels_of_run(project.database, found.id)
    later = [key for key in keys if key not in trained]
    seen = sum(bool(each.probabilities) and not each.is_held_out for each in stored.values())
    if seen := seen or int(shares_a_region(project, later, list(trained)).sum()):
        raise ProjectError(
            project.folder,
            f"run {found.id} trained on {seen} of the audit sample, or on their like; train again",
        )
    used = [key for key in keys if stored[key].probabilities]
    strata = np.array([drawn[key].stratum for key in used], int)
    answered = np.bincount(
        [drawn[key].stratum for key in labels], minlength=strata.max(initial=0) + 1
    )
    # Objects that turn out to have no class stand for their like, which leave the population.
    sizes = (
        np.array([drawn[key].stratum_size for key in used])
        * np.bincount(strata)[strata]
        / answered[strata]
    )
    populations = {each.stratum: each.stratum_size for each in drawn.values()}
    covered = sum(
        size
        for stratum, size in populations.items()
        if stratum < len(answered) and answered[stratum]
    )
    basis = (
        f"{len(used):,} of the audit sample's {len(drawn):,} objects, labelled blind and "
        "reweighted to stand for "
        f"{covered:,} of the {sum(populations.values()):,} that the project held at the draw."
    )
    if waiting := len(drawn) - len(labels):
        basis += f" {waiting:,} are still to be labelled."
    if unused := len(labels) - len(used):
        basis += f" {unused:,} are unsure, junk or have no prediction."
    names = [labels[key].text for key in used]
    return judged(project, found, used, names, stored, Sample(strata, sizes), basis)


class Comparison(NamedTuple):
    runs: tuple[int, int]
    basis: str
    accuracy: tuple[Estimate | None, Estimate | None]
    macro_f1: tuple[Estimate | None, Estimate | None]
    gain: Estimate
    """In accuracy, of the second run over the first."""
    fixed: int
    broken: int

    def describe(self) -> str:
        from scipy.stats import binom

        # The interval is too narrow where few objects change, so the sign test must agree.
        is_clear = binom.cdf(min(self.fixed, self.broken), self.fixed + self.broken, 0.5) < 0.025
        verdict = "no different, within the noise"
        if is_clear and not self.gain.low <= 0 <= self.gain.high:
            verdict = "better" if self.gain.value > 0 else "worse"
        return (
            f"Against run {self.runs[0]}, run {self.runs[1]} is {verdict}. "
            f"Accuracy changes by {self.gain}. "
            f"It puts {self.fixed:,} objects right and {self.broken:,} wrong."
        )


def compare_runs(
    project: Project, first: int, second: int, *, job: Job | None = None
) -> Comparison:
    """On the audit sample if it can judge both, or else on what both held out under one label."""
    is_audit = False
    with suppress(ProjectError):
        a, b = (audit_predictions(project, run, job=job) for run in (first, second))
        is_audit = bool(a.keys)
    if not is_audit:
        a, b = (held_out_predictions(project, run) for run in (first, second))
    _, own, theirs = np.intersect1d(a.keys, b.keys, return_indices=True)
    is_same = a.labels[own] == b.labels[theirs]
    a, b = a.take(own[is_same]), b.take(theirs[is_same])
    if not a.keys:
        raise ProjectError(
            project.folder, f"runs {first} and {second} held out no object in common"
        )
    basis = (
        a.basis
        if is_audit
        else (
            f"The {len(a.keys):,} objects that both runs held out. {np.sum(~is_same):,} whose "
            "labels changed between "
            "them are left out, since a correction favours the model that prompted it."
        )
    )
    change = 1.0 * b.is_right - a.is_right
    accuracy, macro_f1 = ((score(a), score(b)) for score in (Judged.accuracy, Judged.macro_f1))
    return Comparison(
        (first, second),
        basis,
        accuracy,
        macro_f1,
        a.sample.mean(change),
        int(np.sum(change > 0)),
        int(np.sum(change < 0)),
    )
