"""The status bar's standing part: how many corrections wait, and the way to use them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import button, row, text


class RetrainPrompt(QWidget):
    def __init__(self, workspace: Workspace, retrain: QAction) -> None:
        super().__init__()
        self._workspace = workspace
        self.count = text(role="muted")
        self._button = button("", retrain.trigger)
        self._button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._button.setToolTip(retrain.shortcut().toString())
        self.setLayout(row(self.count, self._button))
        for signal in (workspace.overview_changed, workspace.jobs.started, workspace.jobs.ended):
            signal.connect(self._update)
        self._update()

    def _update(self) -> None:
        overview = self._workspace.overview
        run, count = overview.current_run, overview.corrections
        if run is None:
            self.count.setText(f"{overview.summary.labelled:,} labelled")
        elif count:
            self.count.setText(
                f"{count:,} correction{'' if count == 1 else 's'} since run {run.id}"
            )
        else:
            self.count.setText(f"No corrections since run {run.id}")
        self._button.setText("Retrain" if run else "Train")
        self._button.setEnabled(not self._workspace.jobs.is_busy)
