"""The confusion matrix. Rows are labels, columns are predictions, and a cell can be opened."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from astroclf_gui.widgets.parts import tooltip
from astroclf_gui.widgets.theme import mixed, theme

_SMALLEST_CELL = (48, 28)
_LARGEST_CELL = (150, 110)


class ConfusionView(QTableWidget):
    cell_opened = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self._classes: Sequence[str] = ()
        self._counts: Sequence[Sequence[int]] = ()
        self._as_fractions = False
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().setMaximumWidth(170)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setSectionsClickable(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.cellClicked.connect(self._open)
        self.cellActivated.connect(self._open)
        theme.changed.connect(self._fill)

    def show_matrix(self, classes: Sequence[str], counts: Sequence[Sequence[int]]) -> None:
        self._classes, self._counts = classes, counts
        self._fill()

    def show_fractions(self, as_fractions: bool) -> None:
        self._as_fractions = as_fractions
        self._fill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._size_cells()

    def _size_cells(self) -> None:
        room = (self.viewport().width(), self.viewport().height())
        headers = (self.horizontalHeader(), self.verticalHeader())
        for header, length, low, high in zip(
            headers, room, _SMALLEST_CELL, _LARGEST_CELL, strict=True
        ):
            header.setDefaultSectionSize(min(max(length // max(header.count(), 1), low), high))

    def _fill(self) -> None:
        self.setRowCount(len(self._classes))
        self.setColumnCount(len(self._classes))
        self.setHorizontalHeaderLabels(self._classes)
        self.setVerticalHeaderLabels(self._classes)
        for line, counts in enumerate(self._counts):
            for number, count in enumerate(counts):
                self.setItem(line, number, self._cell(line, number, count / (sum(counts) or 1)))
        self._size_cells()

    def _cell(self, line: int, number: int, fraction: float) -> QTableWidgetItem:
        count = self._counts[line][number]
        cell = QTableWidgetItem(f"{fraction:.2f}" if self._as_fractions else f"{count:,}")
        cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        # Shaded by the share of the row, so that a rare class is as visible as a common one.
        depth = 0.9 * fraction**0.6
        full = theme.colour("accent" if line == number else "warning")
        cell.setBackground(mixed(theme.colour("base"), full, depth))
        cell.setForeground(
            theme.colour("on_accent" if depth > 0.6 else "text" if count else "muted")
        )
        names = f"labelled {self._classes[line]} and predicted {self._classes[number]}"
        cell.setToolTip(tooltip(f"{count:,} {names}"))
        return cell

    def _open(self, line: int, number: int) -> None:
        if self._counts[line][number]:
            self.cell_opened.emit(self._classes[line], self._classes[number])
