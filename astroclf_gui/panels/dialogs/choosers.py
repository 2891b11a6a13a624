"""Commands that need only a file or a folder chosen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

import astroclf_core as engine
from astroclf_core.jobs import Job
from astroclf_gui.panels.dialogs.base import last_folder, picked
from astroclf_gui.panels.dialogs.join_table import JoinTableDialog
from astroclf_gui.state import operations
from astroclf_gui.state.workspace import Workspace

_TABLES = "Tables (*.csv *.tsv *.txt *.dat *.ecsv *.fits *.fit *.vot *.xml *.gz);;All files (*)"
_THEIR_LABELS = "A project or its catalogue (project.sqlite *.csv *.ecsv *.fits *.vot)"


def choose_folder(parent: QWidget, title: str, use: Callable[[Path], object]) -> None:
    if path := picked(QFileDialog.getExistingDirectory(parent, title, last_folder())):
        use(path)


def file_commands(parent: QWidget, workspace: Workspace) -> dict[str, Callable[[], object]]:
    project = workspace.project

    def existing(title: str, kinds: str, use: Callable[[Path], object]) -> None:
        if path := picked(QFileDialog.getOpenFileName(parent, title, last_folder(), kinds)[0]):
            use(path)

    def new(title: str, suffix: str, use: Callable[[Path], object]) -> None:
        suggestion = str(project.folder.parent / f"{project.folder.name}{suffix}")
        if path := picked(QFileDialog.getSaveFileName(parent, title, suggestion, f"*{suffix}")[0]):
            use(path if path.suffix else path.with_suffix(suffix))

    def as_job(title: str, work: Callable[[Path, Job], str]) -> Callable[[Path], None]:
        return lambda path: operations.perform(workspace, title, partial(work, path))

    def merge(path: Path) -> None:
        operations.merge(workspace, path.parent if path.suffix == ".sqlite" else path)

    report = as_job(
        "Writing the report",
        lambda path, job: f"Wrote {engine.write_report(project, path, job=job)}.",
    )
    model = as_job("Exporting", lambda path, _: f"Wrote {engine.export_model(project, path)}.")
    relink = as_job("Looking", lambda path, job: engine.relink(project, path, job=job).describe())
    pack = as_job(
        "Packing",
        lambda path, job: engine.pack(
            project, path / f"{project.folder.name}-packed", job=job
        ).describe(),
    )
    return {
        "join": partial(
            existing,
            "Join a table",
            _TABLES,
            lambda path: JoinTableDialog(parent, workspace, path).open(),
        ),
        "merge": partial(existing, "Merge labels from", _THEIR_LABELS, merge),
        "predict_file": partial(
            existing, "Model", "Models (*.astroclf)", partial(operations.predict, workspace)
        ),
        "report": partial(new, "Write a report", ".html", report),
        "export_model": partial(new, "Export the model", ".astroclf", model),
        "relink": partial(choose_folder, parent, "Where are the files now?", relink),
        "pack": partial(choose_folder, parent, "Pack into", pack),
    }
