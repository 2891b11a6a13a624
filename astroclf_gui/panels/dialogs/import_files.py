"""Which files to import, and where their labels come from."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QListWidget, QWidget

from astroclf_gui.panels.dialogs.base import Dialog, last_folder, picked
from astroclf_gui.state import operations
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import STRETCH, button, row, text
from astroclf_gui.widgets.settings_form import form_layout

_LABEL_SOURCES = {
    "None: I will label them, or join a table": None,
    "The name of each file's folder": "folders",
    "Each file's header": "header",
}


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Import images or light curves", "Import")
        self._workspace = workspace
        self._paths: list[Path] = []
        self._listed = QListWidget()
        self._listed.setMaximumHeight(150)
        self._listed.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self._listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add_folder = button("Add a folder…", self._add_folder)
        self.labels_from = QComboBox()
        for title, source in _LABEL_SOURCES.items():
            self.labels_from.addItem(title, source)
        form = form_layout()
        form.addRow("Labels", self.labels_from)
        self.channels = QLineEdit(placeholderText="as usual; or such as {id}-{channel}; or none")
        self.channels.setToolTip(
            "Files ending in _g, _r or .continuum, .magnetogram make one object."
        )
        form.addRow("Join files named", self.channels)
        self.positions = QLineEdit(placeholderText="a catalogue, for one large image (optional)")
        self.side = QLineEdit("64")
        self.side.setToolTip("A cut-out's side: pixels, or such as 30arcsec.")
        self.side.setMaximumWidth(80)
        form.addRow(
            "Cut out at",
            row(self.positions, button("Browse…", self._browse), text("size"), self.side),
        )
        self.setMinimumWidth(640)
        about = (
            "FITS, PNG, JPEG or TIFF images, or light curves as SNANA files or tables. "
            "Folders are searched in depth. "
            "Your files are never changed."
        )
        choosers = row(self.add_folder, button("Add files…", self._add_files), STRETCH)
        choosers.addWidget(button("Clear", lambda: self._list([])))
        self.set_body(text(about, "muted", wrap=True), choosers, self._listed, form)
        self._list([])

    def accept(self) -> None:
        labels_from, positions = self.labels_from.currentData(), self.positions.text().strip()
        if not positions:
            channels = self.channels.text().strip() or None
            operations.import_files(
                self._workspace, self._paths, labels_from=labels_from, channels=channels
            )
        elif len(self._paths) == 1:
            operations.import_cutouts(
                self._workspace,
                self._paths[0],
                Path(positions),
                self.side.text(),
                bool(labels_from),
            )
        else:
            self.complain("Cut-outs come from one image at a time.")
            return
        super().accept()

    def _browse(self) -> None:
        if path := picked(QFileDialog.getOpenFileName(self, "Positions", last_folder())[0]):
            self.positions.setText(str(path))

    def _add_folder(self) -> None:
        self._add([QFileDialog.getExistingDirectory(self, "Add a folder", last_folder())])

    def _add_files(self) -> None:
        self._add(QFileDialog.getOpenFileNames(self, "Add files", last_folder())[0])

    def _add(self, names: Iterable[str]) -> None:
        if paths := [Path(name) for name in names if name]:
            picked(str(paths[0]))
            self._list([*self._paths, *paths])

    def _list(self, paths: list[Path]) -> None:
        self._paths = list(dict.fromkeys(paths))
        self._listed.clear()
        self._listed.addItems([str(path) for path in self._paths])
        self.confirm.setEnabled(bool(paths))
