"""Two runs on the same objects: did the corrections help?"""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox

import astroclf_core as engine
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.runs import Run, RunStatus
from astroclf_gui.panels.evaluate.page import Page
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import STRETCH, PlainTable, button, column, row, text

if TYPE_CHECKING:
    from astroclf_core.workflows.audit import Comparison


class ComparePage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.other = QComboBox()
        self.other.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.changed = button("Review what changed", self._open_changes)
        self.verdict, self.basis = text(role="title", wrap=True), text(role="muted", wrap=True)
        self.table = PlainTable(("Run", "Accuracy", "Macro-F1"), 1)
        self.setLayout(
            column(
                row(text("Against"), self.other, STRETCH, self.changed),
                self.verdict,
                self.basis,
                self.table,
            )
        )
        self.other.activated.connect(self._read)
        workspace.overview_changed.connect(self.invalidate)

    def show_run(self, run: Run) -> None:
        chosen = self.other.currentData()
        self.other.clear()
        for each in reversed(self.workspace.overview.runs.values()):
            if each.status is RunStatus.DONE and each.id != run.id:
                self.other.addItem(f"Run {each.id}: {each.plan.recipe}", each.id)
        self.other.setCurrentIndex(max(self.other.findData(chosen), 0))
        self.changed.setEnabled(self.other.count() > 0)
        self._read()

    def _read(self) -> None:
        if self.run is None or (other := self.other.currentData()) is None:
            self._explain("Retrain after some corrections, and this page says whether they helped.")
            return
        second = self.run.id
        self.load(
            lambda: engine.compare_runs(self.workspace.project, other, second),
            self._show,
            self._explain,
        )

    def _explain(self, cause: str) -> None:
        self.verdict.setText("Nothing to compare")
        self.basis.setText(cause)
        self.table.fill([])

    def _show(self, found: "Comparison") -> None:
        self.verdict.setText(found.describe())
        self.basis.setText(f"In brackets are 95% intervals. {found.basis}")
        self.table.fill(
            [
                list(map(str, each))
                for each in zip(found.runs, found.accuracy, found.macro_f1, strict=True)
            ]
        )

    def _open_changes(self) -> None:
        if self.run is not None:
            self.workspace.show(
                Query(Queue.CHANGED, run=self.run.id, other_run=self.other.currentData())
            )
