"""Why a label is doubted, beside the nearest labelled objects."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from astroclf_core.domain.query import Query, Queue
from astroclf_core.project import Project
from astroclf_core.review.doubt import reasons
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.state.tile_store import read_tiles
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import column, text
from astroclf_gui.widgets.tile import Tile, paint_tile

_TILE_WIDTH, _TILE_HEIGHT = 104, 108


def _read_evidence(project: Project, key: int) -> tuple[str, list[Tile]]:
    record = project.records([key])[0].blinded()
    tiles = read_tiles(project, record.doubt.neighbours) if record.doubt else []
    why = reasons(record, [tile.record for tile in tiles])
    if record.label.is_confirmed:
        why = "A person has decided this one, so it leaves the queue."
    elif not record.doubt:
        why = "It was labelled after the run, whose prediction differs."
    return why, [tile._replace(record=tile.record._replace(prediction=None)) for tile in tiles]


class Evidence(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._loader = workspace, Loader(self)
        self.why, self.neighbours = text(wrap=True), _Neighbours(workspace)
        self.why.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.why.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = column(self.why, self.neighbours, spacing=2)
        layout.setContentsMargins(10, 8, 10, 0)
        self.setLayout(layout)
        self._loader.failed.connect(workspace.failed)
        workspace.listing.selection_changed.connect(self._request)
        workspace.objects_changed.connect(self._request)
        self.hide()

    def _request(self) -> None:
        listing, project = self._workspace.listing, self._workspace.project
        self.setVisible(listing.place.query.queue is Queue.LIKELY_WRONG)
        if not self.isHidden() and (key := listing.current_key) is not None:
            self._loader.request(lambda: _read_evidence(project, key), self._show)

    def _show(self, evidence: tuple[str, list[Tile]]) -> None:
        why, self.neighbours.tiles = evidence
        self.why.setText(why)
        self.neighbours.update()


class _Neighbours(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.tiles: list[Tile] = []
        self.setFixedHeight(_TILE_HEIGHT)
        self.setToolTip("Its nearest labelled objects. Click to review them with it.")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        height = _TILE_HEIGHT + self.fontMetrics().height()  # the second caption line is never used
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            for place, tile in enumerate(self.tiles):
                area = QRectF(place * _TILE_WIDTH, 0, _TILE_WIDTH - 4, height)
                paint_tile(painter, area, tile, self._workspace.overview.classes, False, False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tiles and (key := self._workspace.listing.current_key) is not None:
            self._workspace.show(
                Query(Queue.CHOSEN, keys=(key, *(tile.record.key for tile in self.tiles)))
            )
