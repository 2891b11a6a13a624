"""A message that stays until it is dismissed, and never takes the keyboard."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from astroclf_gui.widgets.parts import button, column, row, text


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.message = text(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.details = QPlainTextEdit(readOnly=True)
        self.details.setMaximumHeight(150)
        self._more = button("Details", lambda: self.details.setVisible(self.details.isHidden()))
        dismiss = button("Dismiss", self.hide)
        for part in (self.message, self._more, dismiss):
            part.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        top = row(4, self.message, self._more, dismiss)
        top.setStretchFactor(self.message, 1)
        self.setLayout(column(top, self.details, margin=8))
        self.hide()

    def announce(self, message: str, details: str, is_problem: bool) -> None:
        self.message.setText(message)
        self.details.setPlainText(details)
        self.details.hide()
        self._more.setVisible(bool(details))
        self.setProperty("role", "problem" if is_problem else "notice")
        self.style().polish(self)
        self.show()
