"""Tiles for the rows in sight and just beyond. Memory does not grow with the list."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from astroclf_core.domain.labels import LabelEdit
from astroclf_core.domain.objects import Kind
from astroclf_core.project import Project
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.state.review_list import ReviewList
from astroclf_gui.widgets.tile import Sketch, Tile, sketch

_ROWS_AHEAD = 48
_MOST_KEPT = 1500


class TileStore(QObject):
    changed = Signal()

    def __init__(self, project: Project, listing: ReviewList) -> None:
        super().__init__(listing)
        self._project, self._listing = project, listing
        self._tiles: dict[int, Tile] = {}
        self._fresh: set[int] = set()
        self._requested: list[int] = []
        self.loader = Loader(self)

    def tile_at(self, row: int) -> Tile | None:
        return self._tiles.get(self._listing.place.keys[row])

    def need(self, first: int, stop: int) -> None:
        keys = self._listing.place.keys
        if self._fresh.issuperset(keys[first : stop + _ROWS_AHEAD // 4]):
            return
        nearby = keys[max(first - _ROWS_AHEAD // 2, 0) : stop + _ROWS_AHEAD]
        missing = [key for key in nearby if key not in self._fresh]
        if missing != self._requested:
            self._requested = missing
            self.loader.request(lambda: read_tiles(self._project, missing), self._receive)

    def apply(self, edit: LabelEdit) -> None:
        """Show a committed edit at once. A read already under way may predate it."""
        for key, _, label in edit.changes:
            if tile := self._tiles.get(key):
                self._tiles[key] = tile._replace(record=tile.record._replace(label=label).blinded())
        self._drop_request()

    def reload(self) -> None:
        """Old tiles stay on show until the new ones come."""
        self._fresh.clear()
        self._drop_request()

    def _drop_request(self) -> None:
        self.loader.forget()
        self._requested = []
        self.changed.emit()

    def _receive(self, tiles: list[Tile]) -> None:
        self._requested = []
        for tile in tiles:
            self._tiles.pop(tile.record.key, None)
            self._tiles[tile.record.key] = tile
            self._fresh.add(tile.record.key)
        for key in list(self._tiles)[:-_MOST_KEPT]:
            del self._tiles[key]
            self._fresh.discard(key)
        self.changed.emit()


def read_tiles(project: Project, keys: Sequence[int]) -> list[Tile]:
    pictures: dict[int, QImage | Sketch]
    if project.kind is Kind.IMAGE:
        pictures = {key: QImage.fromData(jpeg) for key, jpeg in project.thumbnails(keys).items()}
    else:
        bands = project.band_table()
        curves = project.curves(keys).items()
        pictures = {key: sketch(curve, bands.of_bands(curve)) for key, curve in curves}
    return [
        Tile(record.blinded(), pictures.get(record.key, [])) for record in project.records(keys)
    ]
