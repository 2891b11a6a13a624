"""Queues, classes and the filter. Everything here that counts objects can be clicked."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from astroclf_core.domain.query import Query, Queue
from astroclf_gui.state.wording import QUEUE_TITLES, queue_icon
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import button, column, text, tooltip
from astroclf_gui.widgets.theme import theme

_ONLY_IF_FILLED = (Queue.CHANGED, Queue.POOR_FITS, Queue.CONFLICTS, Queue.NEW)


class Sidebar(QWidget):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace = workspace
        self.items: dict[Query, QTreeWidgetItem] = {}
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setProperty("role", "sidebar")
        self.tree.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keyboard stays with the grid
        self.tree.setIconSize(QSize(18, 18))
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        add = button("Add classes…", actions["add_classes"].trigger)
        add.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.filter = QLineEdit(placeholderText="such as r < 17", clearButtonEnabled=True)
        self.filter.setProperty("role", "filter")
        self.filter.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.filter.setToolTip(
            tooltip(
                "Any catalogue column, or id, ra, dec, label, "
                "predicted, p_CLASS, confidence, doubt or outlier.\n"
                'For example: g - r > 0.6 and predicted != "spiral"\nEnter applies it.'
            )
        )
        self.setLayout(column(self.tree, add, text("FILTER", "heading"), self.filter, margin=8))
        self.setMinimumWidth(170)

        self.tree.itemClicked.connect(self._open)
        self.filter.returnPressed.connect(lambda: workspace.filter(self.filter.text().strip()))
        for clear in self.filter.findChildren(QToolButton):
            clear.clicked.connect(lambda: workspace.filter(""))
        workspace.overview_changed.connect(self._show_counts)
        workspace.counts.changed.connect(self._show_counts)
        workspace.listing.replaced.connect(self._show_query)
        theme.changed.connect(self._rebuild)
        self._rebuild()

    def step(self, steps: int) -> None:
        """Open the next queue or class, or the one before."""
        queries = [query for query, item in self.items.items() if not item.isHidden()]
        shown = replace(self._workspace.listing.place.query, where="")
        place = queries.index(shown) + steps if shown in queries else 0
        self._workspace.show(queries[place % len(queries)])

    def _open(self, item: QTreeWidgetItem) -> None:
        for query, each in self.items.items():
            if each is item:
                self._workspace.show(query)

    def _rebuild(self) -> None:
        overview = self._workspace.overview
        self._classes = list(overview.class_keys.items())
        self.items.clear()
        self.tree.clear()
        self._add_heading("QUEUES")
        for queue in QUEUE_TITLES:
            self._add(Query(queue), QUEUE_TITLES[queue], theme.icon(queue_icon(queue)))
        self._add_heading("CLASSES")
        for position, (name, key) in enumerate(self._classes):
            self._add(Query(Queue.CLASS, name), name, theme.class_icon(position, key))
        self._show_counts()
        self._mark_query()

    def _add_heading(self, title: str) -> None:
        item = QTreeWidgetItem(self.tree)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setSizeHint(0, QSize(0, 2 * self.fontMetrics().height()))
        self.tree.setItemWidget(item, 0, text(title, "heading"))

    def _add(self, query: Query, title: str, icon: QIcon) -> None:
        item = self.items[query] = QTreeWidgetItem(self.tree, [title, ""])
        item.setIcon(0, icon)
        item.setToolTip(0, tooltip(title) if query.class_name else "")
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        item.setForeground(1, theme.colour("muted"))

    def _show_counts(self) -> None:
        overview = self._workspace.overview
        if list(overview.class_keys.items()) != self._classes:
            self._rebuild()
        for query, item in self.items.items():
            count = overview.summary.classes.get(query.class_name or "")
            count = (self._workspace.counts.sizes | overview.queue_sizes).get(query.queue, count)
            item.setHidden(query.queue in _ONLY_IF_FILLED and not count and not item.isSelected())
            item.setText(1, "" if count is None else f"{count:,}")
            item.setFirstColumnSpanned(count is None)  # or others' long counts would clip its title

    def _show_query(self) -> None:
        if not self.filter.hasFocus():
            self.filter.setText(self._workspace.listing.place.query.where)
        self._mark_query()

    def _mark_query(self) -> None:
        shown = replace(self._workspace.listing.place.query, where="")
        for query, item in self.items.items():
            item.setSelected(query == shown)
