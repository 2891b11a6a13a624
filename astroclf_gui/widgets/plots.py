"""Plots in the theme's colours."""

import html
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel, QWidget

from astroclf_gui.widgets.parts import column, text
from astroclf_gui.widgets.saving import savable
from astroclf_gui.widgets.theme import theme

_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)
_GLYPHS = ("━━", "╍╍", "┅┅")


def plain_plot(box: pg.ViewBox | None = None) -> pg.PlotWidget:
    canvas = pg.PlotWidget(enableMenu=False, viewBox=box)
    canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # its holder's menu serves
    canvas.getPlotItem().hideButtons()
    canvas.getPlotItem().setContentsMargins(2, 8, 10, 2)
    return canvas


def style_axes(canvas: pg.PlotWidget, bottom: str, left: str) -> None:
    canvas.setBackground(theme.colour("base"))
    for side, title in (("bottom", bottom), ("left", left)):
        axis = canvas.getPlotItem().getAxis(side)
        axis.enableAutoSIPrefix(False)
        axis.setPen(theme.colour("border"))
        axis.setTextPen(theme.colour("muted"))
        axis.setLabel(html.escape(title), color=theme.colour("muted").name())


class Legend(QLabel):
    """Under a plot, where it hides no data."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)

    def list_entries(self, entries: Iterable[tuple[str, QColor, str]]) -> None:
        """Each is a glyph, its colour and a name."""
        shown = (
            f'<span style="color:{colour.name()}">{glyph}</span> {html.escape(name)}'
            for glyph, colour, name in entries
        )
        self.setText(" &nbsp; ".join(each.replace("> ", ">&nbsp;") for each in shown))


class Series(NamedTuple):
    name: str
    x: ArrayLike
    y: ArrayLike
    """For a histogram, one fewer than `x`."""
    colour: int
    """A position among the theme's class colours."""
    dash: int = 0
    has_markers: bool = False


class LinePlot(QWidget):
    def __init__(
        self, title: str, x_label: str, y_label: str = "", box: pg.ViewBox | None = None
    ) -> None:
        super().__init__()
        self.title = text(title, "title")
        self.labels = (x_label, y_label)
        self.series: Sequence[Series] = ()
        self.canvas, self._legend = plain_plot(box), Legend()
        self.canvas.setMouseEnabled(False, False)
        self.canvas.showGrid(y=True, alpha=0.6)
        self._items: list[pg.PlotDataItem] = []  # reused, or they leak
        self._nothing = text(role="muted", wrap=True)
        self.setLayout(column(self.title, self._nothing, self.canvas, self._legend, spacing=6))
        self.canvas.setMinimumSize(200, 140)
        savable(self)
        theme.changed.connect(self._draw)
        self.plot(())

    def plot(self, series: Sequence[Series], when_empty: str = "") -> None:
        self.series = [each for each in series if np.isfinite(each.y).any()]
        self._nothing.setText(when_empty)
        self._nothing.setVisible(bool(when_empty) and not self.series)
        self._draw()

    def _draw(self) -> None:
        style_axes(self.canvas, *self.labels)
        while len(self._items) < len(self.series):
            self._items.append(self.canvas.plot(antialias=True))
        for item in self._items[len(self.series) :]:
            item.clear()
        for item, each in zip(self._items, self.series, strict=False):
            colour = theme.class_colour(each.colour)
            is_histogram = np.size(each.x) > np.size(each.y)
            fill = QColor(colour)
            fill.setAlphaF(0.2)
            item.setData(
                np.asarray(each.x, float),
                np.asarray(each.y, float),
                pen=pg.mkPen(colour, width=2, style=_DASHES[each.dash]),
                connect="finite",
                symbol="o" if each.has_markers else None,
                symbolBrush=colour,
                symbolPen=None,
                symbolSize=7,
                stepMode="center" if is_histogram else None,
                fillLevel=0 if is_histogram else None,
                fillBrush=fill,
            )
        self._legend.list_entries(
            (_GLYPHS[each.dash], theme.class_colour(each.colour), each.name) for each in self.series
        )
