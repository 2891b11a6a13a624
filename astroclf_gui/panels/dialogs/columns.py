"""Which column is which, in photometry whose names do not say."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QWidget

from astroclf_core.domain.errors import FileError
from astroclf_gui.panels.dialogs.table_preview import TableDialog
from astroclf_gui.state import operations
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import row, text
from astroclf_gui.widgets.settings_form import form_layout


class ColumnsDialog(TableDialog):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        unclear: Sequence[FileError],
        labels_from: str | None,
    ) -> None:
        from astroclf_core.formats.curve_tables import ROLES

        roles = {role: QComboBox() for role in ROLES}
        super().__init__(
            parent, "Name the columns", "Import", unclear[0].path, list(roles.values())
        )
        self.roles, self._workspace, self._labels_from = roles, workspace, labels_from
        self._paths = [each.path for each in unclear]
        forms = form_layout(), form_layout()
        for place, (role, choice) in enumerate(roles.items()):
            forms[place * 2 // len(roles)].addRow(role.replace("_", " ").capitalize(), choice)
        cause = unclear[0].cause.partition(" (")[0].partition(";")[0]
        others = f" Your answer serves for all {len(unclear):,} such files." if unclear[1:] else ""
        question = text(f"{cause[0].upper()}{cause[1:]}.{others}", wrap=True)
        self.set_body(question, self.about, self.preview, row(*forms, spacing=20))

    def accept(self) -> None:
        if not (
            columns := {
                role: each.currentData() for role, each in self.roles.items() if each.currentData()
            }
        ):
            self.complain("Choose a column for at least one role.")
            return
        operations.import_files(
            self._workspace, self._paths, columns=columns, labels_from=self._labels_from
        )
        super().accept()
