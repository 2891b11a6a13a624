"""Which of a table's columns hold the ids and the labels."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QWidget

from astroclf_gui.panels.dialogs.table_preview import TableDialog
from astroclf_gui.state import operations
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import text
from astroclf_gui.widgets.settings_form import form_layout

_NO_LABELS = "None: only join the other columns"


class JoinTableDialog(TableDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, path: Path) -> None:
        choices = QComboBox(), QComboBox()
        super().__init__(parent, "Join a table", "Join", path, choices)
        self._workspace, (self.id_column, self.label_column) = workspace, choices
        self.label_column.addItem(_NO_LABELS)
        self.radius = QDoubleSpinBox(minimum=0.01, maximum=3600, value=1, suffix=" arcsec")
        form = form_layout()
        form.addRow("Id column", self.id_column)
        form.addRow("Label column", self.label_column)
        form.addRow("Else match positions within", self.radius)
        self.set_body(
            self.about, self.preview, form, text("A person's label is never replaced.", "muted")
        )

    def accept(self) -> None:
        operations.join_table(
            self._workspace,
            self.path,
            id_column=self.id_column.currentData(),
            label_column=self.label_column.currentData(),
            with_labels=self.label_column.currentText() != _NO_LABELS,
            radius=self.radius.value(),
        )
        super().accept()
