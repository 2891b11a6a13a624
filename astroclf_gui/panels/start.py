"""The start page: new, open, recent, demo."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QListWidget, QListWidgetItem, QWidget

from astroclf_core.project import Project
from astroclf_gui.state.preferences import recent_projects
from astroclf_gui.widgets.parts import STRETCH, button, column, holding, row, text
from astroclf_gui.widgets.theme import theme

# Action, icon and caption.
_CARDS = (
    ("new", "new", "New project\nFor your images or light curves"),
    ("open", "open", "Open a project\nCarry on where you left off"),
    ("demo_galaxies", "galaxy", "Galaxy demo\nSimulated images"),
    ("demo_supernovae", "supernova", "Supernova demo\nSimulated light curves"),
    ("demo_sunspots", "sun", "Sunspot demo\nSimulated regions"),
)


class StartPage(QWidget):
    project_chosen = Signal(Path)

    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._logo = QLabel()
        self.cards = {}
        grid = QGridLayout()
        grid.setSpacing(12)
        for place, (name, _, caption) in enumerate(_CARDS):
            spaced = "  " + caption.replace("\n", "\n  ")
            self.cards[name] = button(spaced, actions[name].trigger, "card")
            self.cards[name].setIconSize(QSize(32, 32))
            self.cards[name].setAutoDefault(True)  # so that Enter presses it
            line, width = (0, 3) if place < 2 else (1, 2)
            grid.addWidget(self.cards[name], line, (place - 2 * line) * width, 1, width)
        for place in range(6):
            grid.setColumnStretch(place, 1)
        self._recent_heading = text("RECENT", "heading")
        self.recent = QListWidget()
        self.recent.setMaximumHeight(220)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setProperty("role", "sidebar")
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        slogan = text("Label a few, train in seconds, and review what the model doubts.", "muted")
        brand = row(
            self._logo, column(text("astroclf", "brand"), slogan, spacing=0), STRETCH, spacing=16
        )
        middle = holding(
            column(STRETCH, brand, 20, grid, 12, self._recent_heading, self.recent, STRETCH)
        )
        middle.setFixedWidth(760)
        self.setLayout(row(STRETCH, middle, STRETCH))
        self.recent.itemClicked.connect(self._choose)
        self.recent.itemActivated.connect(self._choose)
        theme.changed.connect(self._draw_icons)
        self._draw_icons()

    def showEvent(self, event: QShowEvent) -> None:
        self.recent.clear()
        for folder in filter(Project.exists, recent_projects()):
            item = QListWidgetItem(f"{folder.name}   —   {folder.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(folder))
        for part in (self._recent_heading, self.recent):
            part.setVisible(self.recent.count() > 0)

    def _draw_icons(self) -> None:
        self._logo.setPixmap(theme.icon("galaxy", "accent").pixmap(72, 72))
        for name, icon, _ in _CARDS:
            self.cards[name].setIcon(theme.icon(icon, "accent"))

    def _choose(self, item: QListWidgetItem) -> None:
        if self.isVisible():  # where one click activates, it would choose twice
            self.project_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
