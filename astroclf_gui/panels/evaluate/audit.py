"""Scores on the audit sample, with their intervals."""

from typing import TYPE_CHECKING

import astroclf_core as engine
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.runs import Run
from astroclf_gui.panels.evaluate.page import Page
from astroclf_gui.state.wording import ABOUT_THE_AUDIT
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import STRETCH, PlainTable, button, column, row, text

if TYPE_CHECKING:
    from astroclf_core.workflows.diagnose import Judged


class AuditPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.headline, self.basis = text(role="title"), text(role="muted", wrap=True)
        self.table = PlainTable(("Class", "Precision", "Predicted", "Recall", "Labelled", "F1"), 1)
        review = button("Open the audit sample", lambda: workspace.show(Query(Queue.AUDIT)))
        self.setLayout(column(row(self.headline, STRETCH, review), self.basis, self.table))
        workspace.overview_changed.connect(self.invalidate)

    def show_run(self, run: Run) -> None:
        self.load(
            lambda: engine.audit_predictions(self.workspace.project, run.id),
            self._show,
            self._explain,
        )

    def _explain(self, cause: str) -> None:
        self.headline.setText("No audited scores yet")
        self.basis.setText(f"{cause} {ABOUT_THE_AUDIT}")
        self.table.fill([])

    def _show(self, judged: "Judged") -> None:
        if not judged.keys:
            self._explain(judged.basis)
            return
        self.headline.setText(f"Accuracy {judged.accuracy()}, macro-F1 {judged.macro_f1()}")
        self.basis.setText(f"In brackets are 95% intervals. These rest on {judged.basis}")
        rows = []
        for name, scores in judged.per_class().items():
            cells = [
                cell
                for each in scores.values()
                for cell in (str(each or "–"), f"{each.objects if each else 0:,}")
            ]
            rows.append([name, *cells[:-1]])
        self.table.fill(rows)
