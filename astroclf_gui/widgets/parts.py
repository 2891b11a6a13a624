"""Small building blocks. They show text as text, whatever markup a user's names hold."""

import html
from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

STRETCH = None
"""In a row or column: the space that is left over."""

Part = QWidget | QLayout | int | None


def text(content: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    label = QLabel(content, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    label.setProperty("role", role)
    return label


def tooltip(content: str) -> str:
    return f"<p>{html.escape(content)}</p>".replace("\n", "<br>") if content else ""


class ElidedText(QLabel):
    """One line that never widens the window."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def setText(self, content: str) -> None:
        super().setText(content)
        self.setToolTip(tooltip(content))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, area.width()
        )
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)


def button(caption: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(caption, autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(lambda: on_click())
    return made


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(layout: QBoxLayout, parts: Iterable[Part], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part, stretch=int(isinstance(part, ElidedText)))
    return layout


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class Switch(QWidget):
    """A choice of two, side by side. `switched` says whether it is now the second."""

    switched = Signal(bool)

    def __init__(self, captions: tuple[str, str]) -> None:
        super().__init__()
        self.first, self.second = QToolButton(), QToolButton()
        for choice, caption in zip((self.first, self.second), captions, strict=True):
            choice.setText(caption)
            choice.setCheckable(True)
            choice.setAutoExclusive(True)
            choice.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(self.first, self.second, spacing=2))
        self.first.setChecked(True)
        self.second.toggled.connect(self.switched)


class PlainTable(QTableWidget):
    """Rows of text, to read and not to edit. Columns from `first_figure` on align right."""

    def __init__(self, header: Sequence[str] = (), first_figure: int | None = None) -> None:
        super().__init__()
        self._first_figure = first_figure
        self.setProperty("role", "plain")
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.horizontalHeader().setHighlightSections(False)
        self.set_header(header)

    def set_header(self, header: Sequence[str]) -> None:
        self.setColumnCount(len(header))
        for number, title in enumerate(header):
            self.setHorizontalHeaderItem(number, self._cell(title, number))

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        self.setRowCount(len(rows))
        for line, cells in enumerate(rows):
            for number, content in enumerate(cells):
                self.setItem(line, number, self._cell(content, number))
        self.resizeColumnsToContents()

    def _cell(self, content: str, number: int) -> QTableWidgetItem:
        is_figure = self._first_figure is not None and number >= self._first_figure
        side = Qt.AlignmentFlag.AlignRight if is_figure else Qt.AlignmentFlag.AlignLeft
        cell = QTableWidgetItem(content)
        cell.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
        cell.setToolTip(tooltip(content) if len(content) > 20 else "")
        return cell


def figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"
