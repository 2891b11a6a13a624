"""The grid beside the inspector, or what to do when the list is empty."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QStackedWidget

from astroclf_core.domain.objects import REGION_COLUMN, Kind
from astroclf_core.domain.query import Queue
from astroclf_gui.panels.review.evidence import Evidence
from astroclf_gui.panels.review.inspector import Inspector
from astroclf_gui.state.overview import MODEL_QUEUES
from astroclf_gui.state.wording import ABOUT_THE_AUDIT, query_title, queue_icon
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.empty_view import EmptyView
from astroclf_gui.widgets.parts import ElidedText, column, holding, row, text
from astroclf_gui.widgets.tile_grid import TileGrid

_WHEN_EMPTY = {
    Queue.LIKELY_WRONG: "The model agrees with every label that nobody has confirmed.",
    Queue.LEAST_CERTAIN: "No unlabelled object has a prediction.",
    Queue.MOST_USEFUL: "Every object has a label. Check those that are likely wrong next.",
    Queue.OUTLIERS: "Every object is like some that the model trained on.",
    Queue.DUPLICATES: "No two objects are nearly the same.",
    Queue.CHANGED: "The two runs agree on every object that both predicted.",
    Queue.CONFLICTS: "Every disagreement with another reviewer is settled.",
    Queue.POOR_FITS: "Every light curve was fitted, with a reduced χ² of 3 or less.",
    Queue.UNLABELLED: "Every object has a label. Check those that are likely wrong next.",
    Queue.UNSURE: "Press U on an object to put it aside here.",
    Queue.JUNK: "Press J on an artefact, and the model will flag its like as outliers.",
    Queue.CLASS: "No object has this label yet. Pick a queue on the left, and press its digit.",
}


class ReviewPanel(QStackedWidget):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace, self._actions = workspace, actions
        listing, tiles = workspace.listing, workspace.tiles
        self.grid = TileGrid(tiles.tile_at)
        self.inspector = Inspector(workspace)
        self.evidence, self.empty = Evidence(workspace), EmptyView()
        self.title, self.position = ElidedText("title"), text(role="muted")
        self._hint = ElidedText("muted")
        self._hint.setContentsMargins(10, 5, 10, 5)
        left = column(
            row(self.title, self.position, margin=10),
            self.grid,
            self.evidence,
            self._hint,
            spacing=0,
        )
        left.setStretchFactor(self._hint, 0)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        has_pairs = any(each.name == REGION_COLUMN for each in workspace.project.columns)
        self._splitter.setObjectName("review-pairs" if has_pairs else "review")
        self._splitter.addWidget(holding(left))
        self._splitter.addWidget(self.inspector)
        self._splitter.setSizes([3700, 6300] if has_pairs else [5800, 4200])
        self.addWidget(self._splitter)
        self.addWidget(self.empty)
        self.setFocusProxy(self.grid)

        self.grid.moved.connect(listing.move)
        self.grid.extended.connect(listing.extend)
        self.grid.toggled.connect(listing.toggle)
        self.grid.rows_shown.connect(tiles.need)
        tiles.changed.connect(self.grid.viewport().update)
        listing.replaced.connect(self._show_list)
        listing.lengthened.connect(self._show_length)
        listing.selection_changed.connect(self._show_selection)
        workspace.overview_changed.connect(self._show_overview)
        self._show_overview()

    def _show_list(self) -> None:
        listing = self._workspace.listing
        self.grid.set_count(len(listing))
        self.title.setText(query_title(listing.place.query))
        was_empty = self.currentWidget() is self.empty
        self.setCurrentWidget(self._splitter if len(listing) else self.empty)
        if was_empty and len(listing) and self.isVisible():
            self.grid.setFocus()
        self._show_overview()

    def _show_selection(self) -> None:
        place = self._workspace.listing.place
        self.grid.set_selection(place.current, place.selected)
        self._show_position()

    def _show_length(self) -> None:
        self.grid.set_count(len(self._workspace.listing))
        self._show_position()

    def _show_position(self) -> None:
        place = self._workspace.listing.place
        count = len(place.stretch or place.selected)
        what = "frames selected" if place.stretch else "selected"
        chosen = f"{count:,} {what} · " if count > 1 else ""
        self.position.setText(f"{chosen}{place.current + 1:,} of {len(place.keys):,}")

    def _show_overview(self) -> None:
        overview = self._workspace.overview
        self.grid.set_look(
            overview.classes, 0.72 if overview.summary.kind is Kind.LIGHTCURVE else 1
        )
        hints = ["Digits label" if overview.classes else "L names a class"]
        if overview.current_run and self._workspace.listing.place.query.queue is not Queue.AUDIT:
            hints.append("Enter accepts the prediction")
        self._hint.setText(" · ".join([*hints, "U unsure", "J junk", "? all keys"]))
        self._explain_emptiness()

    def _explain_emptiness(self) -> None:
        overview, query = self._workspace.overview, self._workspace.listing.place.query
        icon, title = queue_icon(query.queue), query_title(query)
        if not overview.summary.objects:
            advice = "Drop images, light curves or whole folders on this window, or choose them."
            self.empty.explain("import", "Add your data", advice, self._actions["import"])
        elif query.queue in MODEL_QUEUES and not overview.current_run:
            advice = "This queue needs a model. Label a few objects of each class, then train."
            self.empty.explain(icon, title, advice, self._actions["retrain"])
        elif query.queue in MODEL_QUEUES and not overview.has_predictions:
            advice = "This queue needs predictions. The model is trained, and has not made any yet."
            self.empty.explain(icon, title, advice, self._actions["predict"])
        elif query.queue is Queue.AUDIT and not overview.queue_sizes[Queue.AUDIT]:
            self.empty.explain(icon, title, ABOUT_THE_AUDIT, self._actions["draw_audit"])
        elif query.where:
            advice = "No object here passes the filter. Change it or clear it on the left."
            self.empty.explain(icon, "Nothing passes the filter", advice)
        else:
            advice = _WHEN_EMPTY.get(query.queue, "Pick another queue on the left.")
            self.empty.explain(icon, f"{title}: none", advice)
