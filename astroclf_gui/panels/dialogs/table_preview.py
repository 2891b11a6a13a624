"""A dialog that shows a table's first rows, and asks which of its columns is which."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from astroclf_core.formats.table import Table
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.panels.dialogs.base import Dialog
from astroclf_gui.widgets.parts import ElidedText, PlainTable

AUTOMATIC = "Find it for me"

_PREVIEW_ROWS = 6


class TableDialog(Dialog):
    def __init__(
        self, parent: QWidget, title: str, verb: str, path: Path, choices: Sequence[QComboBox]
    ) -> None:
        """Each of the `choices` gains the table's columns."""
        super().__init__(parent, title, verb)
        self.path, self._choices = path, choices
        self.about, self.preview = ElidedText("muted"), PlainTable()
        self.about.setText(f"Reading {path.name}…")
        self.preview.setMinimumSize(600, 200)
        for choice in choices:
            choice.addItem(AUTOMATIC)
        self.confirm.setEnabled(False)
        loader = Loader(self)
        loader.failed.connect(lambda failure: self.complain(failure.message))
        loader.request(self._read, self._show_table)
        self.finished.connect(loader.close)

    def _read(self) -> Table:
        from astroclf_core.formats.tables import read_table

        return read_table(self.path)

    def _show_table(self, table: Table) -> None:
        self.about.setText(f"{self.path.name}: {len(table):,} rows.")
        self.preview.set_header(list(table.columns))
        first_cells = (cells[:_PREVIEW_ROWS] for cells in table.columns.values())
        self.preview.fill(list(zip(*first_cells, strict=True)))
        for choice in self._choices:
            for name in table.columns:
                choice.addItem(name, name)
        self.confirm.setEnabled(True)
