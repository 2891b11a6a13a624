"""The large view of an image: zoom, stretch, bands, and what is drawn over it."""

from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QWidget

from astroclf_core.domain.arrays import Bytes, Floats
from astroclf_core.domain.image import Image
from astroclf_core.imaging.display import Stretch, natural_stretch, render
from astroclf_core.imaging.overlays import field_contours, heat_colours
from astroclf_gui.widgets.parts import ElidedText, button, column, row
from astroclf_gui.widgets.saving import savable
from astroclf_gui.widgets.theme import theme

_COLOUR, _BOTH = "colour", "both"


class Rendering(NamedTuple):
    panes: list[Bytes]
    """RGB. A solar pair has two."""
    contours: Bytes | None = None
    """RGBA, over the first."""


class Look(NamedTuple):
    """The reviewer's choices, which carry over to the next image."""

    stretch: Stretch | None = None
    band: str = _COLOUR
    has_contours: bool = True

    def of(self, image: Image) -> Rendering:
        is_pair = image.is_solar and len(image.bands) > 1
        chosen = [image.bands.index(self.band)] if self.band in image.bands else []
        bands: list[int | None] = [*chosen] or ([0, 1] if is_pair else [None])
        panes = [render(image, self.stretch or natural_stretch(image), band) for band in bands]
        shows_field = is_pair and self.has_contours and bands[0] == 0
        return Rendering(panes, field_contours(image) if shows_field else None)


class ImageView(QWidget):
    look_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.look = Look()
        self._rendering = Rendering([])
        self._canvas = pg.GraphicsLayoutWidget()
        self._canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._canvas.ci.setContentsMargins(0, 0, 0, 0)
        self._canvas.ci.setSpacing(4)
        savable(self._canvas)
        self.boxes = [
            pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
            for _ in range(2)
        ]
        self.items = [pg.ImageItem(axisOrder="row-major", autoDownsample=True) for _ in range(2)]
        self.contours, self.heat = (pg.ImageItem(axisOrder="row-major") for _ in range(2))
        for box, item in zip(self.boxes, self.items, strict=True):
            box.addItem(item)
        for overlay in (self.contours, self.heat):
            self.boxes[0].addItem(overlay, ignoreBounds=True)
        self._canvas.addItem(self.boxes[0], 0, 0)
        for own, other in (self.boxes, self.boxes[::-1]):
            own.sigRangeChangedManually.connect(
                lambda _, own=own, other=other: other.setRange(own.viewRect(), padding=0)
            )

        self.stretch = QComboBox()
        self.stretch.setToolTip("Stretch (S)")
        self.stretch.addItems(list(Stretch))
        self.band = QComboBox()
        self.band.setToolTip("Bands (B)")
        self.band.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.note = ElidedText("muted")
        fit = button("Reset zoom", self.fit)
        fit.setToolTip("Show the whole image (F). Scroll to zoom, and drag to pan.")
        for control in (self.stretch, self.band, fit):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.stretch.textActivated.connect(lambda name: self._restyle(stretch=Stretch(name)))
        self.band.textActivated.connect(lambda name: self._restyle(band=name))
        self.setLayout(
            column(self._canvas, row(self.stretch, self.band, self.note, fit), spacing=6)
        )
        theme.changed.connect(self._draw)
        self._draw()

    def show_image(self, image: Image | None, rendering: Rendering, note: str = "") -> None:
        """`rendering` is `look.of(image)`, which the caller has worked out off the GUI thread."""
        self.stretch.setEnabled(image is not None)
        self.band.setEnabled(image is not None and len(image.bands) > 1)
        if image is not None:
            self.stretch.setCurrentText(self.look.stretch or natural_stretch(image))
            together = _BOTH if image.is_solar else _COLOUR
            self.band.clear()
            self.band.addItems([together, *image.bands] if len(image.bands) > 1 else ["one band"])
            self.band.setCurrentText(self.look.band)
            note = note or f"{image.pixels.shape[2]} × {image.pixels.shape[1]} pixels"
        self.note.setText(note)
        self.show_rendering(rendering)

    def show_rendering(self, rendering: Rendering) -> None:
        old, self._rendering = self._rendering, rendering
        if (len(rendering.panes) > 1) != (len(old.panes) > 1):
            if len(rendering.panes) > 1:
                self._canvas.addItem(self.boxes[1], 0, 1)
            else:
                self._canvas.removeItem(self.boxes[1])
        self.heat.clear()
        self._draw()
        if [each.shape for each in old.panes] != [each.shape for each in rendering.panes]:
            self.fit()  # otherwise the zoom carries over

    def show_heat(self, heat: Floats, side: float) -> None:
        """Over a square of that side in the middle of the image."""
        height, width, _ = self._rendering.panes[0].shape
        self.heat.setImage(_tinted(heat_colours(heat)), levels=(0, 255))
        self.heat.setRect(QRectF((width - side) / 2, (height - side) / 2, side, side))

    def next_stretch(self) -> None:
        self._restyle(stretch=Stretch(_following(self.stretch)))

    def next_band(self) -> None:
        self._restyle(band=_following(self.band))

    def toggle_contours(self) -> None:
        self._restyle(has_contours=not self.look.has_contours)

    def zoom(self, factor: float) -> None:
        for box in self.boxes:
            box.scaleBy((1 / factor, 1 / factor))

    def fit(self) -> None:
        for box in self.boxes:
            box.enableAutoRange()

    def _restyle(self, **choices: Any) -> None:
        self.look = self.look._replace(**choices)
        self.look_changed.emit()

    def _draw(self) -> None:
        self._canvas.setBackground(theme.colour("base"))
        panes, contours = self._rendering
        for item in (*self.items[len(panes) :], self.contours):
            item.clear()
        for item, pixels in zip(self.items, panes, strict=False):
            item.setImage(theme.tinted(pixels), levels=(0, 255))
        if contours is not None:
            self.contours.setImage(_tinted(contours), levels=(0, 255))
            self.contours.setRect(QRectF(0, 0, panes[0].shape[1], panes[0].shape[0]))


def _tinted(rgba: Bytes) -> Bytes:
    return np.dstack([theme.tinted(rgba[..., :3]), rgba[..., 3]])


def _following(choices: QComboBox) -> str:
    choices.setCurrentIndex((choices.currentIndex() + 1) % max(choices.count(), 1))
    return choices.currentText()
