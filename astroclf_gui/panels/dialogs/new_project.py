"""A new project's name, place and classes."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from astroclf_core.domain.errors import AstroclfError
from astroclf_core.project import Project
from astroclf_gui.panels.dialogs.base import Dialog, last_folder
from astroclf_gui.panels.dialogs.classes import ClassListEditor
from astroclf_gui.widgets.parts import button, row, text
from astroclf_gui.widgets.settings_form import form_layout


class NewProjectDialog(Dialog):
    created = Signal(Path)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "New project", "Create")
        self.name = QLineEdit("my-project")
        self.name.selectAll()
        self.location = QLineEdit(last_folder())
        self.classes = ClassListEditor()
        form = form_layout()
        form.addRow("Name", self.name)
        form.addRow("In folder", row(self.location, button("Browse…", self._browse)))
        form.addRow("Classes", self.classes)
        later = "Classes can also come later, from a table, from folder names or as you label."
        self.set_body(form, text(later, "muted", wrap=True))

    def accept(self) -> None:
        if not self.name.text().strip():
            self.complain("The project needs a name.")
            return
        folder = Path(self.location.text().strip()).expanduser() / self.name.text().strip()
        try:
            Project.create(folder, self.classes.names()).close()
        except AstroclfError as error:
            self.complain(str(error))
            return
        super().accept()
        self.created.emit(folder)

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "In folder", self.location.text()):
            self.location.setText(chosen)
