"""ROC and precision-recall curves, for several runs and for a run beside its members."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem

from astroclf_core.domain.runs import WHOLE, Run, RunDetails, Scores
from astroclf_gui.panels.evaluate.page import Page
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import column, figure, row, text
from astroclf_gui.widgets.plots import LinePlot, Series


class RankingPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._details: dict[int, RunDetails] = {}
        self.class_choice, self.others = QComboBox(), QListWidget()
        self.roc = LinePlot("ROC", "false positive rate", "recall")
        self.precision = LinePlot("Precision and recall", "recall", "precision")
        for plot in (self.roc, self.precision):
            plot.canvas.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.03)
        for control in (self.class_choice, self.others):
            control.setFixedWidth(190)
        choices = column(
            text("CLASS", "heading"), self.class_choice, text("BESIDE", "heading"), self.others
        )
        self.setLayout(row(choices, self.roc, self.precision, spacing=20))
        self.class_choice.activated.connect(self._draw)
        self.others.itemChanged.connect(self._read)

    def show_run(self, run: Run) -> None:
        chosen, ticked = self.class_choice.currentText(), self._ticked()
        self.class_choice.clear()
        self.class_choice.addItems(run.classes)
        self.class_choice.setCurrentText(chosen)
        self.others.clear()
        for other in reversed(self.workspace.overview.runs.values()):
            if other.scores and other.id != run.id:
                item = QListWidgetItem(f"Run {other.id}: {other.plan.recipe}")
                item.setData(Qt.ItemDataRole.UserRole, other.id)
                item.setCheckState(
                    Qt.CheckState.Checked if other.id in ticked else Qt.CheckState.Unchecked
                )
                self.others.addItem(item)
        self._read()

    def _ticked(self) -> list[int]:
        items = map(self.others.item, range(self.others.count()))
        return [
            each.data(Qt.ItemDataRole.UserRole)
            for each in items
            if each.checkState() is Qt.CheckState.Checked
        ]

    def _read(self) -> None:
        assert self.run is not None
        ids, project = [self.run.id, *self._ticked()], self.workspace.project
        self.load(lambda: {each: project.run_details(each) for each in ids}, self._take)

    def _take(self, details: dict[int, RunDetails]) -> None:
        self._details = details
        self._draw()

    def _draw(self) -> None:
        name = self.class_choice.currentText()
        roc: list[Series] = []
        precision: list[Series] = []
        for place, (run_id, details) in enumerate(self._details.items()):
            run = self.workspace.overview.runs[run_id]
            if run.scores is None or name not in run.classes:
                continue
            models: dict[str, Scores] = {
                WHOLE: run.scores,
                **({} if place else run.scores["members"]),
            }
            for member, scores in models.items():
                if curves := details.curves[member][run.classes.index(name)]:
                    title = member or f"run {run_id}"
                    own = scores["per_class"][name]
                    style = (len(roc), int(bool(member)))
                    rates, recall = [0, *curves["false_positive_rate"]], curves["recall"]
                    roc.append(
                        Series(f"{title} ({figure(own['auc'])})", rates, [0, *recall], *style)
                    )
                    precision.append(
                        Series(
                            f"{title} ({figure(own['average_precision'])})",
                            recall,
                            curves["precision"],
                            *style,
                        )
                    )
        self.roc.plot(roc, "No held-out object has this class.")
        self.precision.plot(precision)
