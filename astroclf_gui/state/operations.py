"""The engine's workflows as jobs of a workspace, and what to say when each is done."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import astroclf_core as engine
from astroclf_core.domain.runs import Run, RunPlan, swept
from astroclf_core.jobs import Job
from astroclf_gui.state.workspace import Workspace

if TYPE_CHECKING:  # workflows load on first use, in the worker thread
    from astroclf_core.workflows.admission import ImportReport
    from astroclf_core.workflows.join import JoinReport
    from astroclf_core.workflows.predict import PredictionReport

_MOST_DETAILS = 2000


def import_files(workspace: Workspace, paths: Sequence[Path], **options: Any) -> None:
    def done(report: "ImportReport") -> None:
        _tell(workspace, f"Import: {report.describe()}", report.details())
        workspace.refresh()

    workspace.jobs.start(
        "Importing",
        lambda job: engine.import_files(workspace.project, paths, **options, job=job),
        done,
    )


def join_table(workspace: Workspace, path: Path, **options: Any) -> None:
    def done(report: "JoinReport") -> None:
        lists = {
            "Ambiguous": report.ambiguous,
            "Repeated": report.repeated,
            "Unmatched": report.unmatched,
        }
        details = [f"{kind}, {entry}" for kind, entries in lists.items() for entry in entries]
        _tell(workspace, f"{path.name}: {report.describe()}", details)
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
        _tell(workspace, report.describe(), [f"{n:,}: {why}" for why, n in report.problems.items()])

    workspace.jobs.start(
        "Predicting",
        lambda job: engine.predict(workspace.project, model, where=where, job=job),
        done,
    )


def export(workspace: Workspace, path: Path) -> None:
    workspace.jobs.start(
        "Exporting",
        lambda job: engine.export(workspace.project, path, job=job),
        lambda report: workspace.reported.emit(report.describe(), ""),
    )


def _tell(workspace: Workspace, message: str, details: list[str]) -> None:
    if len(details) > _MOST_DETAILS:
        details = [*details[:_MOST_DETAILS], f"and {len(details) - _MOST_DETAILS:,} more"]
    if details:
        workspace.reported.emit(message, "\n".join(details))
    else:
        workspace.remarked.emit(message)
