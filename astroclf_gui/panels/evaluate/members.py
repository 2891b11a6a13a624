"""Each of a run's models beside the whole, held out and in training."""

from astroclf_core.domain.runs import Run, end_confusions, model_rows
from astroclf_gui.panels.evaluate.page import Page
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import PlainTable, column, figure, text


class MembersPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.table, self.ends = PlainTable(first_figure=2), text(wrap=True)
        about = "A training F1 far above the held-out one means overfitting. It is no score."
        self.setLayout(
            column(
                text("F1 by class", "title"), text(about, "muted", wrap=True), self.ends, self.table
            )
        )

    def show_run(self, run: Run) -> None:
        assert run.scores is not None
        self.table.set_header(["Model", "Objects", *run.classes, "Mean"])
        self.table.fill([[*each[:2], *map(figure, each[2:])] for each in model_rows(run.scores)])
        self.ends.setText(end_confusions(run.scores) if run.scores["ends"] else "")
        self.ends.setVisible(bool(run.scores["ends"]))
