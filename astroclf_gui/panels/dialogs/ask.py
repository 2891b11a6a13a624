"""Questions that one line answers."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

import astroclf_core as engine
from astroclf_core.domain.errors import AstroclfError, SettingError
from astroclf_core.domain.query import Query, Queue
from astroclf_gui.panels.dialogs.base import Dialog
from astroclf_gui.state.preferences import remember
from astroclf_gui.state.wording import ABOUT_THE_AUDIT
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import text


class AskDialog(Dialog):
    """It stays open, and says why, if `use` refuses the answer."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        verb: str,
        about: str,
        answer: str,
        use: Callable[[str], object],
    ) -> None:
        super().__init__(parent, title, verb)
        self._use, self.answer = use, QLineEdit(answer)
        self.answer.selectAll()
        self.set_body(text(about, "muted", wrap=True), self.answer)

    def accept(self) -> None:
        try:
            self._use(self.answer.text().strip())
        except AstroclfError as error:
            self.complain(str(error))
        else:
            super().accept()


def ask_note(parent: QWidget, workspace: Workspace) -> None:
    if (key := workspace.listing.current_key) is not None:
        about, note = "A note goes into the exported catalogue.", workspace.project.note(key)
        AskDialog(
            parent, "Note", "Save", about, note, lambda new: workspace.editor.set_note(key, new)
        ).open()


def ask_name(parent: QWidget, workspace: Workspace) -> None:
    def use(name: str) -> None:
        if not name:
            raise SettingError("A reviewer needs a name.")
        workspace.project.reviewer = name
        remember("reviewer", name)

    about = "The history records it with each label that you give."
    AskDialog(parent, "Your name", "Save", about, workspace.project.reviewer, use).open()


def ask_where_to_go(parent: QWidget, workspace: Workspace) -> None:
    def use(wanted: str) -> None:
        listing = workspace.listing
        if not (wanted.startswith("#") and wanted[1:].isdecimal()):
            workspace.search(wanted)
        elif 1 <= int(wanted[1:]) <= len(listing):
            listing.move(int(wanted[1:]) - 1)
            workspace.review_wanted.emit()
        else:
            raise SettingError(f"This list has {len(listing):,} objects.")

    about = (
        "An id or part of one; a position, as 18.94 +0.40 or 01:15:45 +00:24:11; or a row, as #120."
    )
    AskDialog(parent, "Go to", "Go", about, "", use).open()


def ask_audit_size(parent: QWidget, workspace: Workspace) -> None:
    def use(size: str) -> None:
        if not size.isdecimal():
            raise SettingError("Give a number of objects.")
        workspace.jobs.start(
            "Drawing the audit sample",
            lambda _: engine.draw_audit_sample(workspace.project, int(size)),
            lambda _: workspace.show(Query(Queue.AUDIT)),
        )

    about = (
        f"{ABOUT_THE_AUDIT} Train first, so that rare classes get their share. How many objects?"
    )
    size = min(200, workspace.overview.summary.objects // 4)
    AskDialog(parent, "Draw the audit sample", "Draw", about, str(size), use).open()
