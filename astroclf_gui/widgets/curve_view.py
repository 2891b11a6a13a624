"""The large view of a light curve: points with errors, and the fit with its error band."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from astroclf_core.lightcurves.display import DrawnCurve
from astroclf_gui.widgets.parts import ElidedText, button, column, row
from astroclf_gui.widgets.theme import theme

_SYMBOLS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "star": "★", "p": "⬟", "x": "✖"}


class _BandItems:
    """One band's drawing. Plot items leak unless they are reused, so these are never removed."""

    def __init__(self, plot: pg.PlotItem) -> None:
        self.upper, self.lower = pg.PlotCurveItem(), pg.PlotCurveItem()
        self.spread = pg.FillBetweenItem(self.upper, self.lower)
        self.mean = pg.PlotCurveItem(antialias=True)
        self.bars = pg.PlotCurveItem(connect="pairs")
        self.points = pg.ScatterPlotItem(size=7, pen=None)
        self._items = (self.spread, self.mean, self.bars, self.points)
        for depth, item in enumerate(self._items):
            item.setZValue(depth)
            plot.addItem(item, ignoreBounds=True)

    def hide(self) -> None:
        for item in self._items:
            item.hide()

    def draw(self, drawn: DrawnCurve, band: int, symbol: str) -> None:
        colour = theme.band_colour(drawn.wavelengths[band])
        curve = drawn.curve.select(drawn.curve.is_usable & (drawn.curve.band_index == band))
        self.points.setData(curve.mjd, curve.flux, symbol=symbol, brush=colour)
        ends = np.column_stack([curve.flux - curve.error, curve.flux + curve.error])
        colour.setAlphaF(0.6)
        self.bars.setData(curve.mjd.repeat(2), ends.ravel(), pen=colour, connect="pairs")
        fit = drawn.fit
        is_fitted = fit is not None and bool(np.isfinite(drawn.wavelengths[band]))
        if fit is not None and is_fitted:
            colour.setAlphaF(1)
            self.mean.setData(fit.mjd, fit.mean[band], pen=colour)
            self.upper.setData(fit.mjd, fit.mean[band] + fit.uncertainty[band])
            self.lower.setData(fit.mjd, fit.mean[band] - fit.uncertainty[band])
            colour.setAlphaF(0.15)
            self.spread.setBrush(colour)
        for item, is_shown in zip(self._items, (is_fitted, is_fitted, True, True), strict=True):
            item.setVisible(is_shown)


class CurveView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._drawn: DrawnCurve | None = None
        self.bands: list[_BandItems] = []
        self._canvas = pg.PlotWidget(enableMenu=False)
        self._canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._plot = self._canvas.getPlotItem()
        self._plot.hideButtons()
        self._plot.setContentsMargins(2, 8, 8, 2)
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.note = ElidedText("muted")
        fit = button("Reset zoom", self.fit)
        fit.setToolTip("Show the whole curve (F). Scroll to zoom, and drag to pan.")
        fit.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self._canvas, self._legend, row(self.note, fit), spacing=4))
        theme.changed.connect(self._draw)
        self._draw()

    def show_curve(self, drawn: DrawnCurve) -> None:
        self._drawn = drawn
        self.note.setText(f"GP: {drawn.fit.summary}" if drawn.fit else f"No fit: {drawn.problem}")
        self._draw()
        self.fit()

    def zoom(self, factor: float) -> None:
        self._plot.getViewBox().scaleBy(x=1 / factor)

    def fit(self) -> None:
        if self._drawn is None:
            return
        curve = self._drawn.curve.select(self._drawn.curve.is_usable)
        if len(curve):
            # One point from a cloudy night must not flatten the rest.
            usual = np.median(curve.error)
            reach = 2 * usual - np.maximum(curve.error, usual)
            low, high = min((curve.flux - reach).min(), 0), (curve.flux + reach).max()
            days = (curve.mjd[0] - 2, curve.mjd[-1] + 2)
            self._plot.setRange(xRange=days, yRange=(float(low), float(high)), padding=0.05)

    def _draw(self) -> None:
        drawn = self._drawn
        self._canvas.setBackground(theme.colour("base"))
        unit = "µJy" if drawn is None or drawn.curve.is_calibrated else "no zero point"
        for side, title in (("bottom", "MJD"), ("left", f"flux ({unit})")):
            axis = self._plot.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(theme.colour("border"))
            axis.setTextPen(theme.colour("muted"))
            axis.setLabel(title, color=theme.colour("muted").name())
        for items in self.bands:
            items.hide()
        if drawn is None:
            return
        while len(self.bands) < len(drawn.curve.bands):
            self.bands.append(_BandItems(self._plot))
        entries = []
        for place, band in enumerate(np.argsort(drawn.wavelengths, kind="stable")):
            symbol, glyph = list(_SYMBOLS.items())[place % len(_SYMBOLS)]
            self.bands[place].draw(drawn, band, symbol)
            colour = theme.band_colour(drawn.wavelengths[band]).name()
            name = html.escape(drawn.curve.bands[band])
            entries.append(f'<span style="color:{colour}">{glyph}</span>&nbsp;{name}')
        self._legend.setText(" &nbsp; ".join(entries))
