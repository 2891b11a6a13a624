"""One object in the grid: its picture, its label and, where the model disagrees, the prediction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QTransform

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.lightcurve import LightCurve
from astroclf_core.domain.records import ObjectRecord
from astroclf_gui.widgets.theme import theme

Sketch = list[tuple[float, QPolygonF]]
"""A light curve in the unit square: each band's wavelength and points."""

CAPTION_LINES = 2
_PADDING = 4
_MOST_SKETCHED_POINTS = 300
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Tile(NamedTuple):
    record: ObjectRecord
    picture: QImage | Sketch


def sketch(curve: LightCurve, wavelengths: Floats) -> Sketch:
    """Without error bars the worst points would mislead, so they are left out."""
    curve = curve.select(curve.is_usable & ~curve.is_limit & ~curve.is_masked)
    if not len(curve):
        return []
    is_clear = (curve.error < 2.5 * np.median(curve.error)) | (curve.flux > 5 * curve.error)
    curve = curve.select(is_clear)
    low, high = min(float(curve.flux.min()), 0), float(curve.flux.max())
    x = (curve.mjd - curve.mjd[0]) / (np.ptp(curve.mjd) or 1)
    unit = np.column_stack([x, 1 - (curve.flux - low) / (high - low or 1)])
    bands = []
    for index, wavelength in enumerate(wavelengths):
        points = unit[curve.band_index == index][:: 1 + len(curve) // _MOST_SKETCHED_POINTS]
        if len(points):
            polygon = create_qpolygonf(len(points))
            ndarray_from_qpolygonf(polygon)[:] = points
            bands.append((float(wavelength), polygon))
    return bands


def paint_tile(
    painter: QPainter,
    area: QRectF,
    tile: Tile | None,
    classes: Sequence[str],
    is_selected: bool,
    is_current: bool,
) -> None:
    painter.setPen(QPen(theme.colour("accent"), 2) if is_current else Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("selected" if is_selected else "window"))
    painter.drawRoundedRect(area, 6, 6)
    if tile is None:
        return
    line = painter.fontMetrics().height()
    inner = area.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
    picture = inner.adjusted(0, 0, 0, -CAPTION_LINES * line - 2)
    if isinstance(tile.picture, QImage):
        _paint_image(painter, picture, tile.picture)
    else:
        _paint_sketch(painter, picture, tile.picture)

    label, prediction = tile.record.label, tile.record.prediction
    caption = QRectF(inner.left() + 2, picture.bottom() + 3, inner.width() - 4, line)
    if label.class_name in classes:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.class_colour(classes.index(label.class_name)))
        painter.drawRoundedRect(QRectF(caption.left(), caption.center().y() - 4, 8, 8), 2, 2)
    mark = "✓" if label.source and label.source.is_personal and label.text else ""
    _write(
        painter,
        caption.adjusted(13 if label.class_name else 0, 0, 0, 0),
        (label.text or "unlabelled", mark),
        theme.colour("text" if label.text else "muted"),
    )
    if prediction and prediction.predicted and prediction.predicted != label.class_name:
        words = (f"→ {prediction.predicted}", f"{prediction.confidence:.0%}")
        colour = theme.colour("warning" if label.class_name else "muted")
        _write(painter, caption.translated(0, line), words, colour)


def _write(painter: QPainter, area: QRectF, words: tuple[str, str], colour: QColor) -> None:
    metrics, (left, right) = painter.fontMetrics(), words
    room = int(area.width()) - metrics.horizontalAdvance(right) - 3
    painter.setPen(colour)
    painter.drawText(area, _LEFT, metrics.elidedText(left, Qt.TextElideMode.ElideRight, room))
    painter.drawText(area, _RIGHT, right)


def _paint_image(painter: QPainter, area: QRectF, image: QImage) -> None:
    target = QRectF(area)
    target.setSize(image.size().toSizeF().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
    target.moveCenter(area.center())
    painter.drawImage(target, tinted(image))


def tinted(image: QImage) -> QImage:
    if (tint := theme.colour("tint")) == Qt.GlobalColor.white:
        return image
    shaded = image.convertToFormat(QImage.Format.Format_RGB32).copy()
    with QPainter(shaded) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
        painter.fillRect(shaded.rect(), tint)
    return shaded


def _paint_sketch(painter: QPainter, area: QRectF, bands: Sketch) -> None:
    painter.fillRect(area, theme.colour("base"))
    inner = area.adjusted(5, 6, -5, -6)
    onto_tile = QTransform(inner.width(), 0, 0, inner.height(), inner.left(), inner.top())
    for wavelength, unit_points in bands:
        points, colour = onto_tile.map(unit_points), theme.band_colour(wavelength)
        painter.setPen(QPen(colour, 2.2))
        painter.drawPoints(points)
        colour.setAlphaF(0.55)
        painter.setPen(QPen(colour, 0))
        painter.drawPolyline(points)
