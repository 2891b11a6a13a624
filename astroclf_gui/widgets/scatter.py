"""A scatter plot with a lasso. It draws a sample of the points in sight, so any number is quick."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_gui.widgets.parts import column, text
from astroclf_gui.widgets.plots import Legend, plain_plot, style_axes
from astroclf_gui.widgets.saving import savable
from astroclf_gui.widgets.theme import theme

MOST_DRAWN = 12_000

_RESAMPLE_AFTER_MS = 120


class LassoBox(pg.ViewBox):  # type: ignore[misc]
    """A drag draws a lasso. With Shift, or the middle button, it pans."""

    lassoed = Signal(object)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self._corners: list[tuple[float, float]] = []
        self._outline = pg.PlotCurveItem(antialias=True)
        self._outline.setZValue(10)
        self.addItem(self._outline, ignoreBounds=True)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.button() != Qt.MouseButton.LeftButton or event.modifiers() or axis is not None:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        if event.isStart():
            self._corners = [self.mapToView(event.buttonDownPos()).toTuple()]
        self._corners.append(self.mapToView(event.pos()).toTuple())
        closed = np.array([*self._corners, self._corners[0]])
        self._outline.setData(*closed.T, pen=pg.mkPen(theme.colour("text"), width=1.5))
        if event.isFinish():
            self._outline.clear()
            self.lassoed.emit(closed)


class ScatterPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.box = LassoBox()
        self.canvas, self.title, self._legend = plain_plot(self.box), text(role="title"), Legend()
        self.items: list[pg.ScatterPlotItem] = []  # one for each colour, reused
        self._xy: Floats = np.empty((2, 0))
        self._places: Ints = np.arange(0)
        self._groups: Sequence[tuple[str, QColor]] = ()
        self._resample = QTimer(self, singleShot=True, interval=_RESAMPLE_AFTER_MS)
        self._resample.timeout.connect(self._draw)
        self.box.sigRangeChanged.connect(self._moved)
        self.setLayout(column(self.title, self.canvas, self._legend, spacing=6))
        savable(self)
        style_axes(self.canvas, "", "")

    def show_points(
        self,
        xy: Floats,
        places: Ints,
        groups: Sequence[tuple[str, QColor]],
        labels: tuple[str, str],
    ) -> None:
        """`xy` is (2, points) in a random order, and `places` index `groups`."""
        is_new, self._xy, self._places, self._groups = xy is not self._xy, xy, places, groups
        style_axes(self.canvas, *labels)
        if is_new:
            self.fit()
        counts = np.bincount(places, minlength=len(groups))
        self._legend.list_entries(
            ("●", colour, f"{name} {n:,}")
            for (name, colour), n in zip(groups, counts, strict=True)
            if n
        )
        self._draw()

    def fit(self) -> None:
        """A few wild values must not squeeze all the rest into a corner."""
        if self._xy.size:
            low, first, last, high = np.percentile(
                self._xy[:, :50_000], (0, 0.5, 99.5, 100), axis=1
            )
            low = np.maximum(low, first - (last - first) / 2)
            high = np.minimum(high, last + (last - first) / 2)
            self.box.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.04)

    def _moved(self) -> None:
        if len(self._places) > MOST_DRAWN:
            self._resample.start()

    def _draw(self) -> None:
        (left, right), (low, high) = self.box.viewRange()
        x, y = self._xy
        rows = np.arange(len(x))
        if len(x) > MOST_DRAWN:
            rows = np.flatnonzero((x >= left) & (x <= right) & (y >= low) & (y <= high))[
                :MOST_DRAWN
            ]
        while len(self.items) < len(self._groups):
            self.items.append(pg.ScatterPlotItem(pen=None))
            self.box.addItem(self.items[-1], ignoreBounds=True)
        for item in self.items[len(self._groups) :]:
            item.clear()
        for place, (item, (_, colour)) in enumerate(zip(self.items, self._groups, strict=False)):
            own = rows[self._places[rows] == place]
            item.setData(x[own], y[own], brush=colour, size=6 if len(rows) < 4000 else 4)
            item.setZValue(-len(own))  # rare classes on top
