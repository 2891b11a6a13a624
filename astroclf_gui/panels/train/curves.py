"""Loss and accuracy by epoch: live during training, and afterwards from the run's record."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QWidget

from astroclf_core.domain.learning import EpochScores
from astroclf_gui.widgets.parts import STRETCH, column, row
from astroclf_gui.widgets.plots import LinePlot, Series

_REDRAW_AFTER_MS = 100


class LearningCurves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._epochs: dict[str, list[EpochScores]] = {}
        self.network = QComboBox()
        self.network.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.loss, self.accuracy = LinePlot("Loss", "epoch"), LinePlot("Accuracy", "epoch")
        self.setLayout(
            column(row(self.network, STRETCH), row(self.loss, self.accuracy, spacing=16))
        )
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_AFTER_MS)
        self._redraw.timeout.connect(self._draw)
        self.network.activated.connect(self._draw)
        self.hide()

    def show_history(self, history: Iterable[EpochScores]) -> None:
        self._epochs.clear()
        self.network.clear()
        for epoch in history:
            self.add(epoch)
        self.network.setCurrentIndex(0)
        self._draw()

    def add(self, epoch: EpochScores) -> None:
        if epoch.network not in self._epochs:
            self.network.addItem(epoch.network)
            self.network.setCurrentText(epoch.network)
        self._epochs.setdefault(epoch.network, []).append(epoch)
        if not self._redraw.isActive():
            self._redraw.start()

    def _draw(self) -> None:
        self.setVisible(bool(self._epochs))
        self.network.setVisible(len(self._epochs) > 1)
        epochs = self._epochs.get(self.network.currentText(), [])
        number, *columns = np.array([each[1:] for each in epochs], float).reshape(-1, 5).T
        for plot, own, watched in zip(
            (self.loss, self.accuracy), columns, columns[2:], strict=False
        ):
            named = enumerate((("training copies", own), ("not trained on", watched)))
            plot.plot([Series(name, number, y, n, n, len(number) < 30) for n, (name, y) in named])
