"""Each class with its key and its probability. A click gives that class."""

from collections.abc import Mapping

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QIcon, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from astroclf_gui.widgets.theme import theme

_MOST_LINES = 8
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class ProbabilityBars(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[int, str, float | None]] = []
        self._label: str | None = None
        self._icons: dict[tuple[str, int, str], QIcon] = {}
        self._keys: list[str] = []
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_probabilities(
        self, classes: Mapping[str, str], probabilities: Mapping[str, float], label: str | None
    ) -> None:
        """`classes` gives each one's key. Of many, only the label and the likeliest show."""
        ranked = sorted(classes, key=lambda name: (name != label, -probabilities.get(name, 0)))
        self.lines = [
            (position, name, probabilities.get(name))
            for position, name in enumerate(classes)
            if name in ranked[:_MOST_LINES]
        ]
        self._label, self._keys = label, list(classes.values())
        self.setFixedHeight(len(self.lines) * self._line_height())
        self.update()

    def _line_height(self) -> int:
        return self.fontMetrics().height() + 8

    def mousePressEvent(self, event: QMouseEvent) -> None:
        line = int(event.position().y()) // self._line_height()
        if event.button() == Qt.MouseButton.LeftButton and 0 <= line < len(self.lines):
            self.chosen.emit(self.lines[line][1])

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, height = self.fontMetrics(), self._line_height()
        widest = max((metrics.horizontalAdvance(name) for _, name, _ in self.lines), default=0)
        name_width = min(widest + 4, self.width() * 2 // 5)
        bar_left = height + 14 + name_width
        bar_width = self.width() - bar_left - metrics.horizontalAdvance("0.00") - 14
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, (position, name, probability) in enumerate(self.lines):
                area = QRect(0, line * height, self.width(), height)
                painter.setPen(Qt.PenStyle.NoPen)
                if name == self._label:
                    painter.setBrush(theme.colour("selected"))
                    painter.drawRoundedRect(area, 4, 4)
                if probability is not None:
                    shares = (
                        (theme.colour("border"), 1),
                        (theme.class_colour(position), probability),
                    )
                    for colour, share in shares:
                        painter.setBrush(colour)
                        bar = QRectF(bar_left, area.center().y() - 3, bar_width * share, 8)
                        painter.drawRoundedRect(bar, 3, 3)
                self._icon(position).paint(
                    painter, QRect(4, area.top() + 3, height - 6, height - 6)
                )
                painter.setPen(theme.colour("text"))
                shown = metrics.elidedText(name, Qt.TextElideMode.ElideRight, name_width)
                painter.drawText(area.adjusted(height + 5, 0, 0, 0), _MIDDLE, shown)
                if probability is not None:
                    right = _MIDDLE | Qt.AlignmentFlag.AlignRight
                    painter.drawText(area.adjusted(0, 0, -6, 0), right, f"{probability:.2f}")

    def _icon(self, position: int) -> QIcon:
        if (look := (theme.name, position, self._keys[position])) not in self._icons:
            self._icons[look] = theme.class_icon(*look[1:])
        return self._icons[look]
