"""One band of a light curve on a plot. Plot items leak unless reused, so these are only hidden."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor

from astroclf_core.domain.arrays import Ints
from astroclf_core.lightcurves.display import DrawnCurve, Marks
from astroclf_gui.widgets.theme import theme

LIMIT_SYMBOL, MASKED_SYMBOL = "t", "x"
FARTHEST_RESIDUAL = 4.5


class BandItems:
    def __init__(self, plot: pg.PlotItem, residual_plot: pg.PlotItem) -> None:
        self.upper, self.lower = pg.PlotCurveItem(), pg.PlotCurveItem()
        self.spread = pg.FillBetweenItem(self.upper, self.lower)
        self.mean, self.overlay = pg.PlotCurveItem(antialias=True), pg.PlotCurveItem(antialias=True)
        self.bars = pg.PlotCurveItem(connect="pairs")
        self.points = pg.ScatterPlotItem(size=7, pen=None)
        self.residuals = pg.ScatterPlotItem(size=5, pen=None)
        self.rows: Ints = np.arange(0)
        """Which of the curve's points `points` shows."""
        self._items = (self.spread, self.mean, self.overlay, self.bars, self.points, self.residuals)
        for depth, item in enumerate(self._items):
            item.setZValue(depth)
            (residual_plot if item is self.residuals else plot).addItem(item, ignoreBounds=True)

    def hide(self) -> None:
        self.rows = np.arange(0)
        for item in self._items:
            item.hide()

    def draw(
        self, drawn: DrawnCurve, marks: Marks, band: int, symbol: str, in_magnitudes: bool
    ) -> None:
        curve, colour = drawn.curve, theme.band_colour(drawn.wavelengths[band])
        self.rows = rows = np.flatnonzero(curve.is_usable & (curve.band_index == band))
        is_masked = curve.is_masked[rows]
        symbols = np.where(marks.is_limit[rows], LIMIT_SYMBOL, symbol)
        symbols = np.where(is_masked, MASKED_SYMBOL, symbols).tolist()
        sizes = np.where(is_masked, 11, np.where(marks.is_limit[rows], 5, 7))
        self.points.setData(
            curve.mjd[rows], marks.value[rows], symbol=symbols, size=sizes, brush=colour
        )
        kept = rows[~is_masked]
        ends = np.column_stack([marks.low[kept], marks.high[kept]]).ravel()
        self.bars.setData(curve.mjd[kept].repeat(2), ends, pen=_faded(colour, 0.6), connect="pairs")
        self.points.show()
        self.bars.show()
        if drawn.fit is None or np.isnan(drawn.wavelengths[band]):
            return
        fit = drawn.fit
        mean, low, high = fit.lines(band, in_magnitudes)
        self.mean.setData(fit.mjd, mean, pen=colour, connect="finite")
        with QSignalBlocker(self.upper):  # the fill is worked out once, when both edges are set
            self.upper.setData(fit.mjd, high)
        self.lower.setData(fit.mjd, low)
        self.spread.setBrush(_faded(colour, 0.13))
        residuals = fit.residuals[kept].clip(-FARTHEST_RESIDUAL, FARTHEST_RESIDUAL)
        self.residuals.setData(curve.mjd[kept], residuals, symbol=symbol, brush=colour)
        for item in (self.mean, self.spread, self.residuals):
            item.show()
        if drawn.overlay is not None:
            dashed = pg.mkPen(colour, style=Qt.PenStyle.DashLine)
            mean, _, _ = drawn.overlay.lines(band, in_magnitudes)
            self.overlay.setData(drawn.overlay.mjd, mean, pen=dashed, connect="finite")
            self.overlay.show()


def _faded(colour: QColor, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded
