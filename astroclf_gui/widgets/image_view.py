"""The large view of an image: zoom, stretch and bands."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QWidget

from astroclf_core.domain.arrays import Bytes
from astroclf_core.domain.image import Image
from astroclf_core.imaging.display import Stretch, natural_stretch, render
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.widgets.parts import ElidedText, button, column, row
from astroclf_gui.widgets.theme import theme

_COLOUR = "colour"


class Look(NamedTuple):
    """The reviewer's choices, which carry over to the next image."""

    stretch: Stretch | None = None
    band: str = _COLOUR

    def of(self, image: Image) -> Bytes:
        band = image.bands.index(self.band) if self.band in image.bands else None
        return render(image, self.stretch or natural_stretch(image), band)


class ImageView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.look = Look()
        self._image: Image | None = None
        self._pixels: Bytes | None = None
        self._renderer = Loader(self)
        self._canvas = pg.GraphicsView()
        self._canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
        self.item = pg.ImageItem(axisOrder="row-major", autoDownsample=True)
        self._canvas.setCentralItem(self.box)
        self.box.addItem(self.item)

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
        self.stretch.textActivated.connect(self._choose_stretch)
        self.band.textActivated.connect(self._choose_band)
        self.setLayout(
            column(self._canvas, row(self.stretch, self.band, self.note, fit), spacing=6)
        )
        theme.changed.connect(self._draw)
        self._draw()

    def show_image(self, image: Image | None, pixels: Bytes | None, note: str = "") -> None:
        """`pixels` are `look.of(image)`, which the caller has worked out off the GUI thread."""
        self._renderer.forget()
        old, self._image, self._pixels = self._pixels, image, pixels
        self.stretch.setEnabled(image is not None)
        self.band.setEnabled(image is not None and len(image.bands) > 1)
        if image is not None:
            self.stretch.setCurrentText(self.look.stretch or natural_stretch(image))
            self.band.clear()
            self.band.addItems([_COLOUR, *image.bands] if len(image.bands) > 1 else ["one band"])
            self.band.setCurrentText(self.look.band)
            note = note or f"{image.pixels.shape[2]} × {image.pixels.shape[1]} pixels"
        self.note.setText(note)
        self._draw()
        if old is None or pixels is None or old.shape != pixels.shape:  # else the zoom carries over
            self.fit()

    def next_stretch(self) -> None:
        self._choose_stretch(_following(self.stretch))

    def next_band(self) -> None:
        self._choose_band(_following(self.band))

    def zoom(self, factor: float) -> None:
        self.box.scaleBy((1 / factor, 1 / factor))

    def fit(self) -> None:
        self.box.enableAutoRange()

    def _choose_stretch(self, name: str) -> None:
        self.stretch.setCurrentText(name)
        self._restyle(self.look._replace(stretch=Stretch(name)))

    def _choose_band(self, name: str) -> None:
        self.band.setCurrentText(name)
        self._restyle(self.look._replace(band=name))

    def _restyle(self, look: Look) -> None:
        self.look = look
        if (image := self._image) is not None:
            self._renderer.request(lambda: look.of(image), self._take_pixels)

    def _take_pixels(self, pixels: Bytes) -> None:
        self._pixels = pixels
        self._draw()

    def _draw(self) -> None:
        self._canvas.setBackground(theme.colour("base"))
        pixels, tint = self._pixels, theme.colour("tint")
        if pixels is None:
            self.item.clear()
            return
        if tint != Qt.GlobalColor.white:
            shade = np.array([tint.redF(), tint.greenF(), tint.blueF()], np.float32)
            pixels = (pixels.max(axis=2, keepdims=True) * shade).astype(np.uint8)
        self.item.setImage(pixels, levels=(0, 255))


def _following(choices: QComboBox) -> str:
    return choices.itemText((choices.currentIndex() + 1) % max(choices.count(), 1))
