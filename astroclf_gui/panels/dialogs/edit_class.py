"""Renaming a class, giving it a key, or merging it into another."""

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from astroclf_core.domain.errors import AstroclfError
from astroclf_gui.panels.dialogs.base import Dialog
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import text
from astroclf_gui.widgets.settings_form import form_layout


class EditClassDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Change a class", "Apply")
        self._workspace = workspace
        self.chosen, self.into = QComboBox(), QComboBox()
        self.name, self.key = QLineEdit(), QLineEdit(maxLength=1)
        self.chosen.addItems(workspace.overview.classes)
        self.chosen.setCurrentText(workspace.listing.place.query.class_name or "")
        form = form_layout()
        for title, editor in (
            ("Class", self.chosen),
            ("Name", self.name),
            ("Key", self.key),
            ("Or merge it into", self.into),
        ):
            form.addRow(title, editor)
        self.set_body(
            form, text("A key is a digit or a letter. Ctrl+Z undoes each change.", "muted")
        )
        self.confirm.setEnabled(self.chosen.count() > 0)
        self.chosen.currentTextChanged.connect(self._show_class)
        self.into.currentIndexChanged.connect(self._enable_fields)
        self._show_class(self.chosen.currentText())

    def accept(self) -> None:
        workspace = self._workspace
        project = self._workspace.project
        name = self.chosen.currentText()
        key, new_name = self.key.text().upper(), self.name.text().strip()
        try:
            if into := self.into.currentData():
                workspace.editor.take_edit(
                    project.merge_classes(name, into), f"merging {name} into {into}"
                )
            if not into and key != project.class_keys[name]:
                workspace.editor.take_edit(project.set_class_key(name, key), f"the key of {name}")
            if not into and new_name != name:
                workspace.editor.take_edit(project.rename_class(name, new_name), f"renaming {name}")
        except AstroclfError as error:
            self.complain(str(error))
        else:
            super().accept()

    def _show_class(self, name: str) -> None:
        keys = self._workspace.overview.class_keys
        self.name.setText(name)
        self.key.setText(keys.get(name, ""))
        self.into.clear()
        self.into.addItem("no other class")
        for other in keys:
            if other != name:
                self.into.addItem(other, other)

    def _enable_fields(self) -> None:
        for editor in (self.name, self.key):
            editor.setEnabled(not self.into.currentData())
