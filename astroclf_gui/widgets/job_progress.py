"""A running job: its stage, a bar, the time left and a way to stop it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from astroclf_core.jobs import Progress
from astroclf_gui.bridge.job_runner import JobRunner
from astroclf_gui.widgets.parts import button, row, text


class JobProgress(QWidget):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self.stage = text()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setMinimumWidth(140)
        self._left = text(role="muted")
        self.cancel = button("Cancel", self._cancel)
        self.cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(self.stage, self.bar, self._left, self.cancel))
        self.hide()
        jobs.started.connect(self._begin)
        jobs.progressed.connect(self._show_progress)
        jobs.ended.connect(self.hide)

    def _begin(self, title: str) -> None:
        self.cancel.setEnabled(True)
        self._show_progress(Progress(title, 0, 0, None))
        self.show()

    def _show_progress(self, progress: Progress) -> None:
        if self.cancel.isEnabled():
            self.stage.setText(progress.stage)
            self.bar.setRange(0, progress.total)
            self.bar.setValue(progress.done)
            self._left.setText(progress.time_left)

    def _cancel(self) -> None:
        self._show_progress(Progress("Stopping", 0, 0, None))
        self.cancel.setEnabled(False)
        self._jobs.cancel()
