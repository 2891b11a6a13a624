"""A network's predictions for its own training objects, from copies that did not see them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.evaluation.splits import Fold, make_folds
from astroclf_core.formats.atomic import replacing
from astroclf_core.jobs import Job
from astroclf_core.recipes.protocol import Task
from astroclf_core.recipes.school import Assignment, School


class Repeats(NamedTuple):
    times: int
    folds: int


def out_of_fold(
    school: School, repeats: Repeats, build: Any, schedule: Any, outer: Fold, name: str
) -> Floats:
    """For each of the outer fold's training objects, the median of predictions that held it out."""
    task, rows = school.task, outer.train
    votes = np.full(
        (repeats.times, len(task.targets), len(task.classes)), 1 / len(task.classes), np.float32
    )
    waiting = []
    for repeat, title, fold in _inner_folds(task, repeats, rows, name):
        path = school.checkpoint(title)
        if (stored := _stored_votes(path)) is not None:
            votes[repeat, fold.test] = stored
            school.job.advance(schedule.epochs * len(fold.train))
        else:
            assignment = school.assign(build, schedule, fold._replace(test=rows[:0]), title, repeat)
            waiting.append((repeat, fold, path, assignment))
    work = [(assignment, fold.test, path) for _, fold, path, assignment in waiting]
    for (repeat, fold, path, _), found in zip(waiting, _votes(work, school.job), strict=True):
        votes[repeat, fold.test] = found
        if path:
            with replacing(path.with_suffix(".votes")) as draft:
                safetensors.numpy.save_file({"votes": np.ascontiguousarray(found)}, draft)
            path.unlink(missing_ok=True)
    median: Floats = np.median(votes, axis=0)
    return median


def _inner_folds(
    task: Task, repeats: Repeats, rows: Ints, name: str
) -> Iterator[tuple[int, str, Fold]]:
    if len(np.unique(task.groups[rows])) < 2:
        return
    for repeat in range(repeats.times):
        split = f"{repeats.folds}-fold"
        folds = make_folds(split, task.targets[rows], task.groups[rows], task.seed + repeat)
        for number, inner in enumerate(folds, start=1):
            title = f"{name}, repeat {repeat + 1}, part {number}"
            yield repeat, title, Fold(rows[inner.train], rows[inner.test])


def _votes(work: list[tuple[Assignment, Ints, Path | None]], job: Job) -> Iterator[Floats]:
    if not job.scheduler:
        yield from (_vote(*each, job) for each in work)
        return
    # With no checkpoint: only this program writes to the project.
    remote = job.spread(lambda each: _vote(each[0], each[1], None, job), work)
    for (assignment, _, _), found in zip(work, remote, strict=True):
        job.advance(assignment.schedule.epochs * len(assignment.lesson.rows))
        yield found


def _vote(assignment: Assignment, rows: Ints, checkpoint: Path | None, job: Job) -> Floats:
    network, _ = assignment.carry_out(job, checkpoint)
    return network.probabilities(assignment.lesson.inputs, rows, job.silent())


def _stored_votes(checkpoint: Path | None) -> Floats | None:
    with suppress(OSError, safetensors.SafetensorError):
        if checkpoint:
            return safetensors.numpy.load_file(checkpoint.with_suffix(".votes"))["votes"]
    return None
