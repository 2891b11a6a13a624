"""An active region's frames in order of time. A stretch of them is labelled with one key."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QListWidgetItem

from astroclf_core.domain.objects import TIME_COLUMN
from astroclf_core.project import Project
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.state.tile_store import read_tiles
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.theme import theme
from astroclf_gui.widgets.tile import Tile, tinted

_PICTURE = QSize(78, 44)


def _read_frames(project: Project, key: int) -> list[tuple[Tile, str]]:
    keys = project.frames(key)
    times = (
        project.column(TIME_COLUMN, keys)
        if keys and TIME_COLUMN in [c.name for c in project.columns]
        else {}
    )
    return [
        (tile, str(times.get(tile.record.key, ""))[5:16].replace("T", " "))
        for tile in read_tiles(project, keys)
    ]


class FrameStrip(QListWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.keys: list[int] = []
        self._loader = Loader(self)
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setWrapping(False)
        self.setSpacing(4)
        self.setIconSize(_PICTURE)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setProperty("role", "strip")
        self.setToolTip("This region's frames. Drag across some, or press [ and ], then a digit.")
        self.setFixedHeight(_PICTURE.height() + 2 * self.fontMetrics().height() + 24)
        self.itemSelectionChanged.connect(self._share_selection)
        self._loader.failed.connect(workspace.failed)
        workspace.listing.selection_changed.connect(self._show_selection)
        self.hide()

    def show_frames_of(self, key: int, has_region: bool) -> None:
        self._loader.forget()
        if has_region:
            self._loader.request(lambda: _read_frames(self._workspace.project, key), self._fill)
        else:
            self._fill([])

    def widen(self, step: int) -> None:
        """Add the frame before the selection, or the one after it."""
        rows = [index.row() for index in self.selectedIndexes()]
        if rows and (item := self.item((max(rows) if step > 0 else min(rows)) + step)):
            item.setSelected(True)
            self.scrollToItem(item)

    def _fill(self, frames: Sequence[tuple[Tile, str]]) -> None:
        self.keys = [tile.record.key for tile, _ in frames]
        classes = self._workspace.overview.classes
        self.setVisible(len(frames) > 1)
        self.blockSignals(True)
        self.clear()
        for tile, time in frames:
            label, picture = tile.record.label, tile.picture
            item = QListWidgetItem(f"{time}\n{label.text or '–'}", self)
            if isinstance(picture, QImage):
                icon = QIcon(pixmap := QPixmap.fromImage(tinted(picture)))
                icon.addPixmap(pixmap, QIcon.Mode.Selected)
                item.setIcon(icon)
            if label.class_name in classes:
                item.setForeground(theme.class_colour(classes.index(label.class_name)))
        self.blockSignals(False)
        self._show_selection()

    def _show_selection(self) -> None:
        listing = self._workspace.listing
        chosen = set(listing.place.stretch or [listing.current_key])
        self.blockSignals(True)
        for line, key in enumerate(self.keys):
            self.item(line).setSelected(key in chosen)
        self.blockSignals(False)
        if len(chosen) == 1 and self.selectedItems():
            self.scrollToItem(
                self.selectedItems()[0], QAbstractItemView.ScrollHint.PositionAtCenter
            )

    def _share_selection(self) -> None:
        rows = sorted(index.row() for index in self.selectedIndexes())
        self._workspace.listing.select_stretch([self.keys[line] for line in rows])
