"""Evaluate: a run's held-out scores. A click on the matrix opens those objects."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QStackedWidget

from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.runs import Evaluation, Run
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.confusion_view import ConfusionView
from astroclf_gui.widgets.empty_view import EmptyView
from astroclf_gui.widgets.parts import (
    STRETCH,
    PlainTable,
    Switch,
    column,
    figure,
    holding,
    row,
    text,
)
from astroclf_gui.widgets.theme import theme


class EvaluatePanel(QStackedWidget):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: tuple[list[int], int | None] | None = None
        self.run_choice = QComboBox()
        self.run_choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.headline = {
            name: text(role="figure") for name in ("accuracy", "macro-F1", "held-out objects")
        }
        self._basis, self.staleness = text("", "muted", wrap=True), text("", "warning", wrap=True)
        self.matrix = ConfusionView()
        self.per_class = PlainTable(("Class", "Precision", "Recall", "F1", "AUC", "Objects"), 1)
        self.per_class.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.fractions = Switch(("Counts", "Fractions"))

        figures = (
            column(value, text(name, "muted"), spacing=0) for name, value in self.headline.items()
        )
        left = column(
            row(text("Confusion matrix", "title"), STRETCH, self.fractions, spacing=4),
            text(
                "Rows are labels, columns are predictions. Click a cell to review it.",
                "muted",
                wrap=True,
            ),
            self.matrix,
        )
        right = column(text("By class", "title"), self.per_class)
        body = row(left, right, spacing=28)
        body.setStretchFactor(left, 11)
        body.setStretchFactor(right, 9)
        top = row(*figures, STRETCH, column(self.run_choice, STRETCH), spacing=40)
        page = column(top, self._basis, self.staleness, 8, body, margin=20)
        page.setStretchFactor(body, 1)
        self._scores = holding(page)
        self.empty = EmptyView()
        advice = "Label a few objects of at least two classes, then train. It takes seconds."
        self.empty.explain("chart", "No scores yet", advice, actions["retrain"])
        self.addWidget(self._scores)
        self.addWidget(self.empty)

        self.fractions.switched.connect(self.matrix.show_fractions)
        self.run_choice.activated.connect(self._show_run)
        self.matrix.cell_opened.connect(self._open_cell)
        self.per_class.cellClicked.connect(self._open_class)
        workspace.overview_changed.connect(self._list_runs)
        theme.changed.connect(self._show_run)
        self._list_runs()

    def _run(self) -> Run | None:
        return self._workspace.overview.runs.get(self.run_choice.currentData())

    def _list_runs(self) -> None:
        overview = self._workspace.overview
        scored = [run for run in reversed(overview.runs.values()) if run.scores]
        current = overview.current_run.id if overview.current_run else None
        if self._listed != (listed := ([run.id for run in scored], current)):
            self._listed = listed
            self.run_choice.clear()
            for run in scored:
                mark = " (current)" if run.id == current else ""
                self.run_choice.addItem(f"Run {run.id}: {run.plan.recipe}{mark}", run.id)
            self.run_choice.setCurrentIndex(max(self.run_choice.findData(current), 0))
            self.setCurrentWidget(self._scores if scored else self.empty)
            self._show_run()
        self._show_staleness()

    def _show_run(self) -> None:
        run = self._run()
        if run is None or run.scores is None:
            return
        scores, classes = run.scores, self._workspace.overview.classes
        values = (figure(scores["accuracy"]), figure(scores["macro_f1"]), f"{scores['objects']:,}")
        for label, value in zip(self.headline.values(), values, strict=True):
            label.setText(value)
        self._basis.setText(_basis(run, scores))
        self.matrix.show_matrix(scores["classes"], scores["confusion"])
        self.per_class.fill(
            [
                (
                    name,
                    *map(figure, (each["precision"], each["recall"], each["f1"], each["auc"])),
                    f"{each['support']:,}",
                )
                for name, each in scores["per_class"].items()
            ]
        )
        for line, name in enumerate(scores["classes"]):
            if name in classes and (cell := self.per_class.item(line, 0)):
                cell.setIcon(theme.class_icon(classes.index(name)))
        self.per_class.resizeColumnToContents(0)
        self._show_staleness()

    def _show_staleness(self) -> None:
        overview = self._workspace.overview
        count = overview.corrections if self._run() == overview.current_run else 0
        self.staleness.setVisible(count > 0)
        self.staleness.setText(
            f"{count:,} label{' has' if count == 1 else 's have'} changed since this run. "
            "Retrain (Ctrl+R) to score against the new labels."
        )

    def _open_cell(self, labelled: str, predicted: str) -> None:
        query = Query(Queue.CONFUSION, labelled, predicted, self.run_choice.currentData())
        self._workspace.show(query)

    def _open_class(self, line: int) -> None:
        if cell := self.per_class.item(line, 0):
            self._workspace.show(Query(Queue.CLASS, cell.text()))


def _basis(run: Run, scores: Evaluation) -> str:
    plan = run.plan
    facts = [f"{plan.split} split", f"seed {plan.seed}"]
    facts += [f"grouped by {plan.group}"] if plan.group else []
    facts += [f"where {plan.where}"] if plan.where else []
    f1 = [fold["macro_f1"] for fold in scores["folds"] if fold["macro_f1"] is not None]
    spread = f" Macro-F1 by fold: {min(f1):.3f} to {max(f1):.3f}." if len(f1) > 1 else ""
    return (
        f"Each object was predicted by a model that did not train on it ({', '.join(facts)})."
        f"{spread} Accepted predictions are not scored."
    )
