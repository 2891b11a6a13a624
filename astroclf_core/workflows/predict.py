"""Applying a model, and filling the catalogue with its predictions."""

import math
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from astroclf_core.domain.errors import FileError, SettingError
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.runs import Run
from astroclf_core.formats.atomic import replacing
from astroclf_core.formats.readers import file_hash
from astroclf_core.jobs import Job, batches
from astroclf_core.project import Project
from astroclf_core.recipes.model_file import load_model
from astroclf_core.recipes.protocol import Output
from astroclf_core.review.novelty import Novelty
from astroclf_core.store import classes, label_history, predictions, runs
from astroclf_core.store.predictions import StoredPrediction
from astroclf_core.workflows.ingest import refresh_changed
from astroclf_core.workflows.project_objects import ProjectObjects

_OBJECTS_AT_ONCE = 25_000


@dataclass
class PredictionReport:
    run: int
    predicted: int = 0
    problems: Counter[str] = field(default_factory=Counter)
    """How many objects have no prediction, by cause."""

    def describe(self) -> str:
        lines = [f"Run {self.run} predicted {self.predicted:,} objects."]
        lines += [f"{count:,} without: {cause}." for cause, count in self.problems.most_common(5)]
        return " ".join(lines)


def predict(
    project: Project,
    model: int | Path | str | None = None,
    *,
    where: str = "",
    keys: Sequence[int] | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    job: Job | None = None,
) -> PredictionReport:
    """Predict the objects that pass `where`; the others keep the predictions that they have.

    `model` is a run's number or a model file, and by default the current run. Objects that the
    run trained on get the probabilities from the fold that held them out. No label changes.
    """
    job = job or Job()
    job.place(device, scheduler)
    job.begin("Predicting")
    run = _adopt(project, Path(model)) if isinstance(model, Path | str) else project.run(model)
    query = (
        Query(where=where) if keys is None else Query(Queue.CHOSEN, where=where, keys=tuple(keys))
    )
    chosen = project.select(query)
    if where and not chosen and keys is None:
        raise SettingError(f"filter '{where}': no object passes it")
    problems = store_predictions(project, run, chosen, job)
    job.check()
    predictions.apply_run(project.database, run.id, chosen)
    return PredictionReport(run.id, len(chosen) - problems.total(), problems)


def store_predictions(project: Project, run: Run, keys: Sequence[int], job: Job) -> Counter[str]:
    """Under the run, without putting them into the catalogue. Returns the problems by cause."""
    problems: Counter[str] = Counter()
    ids = runs.run_class_ids(project.database, [run.id])[run.id]
    load = cache(lambda: load_model(project.model_path(run.id)))
    parts = math.ceil(len(keys) / _OBJECTS_AT_ONCE)
    for part, batch in enumerate(batches(keys, _OBJECTS_AT_ONCE), start=1):
        refresh_changed(project, batch, job)
        snapshot = runs.labels_of_run(project.database, run.id, batch)
        trained = ProjectObjects(project, list(snapshot))
        done = {
            key
            for key, digest in zip(trained.keys, trained.fingerprints, strict=True)
            if snapshot[key].predicted_id and snapshot[key].content_hash == digest
        }
        if not (objects := ProjectObjects(project, [key for key in batch if key not in done])):
            continue
        with job.headed(f"Part {part} of {parts}: " if parts > 1 else ""):
            output = load().model.predict(objects, job)
            job.begin("Storing predictions")
        is_held_out = [
            key not in snapshot and digest not in load().trained_on
            for key, digest in zip(objects.keys, objects.content_hashes, strict=True)
        ]
        stored = stored_predictions(objects.keys, output, load().novelty, ids, is_held_out)
        predictions.put_predictions(project.database, run.id, stored)
        problems.update(output.problems.values())
    return problems


def stored_predictions(
    keys: Sequence[int],
    output: Output,
    novelty: Novelty,
    class_ids: Sequence[int],
    is_held_out: Sequence[bool],
) -> list[StoredPrediction]:
    probabilities = output.probabilities.astype("<f4")
    second, first = np.sort(probabilities, axis=1)[:, -2:].T.tolist()
    best = probabilities.argmax(axis=1).tolist()
    outlier = novelty.score(np.nan_to_num(output.embedding)).tolist()
    return [
        StoredPrediction(key, output.problems.get(row))
        if math.isnan(first[row])
        else StoredPrediction(
            key,
            None,
            class_ids[best[row]],
            first[row],
            first[row] - second[row],
            outlier[row],
            None if output.reduced_chi2 is None else float(output.reduced_chi2[row]),
            is_held_out[row],
            probabilities[row].tobytes(),
        )
        for row, key in enumerate(keys)
    ]


def _adopt(project: Project, path: Path) -> Run:
    """The run for a model file. A file from elsewhere is copied in, once, as a run of its own."""
    digest = file_hash(path)
    for run in project.runs():
        own = project.model_path(run.id)
        if own.exists() and own.stat().st_size == path.stat().st_size and file_hash(own) == digest:
            return project.run(run.id)
    saved = load_model(path)
    if saved.kind is not project.kind:
        raise FileError(path, f"this model is for {saved.kind.plural}, and the project has none")
    ids = classes.add_classes(project.database, saved.class_counts)
    counts = {ids[name]: count for name, count in saved.class_counts.items()}
    if len(counts) < len(ids):
        raise FileError(path, "this project has merged some of the model's classes")
    with runs.running(
        project.database, saved.plan, label_history.last_edit(project.database), saved.versions
    ) as run_id:
        with replacing(project.model_path(run_id)) as draft:
            shutil.copyfile(path, draft)
        is_first = project.current_run_id is None
        runs.finish_run(project.database, run_id, counts, is_first, imported_from=path.name)
    return project.run(run_id)
