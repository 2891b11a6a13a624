"""Training a run on the current labels."""

import shutil
import time
from collections.abc import Iterable, Mapping
from typing import Any

from astroclf_core.domain.runs import Run
from astroclf_core.jobs import Job, duration
from astroclf_core.project import Project
from astroclf_core.recipes.image_network import ImageNetworkRecipe
from astroclf_core.recipes.network_settings import NetworkSettings
from astroclf_core.store import runs
from astroclf_core.workflows.planning import Planned, plan_run
from astroclf_core.workflows.results import library_versions, store_results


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
    with runs.running(
        project.database, planned.plan, planned.last_edit, library_versions()
    ) as run_id:
        trained = planned.recipe.train(planned.task, planned.settings, job)
        counts, fields = store_results(project, run_id, planned, trained, job)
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
