"""The counts and runs that the window shows, read in one go off the GUI thread."""

from dataclasses import dataclass
from typing import Self

from astroclf_core.domain.objects import Kind
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.records import Summary
from astroclf_core.domain.runs import Run
from astroclf_core.project import Project
from astroclf_gui.state.wording import QUEUE_TITLES

MODEL_QUEUES = (Queue.LIKELY_WRONG, Queue.LEAST_CERTAIN, Queue.POOR_FITS)


def queues_of(kind: Kind | None) -> list[Queue]:
    return [each for each in QUEUE_TITLES if each is not Queue.POOR_FITS or kind is Kind.LIGHTCURVE]


@dataclass(frozen=True)
class Overview:
    summary: Summary
    queue_sizes: dict[Queue, int]
    runs: dict[int, Run]
    current_run: Run | None
    is_pinned: bool
    corrections: int
    """Labels changed since the current run was trained."""

    @classmethod
    def of(cls, project: Project, *, count_queues: bool = True) -> Self:
        summary, current_id = project.summary(), project.current_run_id
        runs = {run.id: run for run in project.runs()}
        current = runs.get(current_id or 0)
        sizes = {
            Queue.ALL: summary.objects,
            Queue.UNLABELLED: summary.unlabelled,
            Queue.UNSURE: summary.unsure,
            Queue.JUNK: summary.junk,
        }
        if count_queues and current:
            counted = [queue for queue in MODEL_QUEUES if queue in queues_of(summary.kind)]
            sizes |= {queue: len(project.select(Query(queue))) for queue in counted}
        corrections = project.changes_since(current) if current else 0
        return cls(summary, sizes, runs, current, project.pinned_run_id is not None, corrections)

    @property
    def classes(self) -> list[str]:
        return list(self.summary.classes)
