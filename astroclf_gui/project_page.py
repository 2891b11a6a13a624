"""An open project: its panels, and what each command does to it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

import astroclf_core as engine
from astroclf_core.domain.labels import Flag
from astroclf_core.domain.query import Query, Queue
from astroclf_gui.actions import CLASS_COMMANDS, COMMANDS, Needs
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.panels.dialogs import ask
from astroclf_gui.panels.dialogs.choosers import choose_folder, file_commands
from astroclf_gui.panels.dialogs.classes import AddClassesDialog, LabelAsDialog
from astroclf_gui.panels.dialogs.columns import ColumnsDialog
from astroclf_gui.panels.dialogs.edit_class import EditClassDialog
from astroclf_gui.panels.dialogs.export import ExportDialog
from astroclf_gui.panels.dialogs.import_files import ImportDialog
from astroclf_gui.panels.dialogs.join_table import JoinTableDialog
from astroclf_gui.panels.dialogs.rules import RulesDialog
from astroclf_gui.panels.review.panel import ReviewPanel
from astroclf_gui.panels.sidebar import Sidebar
from astroclf_gui.state import operations
from astroclf_gui.state.background import FolderWatch, Refresher
from astroclf_gui.state.preferences import recall, remember
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import column, holding
from astroclf_gui.widgets.saving import save_a_plot_in

_ZOOM_STEP = 1.4
_LATER_TABS = ("evaluate", "explore", "train")


class ProjectPage(QSplitter):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.setObjectName("project")
        self.workspace = workspace
        self.sidebar = Sidebar(workspace, actions)
        self.review = ReviewPanel(workspace, actions)
        self._actions, self._panels = actions, dict[str, QWidget]()
        self.watch, self._sender = FolderWatch(workspace), Loader(self)
        self._sender.failed.connect(workspace.failed)
        actions["watch"].setText(COMMANDS["watch"].title)
        Refresher(workspace)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.addTab(self.review, "Review")
        for name in _LATER_TABS:
            self.tabs.addTab(holding(column()), name.capitalize())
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
        workspace.columns_wanted.connect(
            lambda *question: ColumnsDialog(self, workspace, *question).open()
        )

    def panel(self, name: str) -> QWidget:
        """Imported and built when first wanted, since the window opens on Review."""
        if name not in self._panels:
            module = import_module(f"astroclf_gui.panels.{name}.panel")
            self._panels[name] = getattr(module, f"{name.capitalize()}Panel")(
                self.workspace, self._actions
            )
            holder = self.tabs.widget(1 + _LATER_TABS.index(name))
            layout = holder.layout() if holder else None
            assert layout is not None
            layout.addWidget(self._panels[name])
        return self._panels[name]

    def save_layout(self) -> None:
        for splitter in self._splitters():
            remember(f"splitter/{splitter.objectName()}", splitter.saveState())

    def handlers(self) -> dict[str, Callable[[], object]]:
        workspace, inspector, grid = self.workspace, self.review.inspector, self.review.grid
        return {
            **{each.name: partial(self._label_with, each.name) for each in CLASS_COMMANDS},
            **file_commands(self, workspace),
            "watch": self._toggle_watch,
            "send_object": self._send_object,
            "send_selection": self._send_selection,
            "go_to": partial(ask.ask_where_to_go, self, workspace),
            "note": partial(ask.ask_note, self, workspace),
            "reviewer": partial(ask.ask_name, self, workspace),
            "draw_audit": partial(ask.ask_audit_size, self, workspace),
            "edit_classes": lambda: EditClassDialog(self, workspace).open(),
            "similar": lambda: workspace.show(
                Query(Queue.SIMILAR, keys=tuple(workspace.listing.selected_keys))
            ),
            "import": lambda: ImportDialog(self, workspace).open(),
            "export": lambda: ExportDialog(self, workspace).open(),
            "save_plot": self._save_plot,
            "undo": workspace.editor.undo_stack.undo,
            "redo": workspace.editor.undo_stack.redo,
            "select_all": workspace.listing.select_all,
            "filter": self.sidebar.filter.setFocus,
            "refresh": workspace.refresh,
            "label_as": lambda: LabelAsDialog(self, workspace).open(),
            "accept": workspace.accept,
            "unsure": partial(workspace.editor.flag, Flag.UNSURE),
            "junk": partial(workspace.editor.flag, Flag.JUNK),
            "clear": partial(workspace.editor.label, None),
            "skip": workspace.listing.advance,
            "add_classes": lambda: AddClassesDialog(self, workspace).open(),
            "rules": lambda: RulesDialog(self, workspace).open(),
            "retrain": partial(operations.retrain, workspace),
            "predict": self._predict,
            "tab_review": self._show_review,
            **{
                f"tab_{name}": partial(self.tabs.setCurrentIndex, n)
                for n, name in enumerate(_LATER_TABS, start=1)
            },
            "next_queue": partial(self.sidebar.step, 1),
            "previous_queue": partial(self.sidebar.step, -1),
            "stretch": inspector.image_view.next_stretch,
            "band": inspector.image_view.next_band,
            "heat": partial(inspector.attention.toggle, "heat"),
            "maps": partial(inspector.attention.toggle, "maps"),
            "contours": inspector.image_view.toggle_contours,
            "earlier": partial(inspector.strip.widen, -1),
            "later": partial(inspector.strip.widen, 1),
            "axis": lambda: inspector.curve_view.next_axis(),
            "kernel": lambda: inspector.curve_view.next_kernel(),
            "zoom_in": partial(inspector.zoom, _ZOOM_STEP),
            "zoom_out": partial(inspector.zoom, 1 / _ZOOM_STEP),
            "fit": inspector.fit,
            "larger_tiles": partial(grid.resize_tiles, 1),
            "smaller_tiles": partial(grid.resize_tiles, -1),
        }

    def take_dropped(self, paths: Sequence[Path]) -> None:
        """Data go straight in. A table may replace labels, so its dialog comes first."""
        from astroclf_core.formats.readers import is_catalogue

        tables = [path for path in paths if is_catalogue(path)]
        if (
            tables == list(paths)
            and not self.workspace.overview.summary.objects
            and not self.workspace.jobs.is_busy
        ):
            tables = []  # with nothing to join to, it may be photometry under unusual names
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
        else:
            self.panel(_LATER_TABS[self.tabs.currentIndex() - 1])

    def _label_with(self, command: str) -> None:
        self.workspace.editor.label(self._actions[command].data())

    def _predict(self) -> None:
        run = self.workspace.overview.current_run
        operations.predict(self.workspace, where=run.plan.where if run else "")

    def _save_plot(self) -> None:
        if not save_a_plot_in(self):
            self.workspace.remarked.emit("No plot is in sight.")

    def _toggle_watch(self) -> None:
        if self.watch.watcher:
            self.watch.stop()
        else:
            choose_folder(self, "Watch a folder", self.watch.start)
        self._actions["watch"].setText(
            "Stop &watching" if self.watch.watcher else COMMANDS["watch"].title
        )

    def _send(self, send: Callable[[], list[str]]) -> None:
        self._sender.request(
            send, lambda names: self.workspace.remarked.emit(f"Sent to {', '.join(names)}.")
        )

    def _send_object(self) -> None:
        if (key := self.workspace.listing.current_key) is not None:
            self._send(lambda: engine.send_object(self.workspace.project, key))

    def _send_selection(self) -> None:
        keys = self.workspace.listing.selected_keys
        self._send(lambda: engine.send_selection(self.workspace.project, keys))
