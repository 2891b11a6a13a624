"""Labels from ranges of catalogue columns."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

import astroclf_core as engine
from astroclf_core.domain.errors import AstroclfError
from astroclf_core.workflows.rules import RuleReport, parse_rules
from astroclf_gui.panels.dialogs.base import Dialog
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import text


class RulesDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Label by rules", "Label")
        self._workspace = workspace
        self.lines = QPlainTextEdit(
            tabChangesFocus=True, placeholderText="elliptical: -6 <= T <= -4"
        )
        known = ", ".join(each.name for each in workspace.project.columns[:40])
        about = (
            "One rule a line: a class, a colon and a filter. A person's label is never replaced, "
            f"and an object that passes two rules is left alone. Columns: {known or 'none yet'}."
        )
        self.set_body(text(about, "muted", wrap=True), self.lines)

    def accept(self) -> None:
        workspace = self._workspace

        def done(report: RuleReport) -> None:
            workspace.reported.emit(
                f"Labelled by rules: {report.describe()}", "\n".join(report.overlapping[:2000])
            )
            workspace.refresh()

        try:
            rules = parse_rules(self.lines.toPlainText().splitlines())
            for where in rules.values():
                workspace.project.check_filter(where)
        except AstroclfError as error:
            self.complain(str(error))
            return
        if rules:
            workspace.jobs.start(
                "Labelling",
                lambda job: engine.label_by_rules(workspace.project, rules, job=job),
                done,
            )
        super().accept()
