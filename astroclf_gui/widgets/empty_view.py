"""What stands in for a view with nothing in it: why, and what to do next."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QWidget

from astroclf_gui.widgets.parts import STRETCH, button, column, row, text
from astroclf_gui.widgets.theme import theme


class EmptyView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._icon_name = "all"
        self._action: QAction | None = None
        self._icon = QLabel()
        self.title = text(role="title")
        self._advice = text(role="muted", wrap=True)
        self._advice.setFixedWidth(420)
        self.button = button("", self._trigger, "primary")
        for label in (self._icon, self.title, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        centred = (row(STRETCH, part, STRETCH) for part in (self._advice, self.button))
        self.setLayout(column(STRETCH, self._icon, self.title, *centred, STRETCH, spacing=12))
        theme.changed.connect(self._draw_icon)

    def explain(self, icon: str, title: str, advice: str, action: QAction | None = None) -> None:
        self._icon_name, self._action = icon, action
        self.title.setText(title)
        self._advice.setText(advice)
        self._advice.setMinimumHeight(self._advice.heightForWidth(self._advice.width()))
        self.button.setVisible(action is not None)
        self.button.setText(action.text().replace("&", "") if action else "")
        self._draw_icon()

    def _draw_icon(self) -> None:
        self._icon.setPixmap(theme.icon(self._icon_name).pixmap(56, 56))

    def _trigger(self) -> None:
        if self._action:
            self._action.trigger()
