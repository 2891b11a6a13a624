"""A reviewer's changes. Each is committed at once, and can be undone."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from astroclf_core.domain.errors import AstroclfError
from astroclf_core.domain.labels import Flag, LabelEdit
from astroclf_core.domain.lightcurve import Epoch
from astroclf_core.domain.query import Queue
from astroclf_core.project import Project
from astroclf_gui.bridge.failure import Failure
from astroclf_gui.state.review_list import Place, ReviewList
from astroclf_gui.state.undo import Step

Value = TypeVar("Value")

_UNDO_STEPS = 1000


class Editor(QObject):
    edited = Signal(object)
    """Labels or classes have changed, by this `LabelEdit`."""
    masked = Signal()
    annotated = Signal()
    """A note or a mask has changed."""
    batch_ended = Signal()
    """The last of Most useful next has been labelled."""
    returned = Signal()
    """The list is back where the step that was undone or redone took place."""
    remarked = Signal(str)
    failed = Signal(object)

    def __init__(self, project: Project, listing: ReviewList) -> None:
        super().__init__(listing)
        self._project, self._listing = project, listing
        self.undo_stack = QUndoStack(self, undoLimit=_UNDO_STEPS)

    def label(self, class_name: str | None) -> None:
        self._edit(lambda keys: self._project.label(keys, class_name), class_name or "no label")

    def flag(self, flag: Flag) -> None:
        self._edit(lambda keys: self._project.flag(keys, flag), flag.value)

    def accept(self) -> None:
        self._edit(self._project.accept, "as predicted")

    def take_edit(self, edit: LabelEdit, summary: str) -> None:
        """Show a committed edit of labels or classes, and let it be undone."""
        self._push_edit(edit, summary, advances=False)

    def set_note(self, key: int, text: str) -> None:
        former = self._project.note(key)

        def write(is_forward: bool) -> str:
            self._project.set_note(key, text if is_forward else former)
            return "Saved the note." if is_forward else "Undone: the note."

        self._annotate("the note", write, "The note was not saved")

    def mask(self, key: int, epoch: Epoch, is_masked: bool) -> None:
        """Take a light-curve point out of the fits, or put it back."""
        point = f"the {epoch[1]} point at MJD {epoch[0]:.2f}"

        def write(is_forward: bool) -> str:
            self._project.mask(key, epoch, is_masked == is_forward)
            self.masked.emit()
            verb = "Masked" if is_masked == is_forward else "Restored"
            return f"{verb} {point}. The next training follows that."

        self._annotate(point, write, "The mask was not saved")

    def attempt(self, write: Callable[[], Value], consequence: str) -> Value | None:
        try:
            return write()
        except AstroclfError as error:
            self.failed.emit(Failure(f"{consequence}. {error}"))
            return None

    def _annotate(self, summary: str, write: Callable[[bool], str], consequence: str) -> None:
        """`write` is told whether to do or to undo, and gives a remark."""
        place = self._listing.place

        def apply(is_forward: bool) -> bool:
            remark = self.attempt(lambda: write(is_forward), consequence)
            self.annotated.emit()
            if remark:
                self._return_to(place, remark)
            return bool(remark)

        if apply(True):
            self.undo_stack.push(Step(summary, apply))

    def _edit(self, decide: Callable[[list[int]], LabelEdit], outcome: str) -> None:
        keys = self._listing.selected_keys
        edit = self.attempt(lambda: decide(keys), "The label was not saved") if keys else None
        if edit is None:
            return
        remark = "No change."
        if count := len(edit.changes):
            summary = f"{count:,} {'object' if count == 1 else 'objects'}: {outcome}"
            self._push_edit(edit, summary, advances=True)
            remark = f"Labelled {summary}."
        if self._listing.advance():
            self.remarked.emit(remark)
        elif self._listing.place.query.queue is Queue.MOST_USEFUL:
            self.batch_ended.emit()
            self.remarked.emit(f"{remark} The next batch follows.")
        else:
            self.remarked.emit(f"{remark} That was the last one; F5 refreshes the list.")

    def _push_edit(self, edit: LabelEdit, summary: str, advances: bool) -> None:
        place = self._listing.place

        def reverse(is_redo: bool) -> bool:
            nonlocal edit
            reversal = self.attempt(lambda: self._project.revert(edit), "Nothing changed")
            if reversal is None:
                return False
            self.edited.emit(edit := reversal)
            remark = f"{'Redone' if is_redo else 'Undone'}: {summary}."
            if edit.protected:
                remark += f" {len(edit.protected):,} had changed since, and stay."
            self._return_to(place, remark)
            if is_redo and advances:
                self._listing.advance()
            return True

        self.edited.emit(edit)
        self.undo_stack.push(Step(summary, reverse))

    def _return_to(self, place: Place, remark: str) -> None:
        self._listing.go_to(place)
        self.returned.emit()
        self.remarked.emit(remark)
