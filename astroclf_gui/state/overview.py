"""The counts and runs that the window shows, read in one go off the GUI thread."""

from dataclasses import dataclass
from typing import Self

from astroclf_core.domain.objects import Kind
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.records import Summary
from astroclf_core.domain.runs import Run
from astroclf_core.project import Project

MODEL_QUEUES = (
    Queue.LIKELY_WRONG,
    Queue.LEAST_CERTAIN,
    Queue.OUTLIERS,
    Queue.CHANGED,
    Queue.POOR_FITS,
)


def count_model_queues(project: Project) -> dict[Queue, int]:
    """Each takes a pass over every object."""
    wanted = (
        each
        for each in MODEL_QUEUES
        if each is not Queue.POOR_FITS or project.kind is Kind.LIGHTCURVE
    )
    return (
        {queue: project.count(Query(queue)) for queue in wanted} if project.current_run_id else {}
    )


@dataclass(frozen=True)
class Overview:
    summary: Summary
    class_keys: dict[str, str]
    queue_sizes: dict[Queue, int]
    runs: dict[int, Run]
    current_run: Run | None
    is_pinned: bool
    corrections: int
    """Labels changed since the current run was trained."""
    has_predictions: bool

    @classmethod
    def of(cls, project: Project) -> Self:
        summary, current_id = project.summary(), project.current_run_id
        runs = {run.id: run for run in project.runs()}
        current = runs.get(current_id or 0)
        sizes = {
            Queue.ALL: summary.objects,
            Queue.UNLABELLED: summary.unlabelled,
            Queue.UNSURE: summary.unsure,
            Queue.JUNK: summary.junk,
            **{
                queue: project.count(Query(queue))
                for queue in (Queue.AUDIT, Queue.CONFLICTS, Queue.NEW)
            },
        }
        corrections = project.changes_since(current) if current else 0
        return cls(
            summary,
            project.class_keys,
            sizes,
            runs,
            current,
            project.pinned_run_id is not None,
            corrections,
            project.has_predictions,
        )

    @property
    def classes(self) -> list[str]:
        return list(self.class_keys)
