"""An open project: its panels, and what each command does to it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QSplitter, QTabWidget

from astroclf_core.domain.labels import Flag
from astroclf_core.formats.readers import is_catalogue
from astroclf_gui.actions import CLASS_COMMANDS, COMMANDS, Needs
from astroclf_gui.panels.dialogs.base import last_folder, picked
from astroclf_gui.panels.dialogs.classes import AddClassesDialog, LabelAsDialog
from astroclf_gui.panels.dialogs.export import ExportDialog
from astroclf_gui.panels.dialogs.import_files import ImportDialog
from astroclf_gui.panels.dialogs.join_table import JoinTableDialog
from astroclf_gui.panels.dialogs.rules import RulesDialog
from astroclf_gui.panels.evaluate.panel import EvaluatePanel
from astroclf_gui.panels.review.panel import ReviewPanel
from astroclf_gui.panels.sidebar import Sidebar
from astroclf_gui.panels.train.panel import TrainPanel
from astroclf_gui.state import operations
from astroclf_gui.state.preferences import recall, remember
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.saving import save_a_plot_in

_ZOOM_STEP = 1.4
_TABLES = "Tables (*.csv *.tsv *.txt *.dat *.ecsv *.fits *.fit *.vot *.xml *.gz);;All files (*)"


class ProjectPage(QSplitter):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.setObjectName("project")
        self.workspace = workspace
        self.sidebar = Sidebar(workspace, actions)
        self.review = ReviewPanel(workspace, actions)
        self.evaluate = EvaluatePanel(workspace, actions)
        self.train = TrainPanel(workspace, actions)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.addTab(self.review, "Review")
        self.tabs.addTab(self.evaluate, "Evaluate")
        self.tabs.addTab(self.train, "Train")
        self.addWidget(self.sidebar)
        self.addWidget(self.tabs)
        self.setStretchFactor(1, 1)
        self.setSizes([210, 1100])
        for splitter in self._splitters():
            if state := recall(f"splitter/{splitter.objectName()}"):
                splitter.restoreState(state)

        for command in COMMANDS.values():
            if command.needs is Needs.REVIEW:
                self.review.addAction(actions[command.name])
        self.tabs.currentChanged.connect(self._focus_tab)
        workspace.review_wanted.connect(self._show_review)

    def save_layout(self) -> None:
        for splitter in self._splitters():
            remember(f"splitter/{splitter.objectName()}", splitter.saveState())

    def handlers(self) -> dict[str, Callable[[], object]]:
        workspace, inspector, grid = self.workspace, self.review.inspector, self.review.grid
        return {
            **{each.name: partial(self._label_with, n) for n, each in enumerate(CLASS_COMMANDS)},
            "import": lambda: ImportDialog(self, workspace).open(),
            "join": self._choose_table,
            "export": lambda: ExportDialog(self, workspace).open(),
            "save_plot": lambda: (
                save_a_plot_in(self) or workspace.remarked.emit("No plot is in sight.")
            ),
            "undo": workspace.undo_stack.undo,
            "redo": workspace.undo_stack.redo,
            "select_all": workspace.listing.select_all,
            "filter": self.sidebar.filter.setFocus,
            "refresh": workspace.refresh,
            "label_as": lambda: LabelAsDialog(self, workspace).open(),
            "accept": workspace.accept,
            "unsure": partial(workspace.flag, Flag.UNSURE),
            "junk": partial(workspace.flag, Flag.JUNK),
            "clear": partial(workspace.label, None),
            "skip": workspace.listing.advance,
            "add_classes": lambda: AddClassesDialog(self, workspace).open(),
            "rules": lambda: RulesDialog(self, workspace).open(),
            "retrain": partial(operations.retrain, workspace),
            "predict": self._predict,
            "predict_file": self._choose_model,
            "tab_review": self._show_review,
            "tab_evaluate": partial(self.tabs.setCurrentWidget, self.evaluate),
            "tab_train": partial(self.tabs.setCurrentWidget, self.train),
            "next_queue": partial(self.sidebar.step, 1),
            "previous_queue": partial(self.sidebar.step, -1),
            "stretch": inspector.image_view.next_stretch,
            "band": inspector.image_view.next_band,
            "heat": partial(inspector.attention.toggle, "heat"),
            "maps": partial(inspector.attention.toggle, "maps"),
            "contours": inspector.image_view.toggle_contours,
            "earlier": partial(inspector.strip.widen, -1),
            "later": partial(inspector.strip.widen, 1),
            "axis": inspector.curve_view.next_axis,
            "kernel": inspector.curve_view.next_kernel,
            "zoom_in": partial(inspector.zoom, _ZOOM_STEP),
            "zoom_out": partial(inspector.zoom, 1 / _ZOOM_STEP),
            "fit": inspector.fit,
            "larger_tiles": partial(grid.resize_tiles, 1),
            "smaller_tiles": partial(grid.resize_tiles, -1),
        }

    def take_dropped(self, paths: Sequence[Path]) -> None:
        """Data go straight in. A table may replace labels, so its dialog comes first."""
        tables = [path for path in paths if is_catalogue(path)]
        if data := [path for path in paths if path not in tables]:
            operations.import_files(self.workspace, data)
        for table in tables:
            JoinTableDialog(self, self.workspace, table).open()

    def _splitters(self) -> list[QSplitter]:
        return [self, *self.findChildren(QSplitter)]

    def _show_review(self) -> None:
        self.tabs.setCurrentWidget(self.review)
        self.review.setFocus()

    def _focus_tab(self) -> None:
        if self.tabs.currentWidget() is self.review:
            self.review.setFocus()

    def _label_with(self, position: int) -> None:
        self.workspace.label(self.workspace.overview.classes[position])

    def _predict(self) -> None:
        run = self.workspace.overview.current_run
        operations.predict(self.workspace, where=run.plan.where if run else "")

    def _choose_table(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Join a table", last_folder(), _TABLES)
        if path := picked(name):
            JoinTableDialog(self, self.workspace, path).open()

    def _choose_model(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Model", last_folder(), "Models (*.astroclf)")
        if path := picked(name):
            operations.predict(self.workspace, path)
