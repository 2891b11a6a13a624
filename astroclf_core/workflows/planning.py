"""From what was asked for to a task for a recipe: the labels, the groups and the folds."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.errors import ProjectError, SettingError
from astroclf_core.domain.objects import REGION_COLUMN, Kind
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.records import ObjectRecord
from astroclf_core.domain.runs import RunPlan
from astroclf_core.evaluation.splits import check_split, joined_groups, make_folds
from astroclf_core.formats.aliases import columns_for
from astroclf_core.jobs import Job
from astroclf_core.project import Project
from astroclf_core.recipes.features import Features
from astroclf_core.recipes.protocol import Recipe, Settings, Task
from astroclf_core.recipes.registry import checked_settings, find_recipe, portraits
from astroclf_core.review.likeness import Projection, duplicate_groups
from astroclf_core.store import classes, label_history, queues
from astroclf_core.store.audit_sample import audit_sample
from astroclf_core.workflows.ingest import refresh_changed
from astroclf_core.workflows.project_objects import ProjectObjects
from astroclf_core.workflows.regions import has_regions, shares_a_region
from astroclf_core.workflows.space import COMPONENTS

UNGROUPED = "none"


class Planned(NamedTuple):
    plan: RunPlan
    recipe: Recipe
    settings: Settings
    task: Task
    records: list[ObjectRecord]
    last_edit: int
    portraits: Features
    class_ids: list[int]
    """Fixed now, since classes may be merged or renamed while the run trains."""


def plan_run(
    project: Project,
    recipe: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    where: str = "",
    group: str | None = None,
    split: str | None = None,
    seed: int = 0,
    job: Job | None = None,
) -> Planned:
    kind = project.kind
    if kind is None:
        raise ProjectError(project.folder, "nothing to train on yet; import some files first")
    chosen = find_recipe(recipe, kind)
    checked = checked_settings(chosen, settings or {})
    check_split(split := split or chosen.default_split)
    if not 0 <= seed < 2**31 - 1000:
        raise SettingError(f"the seed must be from 0 to {2**31 - 1001}, not {seed}")
    if not group and has_regions(project):
        group = REGION_COLUMN
    plan = RunPlan(chosen.name, checked.model_dump(mode="json"), seed, split, where, group)
    last_edit = label_history.last_edit(project.database)
    job, keys = job or Job(), queues.labelled_keys(project.database, where)
    refresh_changed(project, keys, job)
    records = project.records(_apart_from_audit(project, kind, keys, job))
    # In order of id, so that the order of import changes nothing.
    records = sorted((each for each in records if each.label.class_name), key=lambda each: each.id)
    ids = _classes(project, plan, records)
    names = list(ids)
    labelled = ProjectObjects(project, [record.key for record in records])
    seen = portraits(labelled, kind, job)
    targets = np.array([names.index(record.label.text) for record in records])
    task = _task(project, plan, labelled, targets, names, _groups(project, plan, labelled, seen))
    return Planned(plan, chosen, checked, task, records, last_edit, seen, list(ids.values()))


def _apart_from_audit(project: Project, kind: Kind, keys: list[int], job: Job) -> list[int]:
    """Without copies or near duplicates of the audit sample, or other frames of its regions."""
    if not keys or not (audited := [each.object for each in audit_sample(project.database)]):
        return keys
    refresh_changed(project, audited, job)
    both = ProjectObjects(project, [*keys, *audited])
    copies = joined_groups(both.content_hashes, _near_duplicates(portraits(both, kind, job)))
    is_near = np.isin(copies[: len(keys)], copies[len(keys) :])
    is_near |= shares_a_region(project, keys, audited)
    return [key for key, near in zip(keys, is_near, strict=True) if not near]


def _classes(project: Project, plan: RunPlan, records: list[ObjectRecord]) -> dict[str, int]:
    counts = Counter(record.label.class_name for record in records)
    active = classes.active_classes(project.database)
    names = {row.name: row.id for row in active if counts[row.name]}
    if len(names) < 2:
        among = " among the objects that pass the filter" if plan.where else ""
        found = f"only '{min(names)}' has any" if names else "there are none"
        raise ProjectError(project.folder, f"training needs labels in two classes; {found}{among}")
    return names


def _near_duplicates(seen: Features) -> list[int | None]:
    if not len(values := seen.values[seen.usable]):
        return [None] * len(seen.values)
    groups = duplicate_groups(Projection.fit(values, COMPONENTS).apply(values))
    found = dict(zip(seen.usable.tolist(), map(int, groups), strict=True))
    return [found.get(row) for row in range(len(seen.values))]


def _groups(project: Project, plan: RunPlan, objects: ProjectObjects, seen: Features) -> Ints:
    """Copies, near duplicates, a region's frames and the plan's own groups each share a number."""
    memberships: list[list[Any]] = [objects.content_hashes, _near_duplicates(seen)]
    if plan.group != UNGROUPED:
        for name in filter(None, {plan.group, REGION_COLUMN if has_regions(project) else None}):
            memberships.append(_values(project, name, objects.keys))
    return joined_groups(*memberships)


def _task(
    project: Project,
    plan: RunPlan,
    labelled: ProjectObjects,
    targets: Ints,
    names: list[str],
    groups: Ints,
) -> Task:
    times = _times(project, labelled.keys)
    checkpoints = "checkpoints/" + hashlib.sha256(repr(plan).encode()).hexdigest()[:16]
    return Task(
        labelled,
        targets,
        names,
        make_folds(plan.split, targets, groups, plan.seed, times),
        ProjectObjects(project, project.select(Query(where=plan.where))),
        ProjectObjects(project, project.select(Query(Queue.UNLABELLED, where=plan.where))),
        groups,
        plan.seed,
        times,
        project.folder / "cache" / checkpoints,
    )


def _values(project: Project, name: str, keys: list[int]) -> list[Any]:
    values = project.column(name, keys)
    return [values.get(key) for key in keys]


def _times(project: Project, keys: list[int]) -> Floats | None:
    """Ranks in the first column that holds a time for every object: a number, or a date as text."""
    for name in columns_for("observed", [each.name for each in project.columns]):
        values = _values(project, name, keys)
        are_dates = all(isinstance(each, str) and each[:4].isdigit() for each in values)
        if are_dates or all(isinstance(each, float) for each in values):
            return np.unique(values, return_inverse=True)[1].astype(float)
    return None
