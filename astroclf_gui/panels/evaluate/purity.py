"""What a cut on one class's probability selects, against the threshold and against redshift."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox

import astroclf_core as engine
from astroclf_core.domain.objects import Kind
from astroclf_core.domain.runs import Run
from astroclf_core.evaluation.selection import Selection
from astroclf_gui.panels.evaluate.page import Page
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import ElidedText, column, row, text
from astroclf_gui.widgets.plots import LinePlot, Series

if TYPE_CHECKING:
    from astroclf_core.workflows.diagnose import Judged

_NAMES = ("purity", "efficiency", "figure of merit")


class PurityPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._held_out: Judged | None = None
        self.class_choice = QComboBox()
        self.class_choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.threshold = QDoubleSpinBox(maximum=0.99, singleStep=0.05, value=0.5)
        self.summary = ElidedText()
        self.by_threshold = LinePlot("Against the threshold", "least probability")
        self.by_redshift = LinePlot("Against redshift, at this threshold", "redshift")
        for plot in (self.by_threshold, self.by_redshift):
            plot.canvas.setYRange(0, 1, padding=0.03)
        controls = row(
            text("Select"), self.class_choice, text("from"), self.threshold, self.summary
        )
        merit = "The figure of merit is efficiency × TP / (TP + 3 FP)."
        plots = row(self.by_threshold, self.by_redshift, spacing=20)
        self.setLayout(column(controls, plots, text(merit, "muted"), spacing=10))
        self.class_choice.activated.connect(self._draw)
        self.threshold.valueChanged.connect(self._draw)

    def show_run(self, run: Run) -> None:
        self.by_redshift.setVisible(self.workspace.overview.summary.kind is Kind.LIGHTCURVE)
        self.load(lambda: engine.held_out_predictions(self.workspace.project, run.id), self._take)

    def _take(self, held_out: "Judged") -> None:
        self._held_out, chosen = held_out, self.class_choice.currentText()
        self.class_choice.clear()
        self.class_choice.addItems(held_out.classes)
        self.class_choice.setCurrentText(chosen)
        self._draw()

    def _draw(self) -> None:
        if self._held_out is None:
            return
        name, threshold = self.class_choice.currentText(), self.threshold.value()
        curves = self._held_out.by_threshold(name)
        self.by_threshold.plot(_series(curves, False))
        advice = "These objects have no redshifts. Join a table with a redshift column."
        self.by_redshift.plot(_series(self._held_out.by_redshift(name, threshold), True), advice)
        at = np.abs(curves.at - threshold).argmin()
        figures = (
            f"{title} {values[at]:.3f}" for title, values in zip(_NAMES, curves[1:], strict=True)
        )
        self.summary.setText(", ".join(figures).replace("nan", "–"))


def _series(selection: Selection, has_markers: bool) -> list[Series]:
    return [
        Series(name, selection.at, values, number, number, has_markers)
        for number, (name, values) in enumerate(zip(_NAMES, selection[1:], strict=True))
    ]
