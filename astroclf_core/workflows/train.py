"""Training a run on the current labels."""

import platform
import re
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np

from astroclf_core.domain.errors import (
    AstroclfError,
    Cancelled,
    ProjectError,
    SettingError,
    cause_of,
)
from astroclf_core.domain.labels import Source
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.records import ObjectRecord
from astroclf_core.domain.runs import Run, RunPlan, RunStatus
from astroclf_core.evaluation.scores import evaluate_folds, pool_folds
from astroclf_core.evaluation.splits import DEFAULT_SPLIT, check_split, joined_groups, make_folds
from astroclf_core.jobs import Job
from astroclf_core.project import Project
from astroclf_core.recipes.model_file import SavedModel, save_model
from astroclf_core.recipes.protocol import Recipe, Settings, Task
from astroclf_core.recipes.registry import checked_settings, find_recipe
from astroclf_core.review.novelty import Novelty
from astroclf_core.store import classes, columns, labels, predictions, queues, runs
from astroclf_core.workflows.predict import stored_predictions
from astroclf_core.workflows.project_objects import ProjectObjects

_RECORDED_LIBRARIES = (
    *("astroclf", "astropy", "george", "numpy", "pillow"),
    *("pywavelets", "scikit-learn", "scipy", "torch"),
)
_DEVICE = re.compile(r"auto|cpu|mps|cuda(:\d+)?")


def train(
    project: Project,
    recipe: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    where: str = "",
    group: str | None = None,
    split: str | None = None,
    seed: int = 0,
    device: str = "auto",
    job: Job | None = None,
) -> Run:
    """Train on the labelled objects that pass `where`, and score on held-out ones.

    The run becomes current unless another is pinned. `predict` puts it into the catalogue.
    """
    job = job or Job()
    job.begin("Gathering labels")
    kind = project.kind
    if kind is None:
        raise ProjectError(project.folder, "nothing to train on yet; import some files first")
    chosen = find_recipe(recipe, kind)
    checked = checked_settings(chosen, settings or {})
    check_split(split := split or DEFAULT_SPLIT)
    if not 0 <= seed < 2**31:
        raise SettingError(f"the seed must be from 0 to {2**31 - 1}, not {seed}")
    if not _DEVICE.fullmatch(device):
        raise SettingError(f"device '{device}': choose auto, cpu, mps, cuda or cuda:N")
    plan = RunPlan(chosen.name, checked.model_dump(mode="json"), seed, split, where, group)

    began, last_edit = time.monotonic(), labels.last_edit(project.database)
    records = project.records(queues.labelled_keys(project.database, where))
    # In order of id, so that the order of import changes nothing.
    records = sorted((each for each in records if each.label.class_name), key=lambda each: each.id)
    task = _task(project, plan, records, device)
    run_id = runs.begin_run(project.database, plan, last_edit, _versions())
    try:
        counts, fields = _carry_out(project, run_id, plan, chosen, checked, task, records, job)
        seconds = time.monotonic() - began
        runs.finish_run(project.database, run_id, counts, True, seconds=seconds, **fields)
    except BaseException as error:
        was_stopped = isinstance(error, Cancelled | KeyboardInterrupt)
        with suppress(AstroclfError):  # the disk may be what failed
            if was_stopped:
                runs.abandon_run(project.database, run_id, RunStatus.CANCELLED, None)
            else:
                runs.abandon_run(project.database, run_id, RunStatus.FAILED, cause_of(error))
        raise
    return project.run(run_id)


def retrain(project: Project, *, job: Job | None = None) -> Run:
    """Train as the current run was trained, or with the defaults if there is none."""
    if project.current_run_id is None:
        return train(project, job=job)
    return train(project, **vars(project.run().plan), job=job)


def _task(project: Project, plan: RunPlan, records: list[ObjectRecord], device: str) -> Task:
    counts = Counter(record.label.class_name for record in records)
    names = [name for name in project.classes if counts[name]]
    if len(names) < 2:
        among = " among the objects that pass the filter" if plan.where else ""
        found = f"only '{names[0]}' has any" if names else "there are none"
        raise ProjectError(project.folder, f"training needs labels in two classes; {found}{among}")
    index = {name: number for number, name in enumerate(names)}
    targets = np.array([index[record.label.text] for record in records])
    labelled = ProjectObjects(project, [record.key for record in records])
    memberships: list[list[Any]] = [labelled.content_hashes]  # duplicates share a side
    if plan.group:
        column_id, _ = columns.find_column(project.database, plan.group)
        values = columns.column_values(project.database, column_id, labelled.keys)
        memberships.append([values.get(key) for key in labelled.keys])
    folds = make_folds(plan.split, targets, joined_groups(*memberships), plan.seed)
    population = ProjectObjects(project, project.select(Query(where=plan.where)))
    unlabelled = ProjectObjects(project, project.select(Query(Queue.UNLABELLED, where=plan.where)))
    return Task(labelled, targets, names, folds, population, unlabelled, plan.seed, device)


def _carry_out(
    project: Project,
    run_id: int,
    plan: RunPlan,
    recipe: Recipe,
    settings: Settings,
    task: Task,
    records: list[ObjectRecord],
    job: Job,
) -> tuple[dict[int, int], dict[str, Any]]:
    model, tested, tested_by_age = recipe.train(task, settings, job)
    job.begin("Scoring")
    seen = model.predict(task.labelled, job)
    is_used = ~np.isnan(seen.probabilities[:, 0])
    junk_objects = ProjectObjects(project, project.select(Query(Queue.JUNK)))
    junk = model.predict(junk_objects, job)
    junk_embedding = junk.embedding[~np.isnan(junk.probabilities[:, 0])]
    novelty = Novelty.fit(seen.embedding[is_used], junk_embedding, plan.seed)

    is_scored = np.array([record.label.source is not Source.ACCEPTED for record in records])
    scores = evaluate_folds(
        list(task.classes), task.targets, is_scored, task.folds, tested, tested_by_age
    )
    held_out = pool_folds(task.folds, tested, len(records))
    counts = np.bincount(task.targets[is_used], minlength=len(task.classes)).tolist()

    job.begin("Saving")
    hashes = task.labelled.fingerprints
    class_counts = dict(zip(task.classes, counts, strict=True))
    saved = SavedModel(
        recipe.kind,
        plan,
        class_counts,
        frozenset(each.partition("-")[0] for each in hashes),
        _versions(),
        model,
        novelty,
    )
    save_model(project.model_path(run_id), saved)
    ids = list(classes.add_classes(project.database, task.classes).values())
    keys = [record.key for record in records]
    output = seen._replace(probabilities=held_out.probabilities)
    stored = stored_predictions(keys, output, novelty, ids, [True] * len(keys))
    snapshot = [
        runs.RunLabel(
            key, digest, ids[target], scored, None if fold < 0 else fold, each.predicted_id
        )
        for key, digest, target, scored, fold, each in zip(
            keys,
            hashes,
            task.targets,
            is_scored.tolist(),
            held_out.fold.tolist(),
            stored,
            strict=True,
        )
    ]
    runs.put_run_labels(project.database, run_id, snapshot)
    tested_only = (each for each in stored if each.probabilities)
    predictions.put_predictions(project.database, run_id, tested_only)
    return dict(zip(ids, counts, strict=True)), {"scores": scores}


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in _RECORDED_LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return versions
