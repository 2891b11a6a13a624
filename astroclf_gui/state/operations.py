"""The engine's workflows as jobs of a workspace, and what to say when each is done."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import astroclf_core as engine
from astroclf_core.domain.errors import NotALightCurve, UnclearColumns
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.runs import Run, RunPlan, swept
from astroclf_core.jobs import Job
from astroclf_gui.state.workspace import Workspace

if TYPE_CHECKING:  # workflows load on first use, in the worker thread
    from astroclf_core.workflows.admission import ImportReport
    from astroclf_core.workflows.join import JoinReport
    from astroclf_core.workflows.merge import MergeReport
    from astroclf_core.workflows.predict import PredictionReport

_MOST_DETAILS = 2000


def import_files(workspace: Workspace, paths: Sequence[Path], **options: Any) -> None:
    def done(report: "ImportReport") -> None:
        _imported(workspace, report)
        # A catalogue among images is no light curve either, and needs no question.
        asked = UnclearColumns if report.read else (UnclearColumns, NotALightCurve)
        if unclear := [each for each in report.skipped if isinstance(each, asked)]:
            workspace.columns_wanted.emit(unclear, options.get("labels_from"))

    workspace.jobs.start(
        "Importing",
        lambda job: engine.import_files(workspace.project, paths, **options, job=job),
        done,
    )


def import_cutouts(
    workspace: Workspace, image: Path, table: Path, size: str, with_labels: bool
) -> None:
    workspace.jobs.start(
        "Cutting out",
        lambda job: engine.import_cutouts(
            workspace.project, image, table, size, with_labels=with_labels, job=job
        ),
        partial(_imported, workspace),
    )


def _imported(workspace: Workspace, report: "ImportReport") -> None:
    tell(workspace, f"Import: {report.describe()}", report.details())
    workspace.refresh()


def perform(workspace: Workspace, title: str, work: Callable[[Job], str]) -> None:
    """A job whose outcome is a sentence."""
    workspace.jobs.start(title, work, lambda outcome: workspace.reported.emit(outcome, ""))


def merge(workspace: Workspace, other: Path) -> None:
    def done(report: "MergeReport") -> None:
        workspace.editor.take_edit(report.edit, f"the merge of {other.name}")
        pairs = [
            f"Yours {ours}, theirs {theirs}: {n:,}"
            for (ours, theirs), n in sorted(report.pairs.items())
        ]
        workspace.reported.emit(report.describe(), "\n".join(pairs))
        if report.conflicts:
            workspace.show(Query(Queue.CONFLICTS))

    workspace.jobs.start("Merging", lambda _: engine.merge_labels(workspace.project, other), done)


def join_table(workspace: Workspace, path: Path, **options: Any) -> None:
    def done(report: "JoinReport") -> None:
        lists = {
            "Ambiguous": report.ambiguous,
            "Repeated": report.repeated,
            "Unmatched": report.unmatched,
        }
        details = [f"{kind}, {entry}" for kind, entries in lists.items() for entry in entries]
        tell(workspace, f"{path.name}: {report.describe()}", details)
        workspace.refresh()

    workspace.jobs.start(
        "Joining the table",
        lambda job: engine.join_table(workspace.project, path, **options, job=job),
        done,
    )


def train(workspace: Workspace, plan: RunPlan, device: str = "auto", sweep: str = "") -> None:
    def training(job: Job) -> Run:
        options = {**vars(plan), "device": device, "job": job}
        if sweep:
            return engine.sweep(workspace.project, *swept(sweep), **options)[-1]
        return engine.train(workspace.project, **options)

    _train_and_predict(workspace, training)


def retrain(workspace: Workspace) -> None:
    _train_and_predict(workspace, lambda job: engine.retrain(workspace.project, job=job))


def _train_and_predict(workspace: Workspace, training: Callable[[Job], Run]) -> None:
    project = workspace.project

    def work(job: Job) -> "tuple[Run, PredictionReport | None]":
        run = training(job)
        if project.current_run_id != run.id:
            return run, None
        return run, engine.predict(
            project, run.id, where=run.plan.where, device=job.device, job=job
        )

    def done(result: "tuple[Run, PredictionReport | None]") -> None:
        run, report = result
        if report is None:
            workspace.reported.emit(f"{run.describe()} The pinned run stays in use.", "")
        elif report.problems or run.notes:
            workspace.reported.emit(f"{run.describe()} {report.describe()}", "")
        else:
            workspace.remarked.emit(run.describe())

    workspace.jobs.start("Training", work, done)


def predict(workspace: Workspace, model: int | Path | None = None, where: str = "") -> None:
    def done(report: "PredictionReport") -> None:
        tell(workspace, report.describe(), [f"{n:,}: {why}" for why, n in report.problems.items()])

    workspace.jobs.start(
        "Predicting",
        lambda job: engine.predict(workspace.project, model, where=where, job=job),
        done,
    )


def tell(workspace: Workspace, message: str, details: list[str]) -> None:
    if len(details) > _MOST_DETAILS:
        details = [*details[:_MOST_DETAILS], f"and {len(details) - _MOST_DETAILS:,} more"]
    if details:
        workspace.reported.emit(message, "\n".join(details))
    else:
        workspace.remarked.emit(message)
