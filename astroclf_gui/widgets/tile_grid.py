"""A virtual grid. Qt's list view lays out every row, so this one works only on those in sight."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from astroclf_gui.widgets.parts import tooltip
from astroclf_gui.widgets.theme import theme
from astroclf_gui.widgets.tile import CAPTION_LINES, Tile, paint_tile

_GAP = 6
_TILE_WIDTHS = range(90, 271, 30)
_LONGEST_SCROLL = 2**30
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


class TileGrid(QAbstractScrollArea):
    """It shows a selection and asks for changes to it; its owner keeps the selection."""

    moved = Signal(int)
    extended = Signal(int)
    toggled = Signal(int)
    rows_shown = Signal(int, int)

    def __init__(self, tile_at: Callable[[int], Tile | None]) -> None:
        super().__init__()
        self._tile_at = tile_at
        self._count, self._current = 0, 0
        self._selected: frozenset[int] = frozenset()
        self._classes: Sequence[str] = ()
        self._tile_width, self._aspect = 120, 1.0
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setAccessibleName("Objects")
        self.setMinimumWidth(200)

    def set_count(self, count: int) -> None:
        self._count = count
        self._lay_out()

    def set_look(self, classes: Sequence[str], aspect: float) -> None:
        """`aspect` is a picture's height over its width."""
        self._classes = classes
        if aspect != self._aspect:
            self._aspect = aspect
            self._lay_out()
        self.viewport().update()

    def set_selection(self, current: int, selected: frozenset[int]) -> None:
        self._current, self._selected = current, selected
        self._reveal_current()

    def resize_tiles(self, steps: int) -> None:
        width = self._tile_width + steps * _TILE_WIDTHS.step
        self._tile_width = width if width in _TILE_WIDTHS else self._tile_width
        self._lay_out()

    def tile_area(self, index: int) -> QRectF:
        columns, width, height = self._geometry()
        top = index // columns * height - self.verticalScrollBar().value()
        return QRectF(_GAP + index % columns * width, _GAP + top, width - _GAP, height - _GAP)

    def _geometry(self) -> tuple[int, int, int]:
        """The number of columns, and the distance from tile to tile across and down."""
        room = self.viewport().width() - _GAP
        columns = max(1, room // self._tile_width)
        width = max(room // columns, 2 * _GAP)
        caption = CAPTION_LINES * self.fontMetrics().height()
        return columns, width, round(width * self._aspect) + caption + 2

    def _lay_out(self) -> None:
        columns, _, height = self._geometry()
        total, bar = -(-self._count // columns) * height + _GAP, self.verticalScrollBar()
        bar.setRange(0, min(max(0, total - self.viewport().height()), _LONGEST_SCROLL))
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(height // 4)
        self._reveal_current()

    def _reveal_current(self) -> None:
        area, bar = self.tile_area(self._current), self.verticalScrollBar()
        below = area.bottom() + _GAP - self.viewport().height()
        bar.setValue(bar.value() + round(min(area.top() - _GAP, max(below, 0))))
        self.viewport().update()

    def _index_at(self, point: QPointF) -> int | None:
        columns, width, height = self._geometry()
        line = int(point.y() + self.verticalScrollBar().value() - _GAP / 2) // height
        index = line * columns + min(int(point.x() - _GAP / 2) // width, columns - 1)
        return index if 0 <= index < self._count else None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        columns, _, height = self._geometry()
        top = self.verticalScrollBar().value()
        first = top // height * columns
        stop = min(self._count, ((top + self.viewport().height()) // height + 1) * columns)
        self.rows_shown.emit(first, stop)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colour("base"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for index in range(first, stop):
                marks = (index in self._selected, index == self._current)
                area = self.tile_area(index)
                paint_tile(painter, area, self._tile_at(index), self._classes, *marks)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            index = self._index_at(event.pos().toPointF())
            tile = None if index is None else self._tile_at(index)
            QToolTip.showText(event.globalPos(), tooltip(tile.record.id) if tile else "", self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._index_at(event.position())) is not None:
            signals = {_SHIFT: self.extended, _CONTROL: self.toggled}
            signals.get(event.modifiers(), self.moved).emit(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        if event.buttons() and not event.modifiers() and index not in (None, self._current):
            self.extended.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        columns, _, height = self._geometry()
        page = columns * max(1, self.viewport().height() // height)
        steps: dict[int, int] = {
            Qt.Key.Key_Left: -1,
            Qt.Key.Key_Right: 1,
            Qt.Key.Key_Up: -columns if self._current >= columns else 0,
            Qt.Key.Key_Down: columns,
            Qt.Key.Key_PageUp: -page,
            Qt.Key.Key_PageDown: page,
            Qt.Key.Key_Home: -self._count,
            Qt.Key.Key_End: self._count,
            Qt.Key.Key_Escape: 0,
        }
        if event.key() not in steps or not self._count:
            event.ignore()
            return
        index = min(max(self._current + steps[event.key()], 0), self._count - 1)
        (self.extended if event.modifiers() & _SHIFT else self.moved).emit(index)
