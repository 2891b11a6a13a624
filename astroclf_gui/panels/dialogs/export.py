"""Where the catalogue goes, and how sure a prediction must be to count."""

from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QFileDialog, QLineEdit, QWidget

import astroclf_core as engine
from astroclf_core.formats.catalogue_writers import FORMATS
from astroclf_gui.panels.dialogs.base import Dialog, picked
from astroclf_gui.state import operations
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import button, row, text
from astroclf_gui.widgets.settings_form import form_layout


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Export the catalogue", "Export")
        self._workspace = workspace
        self._may_replace: Path | None = None
        self.path = QLineEdit(str(workspace.project.folder / "catalogue.csv"))
        self.threshold = QDoubleSpinBox(maximum=1, singleStep=0.05, decimals=3)
        self.threshold.setValue(workspace.project.threshold)
        form = form_layout()
        form.addRow("File", row(self.path, button("Browse…", self._browse)))
        form.addRow("Threshold", self.threshold)
        about = (
            "The name's ending picks the format: .csv, .ecsv, .fits or .vot. An object's final "
            "class is its label, or else the prediction if its probability reaches the threshold."
        )
        self.set_body(form, text(about, "muted", wrap=True))

    def accept(self) -> None:
        workspace = self._workspace
        path = workspace.project.folder / Path(self.path.text().strip()).expanduser()
        if path.suffix.lower() not in FORMATS:
            self.complain("The name must end in .csv, .ecsv, .fits or .vot.")
        elif path.exists() and path != self._may_replace:
            self._may_replace = path
            self.complain(f"{path.name} exists. Press Export again to replace it.")
        else:
            if self.threshold.value() != workspace.project.threshold:
                workspace.project.threshold = self.threshold.value()
            operations.perform(
                workspace,
                "Exporting",
                lambda job: engine.export(workspace.project, path, job=job).describe(),
            )
            super().accept()

    def _browse(self) -> None:
        kinds = f"Catalogues ({' '.join('*' + suffix for suffix in FORMATS)})"
        if path := picked(QFileDialog.getSaveFileName(self, "Export", self.path.text(), kinds)[0]):
            self._may_replace = path  # that dialog has asked
            self.path.setText(str(path))
