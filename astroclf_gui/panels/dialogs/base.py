"""What the dialogs share."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from astroclf_gui.state.preferences import recall, remember
from astroclf_gui.widgets.parts import column, text


class Dialog(QDialog):
    """Shown with `open`, so that it needs no event loop of its own."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(520)
        self.complaint = text(role="warning", wrap=True)
        self.complaint.hide()
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = self._buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.confirm.setProperty("role", "primary")
        self.confirm.setDefault(True)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)

    def set_body(self, *parts: QWidget | QLayout) -> None:
        self.setLayout(column(*parts, self.complaint, self._buttons, margin=16, spacing=10))

    def complain(self, message: str) -> None:
        self.complaint.setText(message)
        self.complaint.show()


def last_folder() -> str:
    return str(recall("folder", str(Path.home())))


def picked(name: str) -> Path | None:
    """A file dialog's answer. The next dialog starts beside it."""
    if not name:
        return None
    remember("folder", str(Path(name).parent))
    return Path(name)
