"""The main window: the start page or one project, with the menus and the status bar."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

import astroclf_core as engine
from astroclf_core.domain.errors import AstroclfError
from astroclf_core.project import Project
from astroclf_gui.actions import COMMANDS, Needs, build_actions, give_class_keys, key_reference
from astroclf_gui.bridge.failure import Failure
from astroclf_gui.bridge.job_runner import JobRunner
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.panels.dialogs.choosers import choose_folder
from astroclf_gui.panels.dialogs.keys import KeysDialog
from astroclf_gui.panels.dialogs.new_project import NewProjectDialog
from astroclf_gui.panels.start import StartPage
from astroclf_gui.panels.status import RetrainPrompt
from astroclf_gui.project_page import ProjectPage
from astroclf_gui.state.preferences import note_recent, recall, remember
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.banner import Banner
from astroclf_gui.widgets.job_progress import JobProgress
from astroclf_gui.widgets.parts import ElidedText, column, holding, row
from astroclf_gui.widgets.theme import DEFAULT_THEME, THEMES, theme

_FIRST_SIZE = QSize(1366, 860)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        theme.apply(recall("theme", DEFAULT_THEME))
        self.setWindowTitle("astroclf")
        self.setWindowIcon(theme.icon("galaxy", "accent"))
        self.setAcceptDrops(True)
        self.page: ProjectPage | None = None
        self.prompt: RetrainPrompt | None = None
        self._class_keys: list[tuple[str, str]] | None = None
        self.jobs = JobRunner(self)
        self.commands = build_actions(self)
        self.banner, self.start_page = Banner(), StartPage(self.commands)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        body = column(self.banner, self._pages, spacing=0)
        body.setStretchFactor(self._pages, 1)
        self.setCentralWidget(holding(body))
        self.remark, self.progress = ElidedText(), JobProgress(self.jobs)
        self._status = row(self.remark, self.progress, margin=3, spacing=16)
        self._status.setContentsMargins(8, 3, 6, 3)
        self.statusBar().addPermanentWidget(holding(self._status), 1)
        self.statusBar().setSizeGripEnabled(False)

        themes = QActionGroup(self)
        for name in THEMES:
            themes.addAction(self.commands[f"theme_{name}"]).setCheckable(True)
        self.commands[f"theme_{theme.name}"].setChecked(True)
        for name, action in self.commands.items():
            action.triggered.connect(partial(self._run_command, name))
        self.start_page.project_chosen.connect(self.open_project)
        self.jobs.started.connect(self._job_started)
        self.jobs.ended.connect(self._enable_commands)
        self.jobs.noticed.connect(self.remark.setText)
        self.jobs.failed.connect(self._job_failed)
        self.jobs.cancelled.connect(lambda title: self.remark.setText(f"{title} was cancelled."))
        self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() * 0.9))
        if geometry := recall("geometry"):
            self.restoreGeometry(geometry)
        elif self.size() != _FIRST_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._enable_commands()

    def open_project(self, folder: Path) -> None:
        try:
            project = Project.open(folder, back_up=False)  # the workspace does that, in a thread
            self.close_project()
            workspace = Workspace(project, self.jobs, self)
        except AstroclfError as error:
            self._show_failure(Failure.of(error))
            return
        self.page = ProjectPage(workspace, self.commands)
        self.prompt = RetrainPrompt(workspace, self.commands["retrain"])
        self._pages.addWidget(self.page)
        self._pages.setCurrentWidget(self.page)
        self._status.addWidget(self.prompt)
        self.page.review.setFocus()
        workspace.remarked.connect(self.remark.setText)
        workspace.reported.connect(partial(self.banner.announce, is_problem=False))
        workspace.failed.connect(self._show_failure)
        for signal in (
            workspace.overview_changed,
            workspace.listing.replaced,
            workspace.editor.undo_stack.indexChanged,
            self.page.tabs.currentChanged,
        ):
            signal.connect(self._enable_commands)
        self.setWindowTitle(f"{project.folder.name} – astroclf")
        note_recent(project.folder)
        self._enable_commands()

    def close_project(self) -> None:
        """Any running job is cancelled. Labels need no saving: each was committed when given."""
        self.jobs.close()
        self.progress.hide()
        self.banner.hide()
        self.remark.clear()
        page, prompt, self.page, self.prompt = self.page, self.prompt, None, None
        if page is not None and prompt is not None:
            page.save_layout()
            page.watch.stop()
            for loader in page.findChildren(Loader):
                loader.close()
            page.workspace.close()
            self._pages.removeWidget(page)
            prompt.hide()
            for part in (page, prompt, page.workspace):
                part.deleteLater()
        self.setWindowTitle("astroclf")
        self._enable_commands()

    def report_fault(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """For `sys.excepthook`: Qt would only print the exception, and carry on."""
        sys.__excepthook__(kind, error, trace)
        self._show_failure(Failure.of(error))

    def closeEvent(self, event: QCloseEvent) -> None:
        remember("geometry", self.saveGeometry())
        self.hide()
        self.close_project()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source deletes its files
        event.accept()
        if len(paths) == 1 and Project.exists(paths[0]):
            self.open_project(paths[0])
        elif self.page is not None:
            self.page.take_dropped(paths)
        else:
            self._new_project(paths)

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            "new": self._new_project,
            "open": partial(choose_folder, self, "Open a project", self.open_project),
            "close": self.close_project,
            "quit": self.close,
            "keys": lambda: KeysDialog(self, key_reference()).show(),
            **{
                f"demo_{each}": partial(self._build_demo, each)
                for each in ("galaxies", "supernovae", "sunspots")
            },
            **{f"theme_{each}": partial(self._choose_theme, each) for each in THEMES},
            **(self.page.handlers() if self.page is not None else {}),
        }

    def _run_command(self, name: str, is_checked: bool = False) -> None:
        self.handlers()[name]()

    def _enable_commands(self) -> None:
        page = self.page
        is_reviewing = page is not None and page.tabs.currentWidget() is page.review
        is_met = {
            Needs.NOTHING: True,
            Needs.PROJECT: page is not None,
            Needs.IDLE_PROJECT: page is not None and not self.jobs.is_busy,
            Needs.REVIEW: page is not None and is_reviewing and len(page.workspace.listing) > 0,
        }
        kind = page.workspace.overview.summary.kind if page is not None else None
        for name, action in self.commands.items():
            if COMMANDS[name].kind:
                action.setVisible(COMMANDS[name].kind is kind)
            action.setEnabled(is_met[COMMANDS[name].needs])
        class_keys = page.workspace.overview.class_keys if page is not None else {}
        if list(class_keys.items()) != self._class_keys:
            self._class_keys = list(class_keys.items())
            give_class_keys(self.commands, class_keys)
        if page is not None:
            self.commands["undo"].setEnabled(page.workspace.editor.undo_stack.canUndo())
            self.commands["redo"].setEnabled(page.workspace.editor.undo_stack.canRedo())

    def _job_started(self) -> None:
        self.remark.clear()
        if self.banner.property("role") == "problem":
            self.banner.hide()
        self._enable_commands()

    def _job_failed(self, title: str, failure: Failure) -> None:
        self._show_failure(failure._replace(message=f"{title} failed. {failure.message}"))

    def _show_failure(self, failure: Failure) -> None:
        self.banner.announce(*failure, is_problem=True)

    def _new_project(self, dropped: Sequence[Path] = ()) -> None:
        def begin(folder: Path) -> None:
            self.open_project(folder)
            if self.page is not None:
                self.page.take_dropped(dropped)

        dialog = NewProjectDialog(self)
        dialog.created.connect(begin)
        dialog.open()

    def _build_demo(self, kind: str) -> None:
        self.jobs.start(
            "Building the demo",
            lambda job: engine.build_demo(kind=kind, job=job),
            self.open_project,
        )

    def _choose_theme(self, name: str) -> None:
        theme.apply(name)
        remember("theme", name)
