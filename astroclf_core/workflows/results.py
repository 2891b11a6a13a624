"""What a run leaves behind: its model file, held-out predictions, doubts and scores."""

import platform
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.labels import Source
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.runs import WHOLE, Evaluation
from astroclf_core.evaluation.scores import Examiner, pool_folds
from astroclf_core.jobs import Job
from astroclf_core.project import Project
from astroclf_core.recipes.model_file import SavedModel, save_model
from astroclf_core.recipes.protocol import Output, Trained
from astroclf_core.review.novelty import Novelty
from astroclf_core.review.second_opinion import judge_labels
from astroclf_core.store import predictions, runs
from astroclf_core.workflows.planning import Planned
from astroclf_core.workflows.predict import stored_predictions
from astroclf_core.workflows.project_objects import ProjectObjects

_RECORDED_LIBRARIES = (
    *("astroclf", "astropy", "george", "numpy", "pillow"),
    *("pywavelets", "scikit-learn", "scipy", "timm", "torch"),
)


def store_results(
    project: Project, run_id: int, planned: Planned, trained: Trained, job: Job
) -> tuple[dict[int, int], dict[str, Any]]:
    """Returns what `finish_run` records: each class's training objects, and the run's fields."""
    task, keys = planned.task, [record.key for record in planned.records]
    job.begin("Scoring")
    seen = trained.model.predict(task.labelled, job)
    is_used = ~np.isnan(seen.probabilities[:, 0])
    novelty = Novelty.fit(seen.embedding[is_used], _junk(project, trained, job), task.seed)
    is_scored = [record.label.source is not Source.ACCEPTED for record in planned.records]
    examiner = Examiner(list(task.classes), task.targets, np.array(is_scored), task.folds)

    job.begin("Saving")
    counts = np.bincount(task.targets[is_used], minlength=len(task.classes)).tolist()
    hashes = task.labelled.fingerprints
    saved = SavedModel(
        planned.recipe.kind,
        planned.plan,
        dict(zip(task.classes, counts, strict=True)),
        frozenset(each.partition("-")[0] for each in hashes),
        library_versions(),
        trained.model,
        novelty,
    )
    save_model(project.model_path(run_id), saved)

    held_out = pool_folds(task.folds, trained.tested, len(keys))
    is_held_out = held_out.fold >= 0
    best = np.where(is_held_out[:, None], held_out.probabilities, seen.probabilities)
    ids = planned.class_ids
    stored = stored_predictions(
        keys, seen._replace(probabilities=best), novelty, ids, is_held_out.tolist()
    )
    snapshot = [
        runs.RunLabel(
            each.object, digest, ids[target], scored, None if fold < 0 else fold, each.predicted_id
        )
        for each, digest, target, scored, fold in zip(
            stored, hashes, task.targets, is_scored, held_out.fold.tolist(), strict=True
        )
    ]
    runs.put_run_labels(project.database, run_id, snapshot)
    predictions.put_predictions(project.database, run_id, (e for e in stored if e.probabilities))
    job.begin("Judging the labels")
    predictions.put_doubts(project.database, run_id, _doubts(planned, held_out.probabilities, ids))
    everyone = {WHOLE: trained.tested, **trained.tested_by_member}
    curves = {name: examiner.curves(tested) for name, tested in everyone.items()}
    course = trained.course
    runs.put_run_details(project.database, run_id, {"history": course.history, "curves": curves})
    scores = _evaluation(examiner, trained, seen)
    fields = {"scores": scores, "parameters": course.parameters, "notes": course.notes}
    return dict(zip(ids, counts, strict=True)), fields


def _junk(project: Project, trained: Trained, job: Job) -> Floats:
    """The embeddings of what reviewers have flagged as junk."""
    flagged = project.records(project.select(Query(Queue.JUNK)))
    keys = [each.key for each in flagged if not each.is_audit]
    junk = trained.model.predict(ProjectObjects(project, keys), job)
    return junk.embedding[~np.isnan(junk.probabilities[:, 0])]


def _doubts(
    planned: Planned, held_out: Floats, ids: list[int]
) -> Iterator[tuple[int, int, float, int, int, bytes]]:
    task, rows = planned.task, planned.portraits.usable
    if len(np.unique(task.targets[rows])) < 2:
        return
    keys, targets = np.array([planned.records[row].key for row in rows], "<i8"), task.targets[rows]
    verdicts = judge_labels(
        planned.portraits.values[rows], targets, task.groups[rows], held_out[rows], task.seed
    )
    counts = np.bincount(targets)
    for key, target, belief, second, near in zip(keys.tolist(), targets, *verdicts, strict=True):
        if counts[target] > 1:  # no model that held out the only one of a class knows that class
            rival = ids[belief.argmax()]
            yield (
                key,
                ids[target],
                float(1 - belief[target]),
                rival,
                ids[second],
                keys[near[near >= 0]].tobytes(),
            )


def _evaluation(examiner: Examiner, trained: Trained, seen: Output) -> Evaluation:
    rows = examiner.folds[0].train
    in_training = {WHOLE: seen.probabilities, **seen.members} if trained.course.history else {}
    return {
        **examiner.pooled(trained.tested),
        "folds": examiner.by_fold(trained.tested),
        "by_age": {str(age): examiner.pooled(each) for age, each in trained.tested_by_age.items()},
        "members": {name: examiner.pooled(each) for name, each in trained.tested_by_member.items()},
        "training": {
            name: examiner.of_rows(rows, each[rows]) for name, each in in_training.items()
        },
        "ends": list(trained.course.ends),
    }


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in _RECORDED_LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return versions
