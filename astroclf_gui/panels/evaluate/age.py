"""Scores of held-out light curves, cut short as they would be at the telescope."""

import numpy as np

from astroclf_core.domain.runs import Run
from astroclf_gui.panels.evaluate.page import Page
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import PlainTable, column, figure, row, text
from astroclf_gui.widgets.plots import LinePlot, Series


class AgePage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.plot = LinePlot("AUC of each class", "days since the first detection")
        self.table = PlainTable(("Days", "Accuracy", "Macro-F1", "Objects"), 0)
        about = "Held-out curves, cut short. An object counts once it has three points."
        right = column(text("All classes", "title"), text(about, "muted", wrap=True), self.table)
        body = row(self.plot, right, spacing=28)
        body.setStretchFactor(self.plot, 3)
        body.setStretchFactor(right, 2)
        self.setLayout(body)

    def show_run(self, run: Run) -> None:
        assert run.scores is not None
        by_age, classes = run.scores["by_age"], self.workspace.overview.classes
        series = []
        for name in run.classes:
            auc = np.array([scores["per_class"][name]["auc"] for scores in by_age.values()], float)
            series.append(
                Series(
                    name,
                    list(map(int, by_age)),
                    auc,
                    classes.index(name) if name in classes else len(classes),
                    0,
                    True,
                )
            )
        self.plot.plot(series)
        self.table.fill(
            [
                (age, figure(each["accuracy"]), figure(each["macro_f1"]), f"{each['objects']:,}")
                for age, each in (*by_age.items(), ("whole", run.scores))
            ]
        )
