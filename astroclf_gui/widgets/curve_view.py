"""The large view of a light curve: points, the fit with its error band, and the residuals."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from astroclf_core.domain.fits import KERNEL_NAMES, KernelName, fit_status
from astroclf_core.lightcurves.display import DrawnCurve
from astroclf_gui.widgets.band_items import FARTHEST_RESIDUAL, BandItems
from astroclf_gui.widgets.parts import STRETCH, ElidedText, Switch, button, column, holding, row
from astroclf_gui.widgets.plots import Legend, plain_plot, style_axes
from astroclf_gui.widgets.saving import savable
from astroclf_gui.widgets.theme import mixed, theme

_SYMBOLS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "star": "★", "p": "⬟"}
_CLICK_PIXELS = 9
_AXIS_WIDTH = 52


class CurveView(QWidget):
    point_clicked = Signal(int)
    overlay_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.drawn: DrawnCurve | None = None
        self.bands: list[BandItems] = []
        self.shades: list[pg.LinearRegionItem] = []
        self.canvas, self._residuals = plain_plot(), plain_plot()
        self._plot = self.canvas.getPlotItem()
        self._plot.hideAxis("bottom")
        self._residuals.setXLink(self.canvas)
        self._residuals.setMouseEnabled(y=False)
        self._residuals.setYRange(-FARTHEST_RESIDUAL, FARTHEST_RESIDUAL, padding=0.08)
        self._residuals.getAxis("left").setTicks([[(n, str(n)) for n in (-3, 0, 3)]])
        self._residuals.showGrid(y=True, alpha=1)
        self._residuals.setFixedHeight(7 * self.fontMetrics().height())
        for canvas in (self.canvas, self._residuals):
            canvas.getAxis("left").setWidth(_AXIS_WIDTH)
        self._legend, self.note = Legend(), ElidedText("muted")
        self.axis = Switch(("Flux", "Mag"))
        self.axis.setToolTip("Flux or magnitudes (M)")
        self.kernel = QComboBox()
        self.kernel.addItem("no other kernel")
        for name in KERNEL_NAMES:
            self.kernel.addItem(name, name)
        self.kernel.setToolTip("Overlay the fit with another kernel, dashed (K)")
        reset = button("Reset zoom", self.fit)
        reset.setToolTip("Show the whole curve (F). Scroll to zoom, and drag to pan.")
        for control in (self.kernel, reset):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        plots = column(self.canvas, self._residuals, spacing=0)
        controls = row(self.axis, self.kernel, STRETCH, reset)
        figure = holding(column(plots, self._legend, spacing=3))
        savable(figure)
        layout = column(figure, row(self.note), controls, spacing=3)
        layout.setStretchFactor(figure, 1)
        self.setLayout(layout)

        self.canvas.scene().sigMouseClicked.connect(self._clicked)
        self.axis.switched.connect(self._redraw_whole)
        self.kernel.currentIndexChanged.connect(self.overlay_changed)
        theme.changed.connect(self._draw)
        self._draw()

    @property
    def overlay(self) -> KernelName | None:
        name: KernelName | None = self.kernel.currentData()
        return name

    @property
    def _in_magnitudes(self) -> bool:
        return self.axis.second.isChecked()

    def show_curve(self, drawn: DrawnCurve, keep_zoom: bool) -> None:
        self.drawn = drawn
        self.note.setText(_about(drawn))
        self._draw()
        if not keep_zoom:
            self.fit()
        for view in (self.canvas, self._residuals):
            view.scene().prepareForPaint()  # left to the paint itself, this asks for a second one

    def next_axis(self) -> None:
        (self.axis.first if self._in_magnitudes else self.axis.second).setChecked(True)

    def next_kernel(self) -> None:
        self.kernel.setCurrentIndex((self.kernel.currentIndex() + 1) % self.kernel.count())

    def zoom(self, factor: float) -> None:
        self._plot.getViewBox().scaleBy(x=1 / factor)

    def fit(self) -> None:
        if self.drawn is None or not (usable := self.drawn.curve.is_usable).any():
            return
        curve = self.drawn.curve.select(usable)
        # One point from a cloudy night must not flatten the rest.
        usual = np.median(curve.error)
        reach = np.where(
            curve.flux > 5 * curve.error, curve.error, 2 * usual - curve.error.clip(usual)
        )
        low, high = min((curve.flux - reach).min(), 0), (curve.flux + reach).max()
        if self._in_magnitudes:
            values = self.drawn.marks(True).value[usable]
            low, high = values.min() - 0.2, values.max() + 0.3
        days = (curve.mjd[0] - 4, curve.mjd[-1] + 4)
        self._plot.setRange(xRange=days, yRange=(float(low), float(high)), padding=0.05)

    def position_of(self, point: int) -> QPoint:
        """Where one of the curve's points is on the canvas."""
        assert self.drawn is not None
        place = (self.drawn.curve.mjd[point], self.drawn.marks(self._in_magnitudes).value[point])
        position: QPoint = self.canvas.mapFromScene(self._plot.vb.mapViewToScene(pg.Point(*place)))
        return position

    def _clicked(self, event: Any) -> None:
        if self.drawn is None or event.button() != Qt.MouseButton.LeftButton or event.double():
            return
        box, curve = self._plot.getViewBox(), self.drawn.curve
        click, (width, height) = box.mapSceneToView(event.scenePos()), box.viewPixelSize()
        values = self.drawn.marks(self._in_magnitudes).value
        pixels = np.hypot((curve.mjd - click.x()) / width, (values - click.y()) / height)
        pixels = np.where(curve.is_usable, pixels, np.inf)
        if len(pixels) and pixels.min() <= _CLICK_PIXELS:
            self.point_clicked.emit(int(pixels.argmin()))

    def _redraw_whole(self) -> None:
        self._draw()
        self.fit()

    def _draw(self) -> None:
        drawn, in_magnitudes = self.drawn, self._in_magnitudes
        titles = ("flux (µJy)", "AB magnitude")
        if drawn is not None and not drawn.curve.is_calibrated:
            titles = ("flux (no zero point)", "relative magnitude")
        style_axes(self.canvas, "", titles[in_magnitudes])
        style_axes(self._residuals, "MJD", "σ")
        self._plot.invertY(in_magnitudes)
        for item in (*self.bands, *self.shades):
            item.hide()
        if drawn is None:
            return
        while len(self.bands) < len(drawn.curve.bands):
            self.bands.append(BandItems(self._plot, self._residuals.getPlotItem()))
        marks, entries = drawn.marks(in_magnitudes), []
        for place, band in enumerate(np.argsort(drawn.wavelengths, kind="stable")):
            symbol, glyph = list(_SYMBOLS.items())[place % len(_SYMBOLS)]
            self.bands[place].draw(drawn, marks, band, symbol, in_magnitudes)
            entries.append(
                (glyph, theme.band_colour(drawn.wavelengths[band]), drawn.curve.bands[band])
            )
        muted = theme.colour("muted")
        entries += [("▼", muted, "5σ limit")] if marks.is_limit.any() else []
        entries += [("✖", muted, "masked")] if drawn.curve.masked else []
        entries += [("▒", muted, "extrapolated")] if drawn.fit else []
        self._legend.list_entries(entries)
        self._shade(drawn.fit.extrapolated if drawn.fit else [])

    def _shade(self, spans: list[tuple[float, float]]) -> None:
        while len(self.shades) < len(spans):
            self.shades.append(pg.LinearRegionItem(movable=False, pen=pg.mkPen(None)))
            self.shades[-1].setZValue(-1)
            self._plot.addItem(self.shades[-1], ignoreBounds=True)
        for shade, span in zip(self.shades, spans, strict=False):
            shade.setBrush(mixed(theme.colour("base"), theme.colour("muted"), 0.16))
            shade.setRegion(span)
            shade.show()


def _about(drawn: DrawnCurve) -> str:
    if drawn.fit is None:
        return f"No fit: {drawn.problem}."
    quality = " (poor)" if fit_status(drawn.fit.reduced_chi2) == "poor" else ""
    chi2, days = drawn.fit.reduced_chi2, drawn.fit.time_scale
    about = f"Reduced χ² {chi2:.2f}{quality}, time scale {days:.0f} d."
    if drawn.overlay is not None:
        return f"{about} Dashed: χ² {drawn.overlay.reduced_chi2:.2f}."
    return f"{about} Click a point to mask it."
