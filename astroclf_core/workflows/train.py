"""Training a run on the current labels."""

import platform
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.labels import Source
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.runs import WHOLE, Evaluation, Run
from astroclf_core.evaluation.scores import Examiner, pool_folds
from astroclf_core.jobs import Job, duration
from astroclf_core.project import Project
from astroclf_core.recipes.image_network import ImageNetworkRecipe
from astroclf_core.recipes.model_file import SavedModel, save_model
from astroclf_core.recipes.network_settings import NetworkSettings
from astroclf_core.recipes.protocol import Output, Trained
from astroclf_core.review.novelty import Novelty
from astroclf_core.review.second_opinion import judge_labels
from astroclf_core.store import predictions, runs
from astroclf_core.workflows.planning import Planned, plan_run
from astroclf_core.workflows.predict import stored_predictions
from astroclf_core.workflows.project_objects import ProjectObjects

_RECORDED_LIBRARIES = (
    *("astroclf", "astropy", "george", "numpy", "pillow"),
    *("pywavelets", "scikit-learn", "scipy", "timm", "torch"),
)


def train(
    project: Project,
    recipe: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    device: str = "auto",
    scheduler: str | None = None,
    job: Job | None = None,
    **choices: Any,
) -> Run:
    """Train on the labelled objects that pass `where`, and score on held-out ones.

    The `choices` are `where`, `group`, `split` and `seed`. The run becomes current unless another
    is pinned. `predict` puts it into the catalogue.
    """
    job, began = job or Job(), time.monotonic()
    job.place(device, scheduler)
    job.begin("Gathering labels")
    planned = plan_run(project, recipe, settings, job=job, **choices)
    if job.is_heard and (seconds := _estimate(planned, job)):
        job.notice(f"Training should take about {duration(seconds)} on this computer.")
    with runs.running(project.database, planned.plan, planned.last_edit, _versions()) as run_id:
        counts, fields = _carry_out(project, run_id, planned, job)
        seconds = time.monotonic() - began
        runs.finish_run(project.database, run_id, counts, True, seconds=seconds, **fields)
    if planned.task.scratch:
        shutil.rmtree(planned.task.scratch, ignore_errors=True)
    return project.run(run_id)


def retrain(project: Project, *, job: Job | None = None) -> Run:
    """Train as the current run was trained, or with the defaults if there is none."""
    if project.current_run_id is None:
        return train(project, job=job)
    return train(project, **vars(project.run().plan), job=job)


def sweep(
    project: Project,
    name: str,
    values: Iterable[Any],
    recipe: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    device: str = "auto",
    scheduler: str | None = None,
    job: Job | None = None,
    **choices: Any,
) -> list[Run]:
    """A run for each value of one setting, all on the same split."""
    job, variants = job or Job(), [{**(settings or {}), name: value} for value in values]
    for variant in variants:  # a mistake in the last value must not wait for hours of training
        plan_run(project, recipe, variant, job=job, **choices)
    done = []
    for variant in variants:
        with job.headed(f"{name}={variant[name]}: "):
            done.append(
                train(
                    project, recipe, variant, device=device, scheduler=scheduler, job=job, **choices
                )
            )
    return done


def estimate_training(
    project: Project,
    recipe: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    device: str = "auto",
    job: Job | None = None,
    **choices: Any,
) -> float | None:
    """Seconds that `train` would take here. None for a recipe that has no image network."""
    job = job or Job()
    job.place(device)
    return _estimate(plan_run(project, recipe, settings, job=job, **choices), job)


def _estimate(planned: Planned, job: Job) -> float | None:
    recipe, settings = planned.recipe, planned.settings
    if not isinstance(recipe, ImageNetworkRecipe) or not isinstance(settings, NetworkSettings):
        return None
    job.begin("Timing a few steps")
    return recipe.estimate(planned.task, settings, job)


def _carry_out(
    project: Project, run_id: int, planned: Planned, job: Job
) -> tuple[dict[int, int], dict[str, Any]]:
    task, keys = planned.task, [record.key for record in planned.records]
    trained = planned.recipe.train(task, planned.settings, job)
    job.begin("Scoring")
    seen = trained.model.predict(task.labelled, job)
    is_used = ~np.isnan(seen.probabilities[:, 0])
    flagged = project.records(project.select(Query(Queue.JUNK)))
    junk = trained.model.predict(
        ProjectObjects(project, [each.key for each in flagged if not each.is_audit]), job
    )
    junk_embedding = junk.embedding[~np.isnan(junk.probabilities[:, 0])]
    novelty = Novelty.fit(seen.embedding[is_used], junk_embedding, task.seed)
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
        _versions(),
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
    fields = {"parameters": course.parameters, "notes": course.notes}
    return dict(zip(ids, counts, strict=True)), {
        "scores": _evaluation(examiner, trained, seen),
        **fields,
    }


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


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in _RECORDED_LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return versions
