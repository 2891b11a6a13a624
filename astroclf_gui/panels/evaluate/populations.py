"""The labelled light curves beside the unlabelled ones, in brightness and in redshift."""

from typing import TYPE_CHECKING

import numpy as np

import astroclf_core as engine
from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.runs import Run
from astroclf_gui.panels.evaluate.page import Page
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import column, row, text
from astroclf_gui.widgets.plots import LinePlot, Series

if TYPE_CHECKING:
    from astroclf_core.workflows.diagnose import Population

_BINS = 24


class PopulationsPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.brightness = LinePlot("Brightness", "peak AB magnitude", "share of objects")
        self.redshift = LinePlot("Redshift", "redshift", "share of objects")
        about = (
            "The scores come from labelled objects. Where the unlabelled ones are fainter or "
            "farther, expect to do worse on them."
        )
        plots = row(self.brightness, self.redshift, spacing=20)
        self.setLayout(column(text(about, "muted", wrap=True), plots))
        workspace.overview_changed.connect(self.invalidate)

    def show_run(self, run: Run) -> None:
        self.load(
            lambda: engine.compare_populations(self.workspace.project, run.plan.where), self._draw
        )

    def _draw(self, groups: "dict[str, Population]") -> None:
        named = {f"{name} ({group.size:,})": group for name, group in groups.items()}
        magnitudes = _histograms({name: group.peak_magnitudes for name, group in named.items()})
        self.brightness.plot(magnitudes, "These fluxes have no zero point.")
        redshifts = _histograms({name: group.redshifts for name, group in named.items()})
        self.redshift.plot(
            redshifts, "No redshifts are known. Join a table with a redshift column."
        )


def _histograms(samples: dict[str, Floats]) -> list[Series]:
    edges = np.histogram_bin_edges(np.concatenate(list(samples.values())), _BINS)
    return [
        Series(name, edges, np.histogram(values, edges)[0] / len(values), number, number)
        for number, (name, values) in enumerate(samples.items())
        if len(values)
    ]
