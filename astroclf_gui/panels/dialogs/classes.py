"""Naming classes: from a preset, by typing a list, or one while labelling."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from astroclf_core.domain.labels import class_identity
from astroclf_core.domain.presets import class_presets
from astroclf_gui.panels.dialogs.base import Dialog
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import column, text


class ClassListEditor(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.preset = QComboBox()
        self.preset.addItem("My own classes", "")
        for preset in class_presets().values():
            self.preset.addItem(preset.title, "\n".join(preset.classes))
        self.lines = QPlainTextEdit(tabChangesFocus=True)
        self.lines.setMaximumHeight(140)
        self.lines.setPlaceholderText("One class a line. The first gets the key 1, and so on.")
        self.preset.currentIndexChanged.connect(
            lambda: self.lines.setPlainText(self.preset.currentData())
        )
        self.setLayout(column(self.preset, self.lines))

    def names(self) -> list[str]:
        return [line for line in self.lines.toPlainText().splitlines() if line.strip()]


class AddClassesDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Add classes", "Add")
        self.classes = ClassListEditor()
        self.set_body(self.classes)
        self.classes.lines.setFocus()
        self.accepted.connect(lambda: workspace.add_classes(self.classes.names()))


class LabelAsDialog(Dialog):
    """Reaches any class by typing part of its name, or makes a new one."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Label as", "Label")
        self.setMinimumWidth(340)
        self._classes = workspace.overview.classes
        self.typed = QLineEdit(placeholderText="Type a class")
        self._matches = QListWidget()
        self._matches.setMaximumHeight(180)
        self.set_body(self.typed, self._matches, text("Enter takes the marked line.", "muted"))
        self.typed.textChanged.connect(self._list_matches)
        self._matches.itemDoubleClicked.connect(self.accept)
        self.accepted.connect(lambda: workspace.editor.label(self._chosen()))
        self._list_matches("")

    def _list_matches(self, typed: str) -> None:
        self._matches.clear()
        self._choices = _matching(self._classes, typed)
        self._matches.addItems(
            [name if name in self._classes else f"New class: {name}" for name in self._choices]
        )
        self._matches.setCurrentRow(0)
        self.confirm.setEnabled(bool(self._choices))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._matches.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _chosen(self) -> str:
        return self._choices[self._matches.currentRow()]


def _matching(classes: Sequence[str], typed: str) -> list[str]:
    part = class_identity(typed)
    found = [name for name in classes if part in class_identity(name)]
    exact = [name for name in found if class_identity(name) == part]
    new = [typed.strip()] if part and not exact else []
    return [*exact, *(name for name in found if name not in exact), *new]
