"""The list of keys."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialog, QWidget

from astroclf_gui.widgets.parts import PlainTable, row


class KeysDialog(QDialog):
    def __init__(self, parent: QWidget, keys: Sequence[tuple[str, str]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        half = (len(keys) + 1) // 2
        self.tables = [PlainTable(("Key", "Does")) for _ in range(2)]
        for table, rows in zip(self.tables, (keys[:half], keys[half:]), strict=True):
            table.fill(rows)
            height = table.verticalHeader().length() + 2 * table.rowHeight(0)
            table.setMinimumSize(table.horizontalHeader().length() + 16, height)
        self.setLayout(row(*self.tables, margin=16))
        self.finished.connect(self.deleteLater)
