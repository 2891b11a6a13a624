"""The confusion matrix and the scores by class. A click opens those objects."""

from PySide6.QtCore import Qt

from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.runs import Run
from astroclf_gui.panels.evaluate.page import Page
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.confusion_view import ConfusionView
from astroclf_gui.widgets.parts import STRETCH, PlainTable, Switch, column, figure, row, text
from astroclf_gui.widgets.saving import savable
from astroclf_gui.widgets.theme import theme


class MatrixPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.matrix = ConfusionView()
        savable(self.matrix)
        self.fractions = Switch(("Counts", "Fractions"))
        self.per_class = PlainTable(("Class", "Precision", "Recall", "F1", "AUC", "Objects"), 1)
        self.per_class.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        advice = "Rows are labels, columns are predictions. Click a cell to review it."
        left = column(
            row(text("Confusion matrix", "title"), STRETCH, self.fractions),
            text(advice, "muted", wrap=True),
            self.matrix,
        )
        right = column(4, text("By class", "title"), self.per_class)
        body = row(left, right, spacing=28)
        body.setStretchFactor(left, 11)
        body.setStretchFactor(right, 9)
        self.setLayout(body)
        self.fractions.switched.connect(self.matrix.show_fractions)
        self.matrix.cell_opened.connect(self._open_cell)
        self.per_class.cellClicked.connect(self._open_class)
        theme.changed.connect(self.invalidate)

    def show_run(self, run: Run) -> None:
        assert run.scores is not None
        scores, classes = run.scores, self.workspace.overview.classes
        self.matrix.show_matrix(scores["classes"], scores["confusion"])
        rows = []
        for name, each in scores["per_class"].items():
            figures = map(figure, (each["precision"], each["recall"], each["f1"], each["auc"]))
            rows.append((name, *figures, f"{each['support']:,}"))
        self.per_class.fill(rows)
        for line, name in enumerate(scores["classes"]):
            if name in classes and (cell := self.per_class.item(line, 0)):
                cell.setIcon(theme.class_icon(classes.index(name)))
        self.per_class.resizeColumnToContents(0)

    def _open_cell(self, labelled: str, predicted: str) -> None:
        if self.run is not None:
            self.workspace.show(Query(Queue.CONFUSION, labelled, predicted, self.run.id))

    def _open_class(self, line: int) -> None:
        if cell := self.per_class.item(line, 0):
            self.workspace.show(Query(Queue.CLASS, cell.text()))
