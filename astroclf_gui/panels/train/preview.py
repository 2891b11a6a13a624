"""What a network would be fed, under the settings in the form."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QGridLayout, QLabel, QWidget

import astroclf_core as engine
from astroclf_core.domain.arrays import Bytes
from astroclf_core.domain.runs import RunPlan
from astroclf_core.project import Project
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.widgets.parts import STRETCH, button, column, row, text
from astroclf_gui.widgets.theme import theme

_SIDE = 130
_WINDOW = 860, 520


class InputPreview(QDialog):
    def __init__(self, parent: QWidget, project: Project, plan: RunPlan) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"What {plan.recipe} is fed")
        self.pictures: list[QLabel] = []
        self.message = text("Preparing a few images…", "muted", wrap=True)
        self._grid = QGridLayout()
        self.setLayout(
            column(self._grid, self.message, row(STRETCH, button("Close", self.reject)), margin=16)
        )
        self.resize(*_WINDOW)  # before the pictures come, so that it is centred at its real size
        loader = Loader(self)
        loader.failed.connect(lambda failure: self.message.setText(failure.message))
        loader.request(
            lambda: engine.preview_inputs(project, plan.recipe, plan.settings), self._show
        )
        self.finished.connect(loader.close)
        self.finished.connect(self.deleteLater)

    def _show(self, rows: list[list[Bytes]]) -> None:
        self.message.hide()
        for place, title in enumerate(("IMAGE", "PREPARED", "AUGMENTED COPIES")):
            self._grid.addWidget(text(title, "heading"), 0, place, 1, 1 + (place == 2))
        for line, images in enumerate(rows, start=1):
            for place, pixels in enumerate(map(theme.tinted, images)):
                height, width, _ = pixels.shape
                image = QImage(
                    pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888
                )
                scaled = image.scaled(
                    _SIDE,
                    _SIDE,
                    Qt.AspectRatioMode.KeepAspectRatio,
                    Qt.TransformationMode.SmoothTransformation,
                )
                self.pictures.append(QLabel(pixmap=QPixmap.fromImage(scaled.copy())))
                self.pictures[-1].setMinimumSize(scaled.size())
                self._grid.addWidget(self.pictures[-1], line, place)
