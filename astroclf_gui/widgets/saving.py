"""Any plot as a PNG or SVG file."""

from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from astroclf_core.domain.errors import FileError
from astroclf_core.formats.atomic import replacing
from astroclf_gui.widgets.theme import theme

_PNG_SCALE = 2


def savable(widget: QWidget) -> None:
    """Give it a context menu that saves it."""
    action = QAction("Save as PNG or SVG…", widget)
    action.triggered.connect(lambda: _ask(widget))
    widget.addAction(action)
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    widget.setProperty("is_savable", True)


def save_a_plot_in(parent: QWidget) -> bool:
    """The one under the mouse, or else the largest in sight. False if there is none."""
    plots = [
        each
        for each in parent.findChildren(QWidget)
        if each.property("is_savable") and each.isVisible()
    ]
    if plots:
        _ask(max(plots, key=lambda each: (each.underMouse(), each.width() * each.height())))
    return bool(plots)


def save_picture(widget: QWidget, path: Path) -> None:
    QApplication.sendPostedEvents()
    with replacing(path) as draft:
        draft.touch()  # Qt would not say why it cannot write
        if path.suffix.lower() == ".svg":
            drawing = QSvgGenerator()
            drawing.setFileName(str(draft))
            drawing.setSize(widget.size())
            drawing.setViewBox(widget.rect())
            drawing.setResolution(widget.logicalDpiX())
            _paint(widget, drawing)
        else:
            image = QImage(widget.size() * _PNG_SCALE, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(_PNG_SCALE)
            _paint(widget, image)
            if not image.save(str(draft)):
                raise FileError(path, "cannot be written")


def _paint(widget: QWidget, device: QImage | QSvgGenerator) -> None:
    with QPainter(device) as painter:
        painter.fillRect(widget.rect(), theme.colour("window"))
        QWidget.render(widget, painter, QPoint())


def _ask(widget: QWidget) -> None:
    name, kind = QFileDialog.getSaveFileName(
        widget, "Save the plot", "plot.png", "PNG (*.png);;SVG (*.svg)"
    )
    if name:
        is_named = Path(name).suffix.lower() in (".png", ".svg")
        save_picture(widget, Path(name if is_named else f"{name}.{kind[:3].lower()}"))
