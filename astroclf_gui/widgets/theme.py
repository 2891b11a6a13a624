"""Colours and icons. Widgets read `theme` as they paint, so a change reaches every view."""

from bisect import bisect
from string import Template

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from astroclf_core.domain.arrays import Bytes
from astroclf_core.domain.assets import resource_path, resource_table

THEMES = resource_table("themes.toml")
DEFAULT_THEME = "dark"

_BAND_EDGES = (4000, 5200, 5900, 7100, 8400, 9500)
_ICON_PIXELS = 128
_PALETTE = {
    "window": ("Window", "Midlight"),
    "base": ("Base", "Shadow"),
    "raised": ("Button", "AlternateBase", "ToolTipBase", "Light"),
    "border": ("Mid", "Dark"),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText", "HighlightedText", "BrightText"),
    "muted": ("PlaceholderText",),
    "selected": ("Highlight",),
    "accent": ("Accent", "Link"),
}


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name = ""

    def apply(self, name: str) -> None:
        name = name if name in THEMES else DEFAULT_THEME
        application = QApplication.instance()
        if name == self.name or not isinstance(application, QApplication):
            return
        if not self.name:
            application.setStyle("Fusion")
        self.name = name
        faint = mixed(self.colour("window"), self.colour("muted"), 0.55)
        palette = QPalette()
        for colour, roles in _PALETTE.items():
            for role in (QPalette.ColorRole[role] for role in roles):
                palette.setColor(role, self.colour(colour))
                if colour == "text":
                    palette.setColor(QPalette.ColorGroup.Disabled, role, faint)
        application.setPalette(palette)
        sheet = Template(resource_path("style.qss").read_text(encoding="utf-8"))
        application.setStyleSheet(sheet.safe_substitute(THEMES[name], faint=faint.name()))
        self.changed.emit()

    def colour(self, role: str) -> QColor:
        return QColor(THEMES[self.name or DEFAULT_THEME][role])

    def class_colour(self, position: int) -> QColor:
        colours = THEMES[self.name or DEFAULT_THEME]["classes"]
        return QColor(colours[position % len(colours)])

    def band_colour(self, wavelength: float) -> QColor:
        if wavelength != wavelength:  # NaN: an unknown band
            return self.colour("muted")
        return QColor(THEMES[self.name or DEFAULT_THEME]["bands"][bisect(_BAND_EDGES, wavelength)])

    def tinted(self, pixels: Bytes) -> Bytes:
        """An RGB image as the theme shows it: at night, in red."""
        tint = self.colour("tint")
        if tint == Qt.GlobalColor.white:
            return pixels
        shade = np.array([tint.redF(), tint.greenF(), tint.blueF()], np.float32)
        return np.asarray(pixels.max(axis=2, keepdims=True) * shade, np.uint8)

    def icon(self, name: str, role: str = "muted") -> QIcon:
        drawing = resource_path("icons", f"{name}.svg").read_text(encoding="utf-8")
        pixmap = _blank()
        with QPainter(pixmap) as painter:
            coloured = drawing.replace("currentColor", self.colour(role).name())
            QSvgRenderer(coloured.encode()).render(painter)
        return _in_every_mode(pixmap)

    def class_icon(self, position: int, key: str = "") -> QIcon:
        pixmap = _blank()
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.class_colour(position))
            painter.drawRoundedRect(pixmap.rect().adjusted(8, 8, -8, -8), 28, 28)
            font = painter.font()
            font.setPixelSize(80)
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(self.colour("base"))
            painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, key)
        return _in_every_mode(pixmap)


def mixed(first: QColor, second: QColor, share_of_second: float) -> QColor:
    def between(low: float, high: float) -> float:
        return low + (high - low) * share_of_second

    return QColor.fromRgbF(
        between(first.redF(), second.redF()),
        between(first.greenF(), second.greenF()),
        between(first.blueF(), second.blueF()),
    )


def _blank() -> QPixmap:
    pixmap = QPixmap(_ICON_PIXELS, _ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


def _in_every_mode(pixmap: QPixmap) -> QIcon:
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # Qt would tint it
    return icon


theme = Theme()
