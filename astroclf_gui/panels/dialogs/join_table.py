"""A table's first rows, and which of its columns hold the ids and the labels."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QWidget

from astroclf_core.formats.table import Table
from astroclf_core.formats.tables import read_table
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.panels.dialogs.base import Dialog
from astroclf_gui.state import operations
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import ElidedText, PlainTable
from astroclf_gui.widgets.settings_form import form_layout

_PREVIEW_ROWS = 6
_AUTOMATIC, _NO_LABELS = "Find it for me", "None: only join the other columns"


class JoinTableDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, path: Path) -> None:
        super().__init__(parent, "Join a table", "Join")
        self._workspace, self._path = workspace, path
        self._about = ElidedText("muted")
        self._about.setText(f"Reading {path.name}…")
        self.preview = PlainTable()
        self.preview.setMinimumSize(600, 200)
        self.id_column, self.label_column = QComboBox(), QComboBox()
        self.id_column.addItem(_AUTOMATIC)
        self.label_column.addItems([_AUTOMATIC, _NO_LABELS])
        self.radius = QDoubleSpinBox(minimum=0.01, maximum=3600, value=1, suffix=" arcsec")
        form = form_layout()
        form.addRow("Id column", self.id_column)
        form.addRow("Label column", self.label_column)
        form.addRow("Else match positions within", self.radius)
        self.set_body(self._about, self.preview, form)
        self.confirm.setEnabled(False)
        self._loader = Loader(self)
        self._loader.failed.connect(lambda failure: self.complain(failure.message))
        self._loader.request(lambda: read_table(path), self._show_table)
        self.finished.connect(self._loader.close)

    def accept(self) -> None:
        operations.join_table(
            self._workspace,
            self._path,
            id_column=self.id_column.currentData(),
            label_column=self.label_column.currentData(),
            with_labels=self.label_column.currentText() != _NO_LABELS,
            radius=self.radius.value(),
        )
        super().accept()

    def _show_table(self, table: Table) -> None:
        self._about.setText(
            f"{self._path.name}: {len(table):,} rows. A person's label is never replaced."
        )
        self.preview.set_header(list(table.columns))
        first_cells = (cells[:_PREVIEW_ROWS] for cells in table.columns.values())
        self.preview.fill(list(zip(*first_cells, strict=True)))
        for name in table.columns:
            self.id_column.addItem(name, name)
            self.label_column.addItem(name, name)
        self.confirm.setEnabled(True)
