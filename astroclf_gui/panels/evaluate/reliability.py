"""Whether probabilities mean what they say, and accuracy in bins of any column."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox

import astroclf_core as engine
from astroclf_core.domain.objects import CatalogueValue
from astroclf_core.domain.runs import Run
from astroclf_gui.panels.evaluate.page import Page
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import STRETCH, Switch, column, row, text
from astroclf_gui.widgets.plots import LinePlot, Series

if TYPE_CHECKING:
    from astroclf_core.evaluation.estimates import Binned
    from astroclf_core.workflows.diagnose import Judged

_PREDICTED = "the predicted class"


class ReliabilityPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.source = Switch(("Held out", "Audit sample"))
        self.class_choice, self.column_choice = QComboBox(), QComboBox()
        self.basis = text(role="muted", wrap=True)
        self.diagram = LinePlot("Reliability", "probability", "share that is right")
        self.bins = LinePlot("Accuracy in bins", "", "accuracy")
        self.diagram.canvas.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.03)
        controls = row(
            self.source,
            16,
            text("Probability of"),
            self.class_choice,
            STRETCH,
            text("Bins of"),
            self.column_choice,
        )
        self.setLayout(column(controls, self.basis, row(self.diagram, self.bins, spacing=20)))
        self.source.switched.connect(self._read)
        for choice in (self.class_choice, self.column_choice):
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            choice.activated.connect(self._read)

    def show_run(self, run: Run) -> None:
        columns = sorted(self.workspace.project.columns, key=lambda each: not each.is_numeric)
        classes = [name for name in run.classes if name in self.workspace.overview.classes]
        for choice, names in (
            (self.class_choice, [_PREDICTED, *classes]),
            (self.column_choice, [each.name for each in columns]),
        ):
            chosen = choice.currentText()
            choice.clear()
            choice.addItems(names)
            choice.setCurrentText(chosen)
        self._read()

    def _read(self) -> None:
        assert self.run is not None
        project, run, name = self.workspace.project, self.run.id, self.column_choice.currentText()
        is_audit = self.source.second.isChecked()

        def read() -> "tuple[Judged, dict[int, CatalogueValue]]":
            judged = (engine.audit_predictions if is_audit else engine.held_out_predictions)(
                project, run
            )
            return judged, project.column(name, judged.keys) if name else {}

        self.load(read, lambda found: self._draw(*found), self._explain)

    def _explain(self, cause: str) -> None:
        self.basis.setText(cause)
        for plot in (self.diagram, self.bins):
            plot.plot(())

    def _draw(self, judged: "Judged", values: dict[int, CatalogueValue]) -> None:
        self.basis.setText(judged.basis)
        name = self.class_choice.currentText() if self.class_choice.currentIndex() else None
        ideal = Series("perfectly calibrated", (0, 1), (0, 1), 1, 2)
        self.diagram.plot([*_with_intervals(judged.reliability(name)), ideal])
        binned = judged.accuracy_by(values)
        names = [(place, each) for place, each in enumerate(binned.at) if isinstance(each, str)]
        self.bins.canvas.getAxis("bottom").setTicks([names] if names else None)
        self.bins.labels = (self.column_choice.currentText(), "accuracy")
        self.bins.plot(
            _with_intervals(binned), "Join a table, and any of its columns can be binned."
        )


def _with_intervals(binned: "Binned") -> list[Series]:
    x = [place if isinstance(each, str) else each for place, each in enumerate(binned.at)]
    # Each interval is an upright line, and a gap parts it from the next.
    upright = [end for each in binned.shares for end in (each.low, each.high, float("nan"))]
    return [
        Series("measured", x, [each.value for each in binned.shares], 0, 0, True),
        Series("95% interval", [each for each in x for _ in range(3)], upright, 0, 1),
    ]
