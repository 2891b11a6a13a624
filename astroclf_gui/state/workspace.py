"""One open project as the window sees it: the list, the selection, the undo stack."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoStack

from astroclf_core.domain.errors import AstroclfError
from astroclf_core.domain.labels import Flag, LabelEdit
from astroclf_core.domain.lightcurve import Epoch
from astroclf_core.domain.query import Query, Queue
from astroclf_core.project import Project
from astroclf_gui.bridge.failure import Failure
from astroclf_gui.bridge.job_runner import JobRunner
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.state.overview import Overview
from astroclf_gui.state.review_list import Place, ReviewList
from astroclf_gui.state.tile_store import TileStore
from astroclf_gui.state.undo import Step

Value = TypeVar("Value")

_RECOUNT_AFTER_MS = 250
_BOOKMARK_AFTER_MS = 2000
_UNDO_STEPS = 1000


class Workspace(QObject):
    overview_changed = Signal()
    objects_changed = Signal()
    """Labels, predictions or data have changed; the list itself has not."""
    review_wanted = Signal()
    remarked = Signal(str)
    """A passing remark, for the status bar."""
    reported = Signal(str, str)
    """A message and its details, which stay until dismissed."""
    failed = Signal(object)

    def __init__(self, project: Project, jobs: JobRunner, parent: QObject) -> None:
        super().__init__(parent)
        self.project, self.jobs = project, jobs
        self.overview = Overview.of(project, count_queues=False)
        self.listing = ReviewList(self)
        self.tiles = TileStore(project, self.listing)
        self.undo_stack = QUndoStack(self, undoLimit=_UNDO_STEPS)
        self._list_loader, self._overview_loader = Loader(self), Loader(self)
        for loader in (self._list_loader, self._overview_loader, self.tiles.loader):
            loader.failed.connect(self.failed)
        self._recount_timer = self._timer(_RECOUNT_AFTER_MS, self.recount)
        self._bookmark_timer = self._timer(_BOOKMARK_AFTER_MS, self._save_bookmark)
        self.listing.selection_changed.connect(self._bookmark_timer.start)
        jobs.ended.connect(self.reload)
        self._resume()
        self.recount()

    @property
    def is_settled(self) -> bool:
        """Whether the list and the counts are up to date."""
        is_reading = self._list_loader.is_busy or self._overview_loader.is_busy
        return not is_reading and not self._recount_timer.isActive()

    def close(self) -> None:
        self._recount_timer.stop()
        if self._bookmark_timer.isActive():
            self._bookmark_timer.stop()
            self._save_bookmark()
        self.jobs.ended.disconnect(self.reload)
        for loader in self.findChildren(Loader):
            loader.close()
        self.project.close()

    # What is listed

    def show(self, query: Query) -> None:
        """List a query's objects, under the filter that is in force."""
        self._load(replace(query, where=self.listing.place.query.where), None)
        self.review_wanted.emit()

    def filter(self, where: str) -> None:
        query = replace(self.listing.place.query, where=where)

        def show(keys: list[int]) -> None:
            self.listing.show(query, keys, self.listing.current_key)
            # Only now: after a mistake, the keys that mend it must not reach the grid as labels.
            self.review_wanted.emit()

        self._list_loader.request(lambda: self.project.select(query), show)

    def refresh(self) -> None:
        self._load(self.listing.place.query, self.listing.current_key)
        self.reload()

    def reload(self) -> None:
        """Read again what a job or another program may have changed. The list holds still."""
        if not len(self.listing) and not self._list_loader.is_busy:
            self._load(self.listing.place.query, None)
        self.tiles.reload()
        self.recount()
        self.objects_changed.emit()

    def recount(self) -> None:
        self._overview_loader.request(lambda: Overview.of(self.project), self._take_overview)

    def _take_overview(self, overview: Overview) -> None:
        self.overview = overview
        self.overview_changed.emit()

    def _load(self, query: Query, current_key: int | None) -> None:
        self._list_loader.request(
            lambda: self.project.select(query),
            lambda keys: self.listing.show(query, keys, current_key),
        )

    def _resume(self) -> None:
        bookmark, query = self.project.bookmark, Query()
        with suppress(KeyError, TypeError, ValueError):
            query = Query(**{**bookmark["query"], "queue": Queue(bookmark["query"]["queue"])})
        self._load(query, bookmark.get("key"))

    def _save_bookmark(self) -> None:
        with suppress(AstroclfError):  # a project on a read-only disk can still be browsed
            query = asdict(self.listing.place.query)
            self.project.bookmark = {"query": query, "key": self.listing.current_key}

    # Labelling

    def label(self, class_name: str | None) -> None:
        self._edit(lambda keys: self.project.label(keys, class_name), class_name or "no label")

    def flag(self, flag: Flag) -> None:
        self._edit(lambda keys: self.project.flag(keys, flag), flag.value)

    def accept(self) -> None:
        if self.overview.current_run is None:
            self.remarked.emit("There is no prediction to accept yet. Ctrl+R trains a model.")
        else:
            self._edit(self.project.accept, "as predicted")

    def add_classes(self, names: list[str]) -> None:
        self.attempt(lambda: self.project.add_classes(names), "The classes were not added")
        self.recount()

    def attempt(self, write: Callable[[], Value], consequence: str) -> Value | None:
        try:
            return write()
        except AstroclfError as error:
            self.failed.emit(Failure(f"{consequence}. {error}"))
            return None

    def _announce(self, edit: LabelEdit) -> None:
        self.tiles.apply(edit)
        self._recount_timer.start()
        self.objects_changed.emit()

    def _edit(self, decide: Callable[[list[int]], LabelEdit], outcome: str) -> None:
        keys = self.listing.selected_keys
        edit = self.attempt(lambda: decide(keys), "The label was not saved") if keys else None
        if edit is None:
            return
        count = len(edit.changes)
        summary = f"{count:,} object{'s' * (count != 1)}: {outcome}"
        if count:
            self._announce(edit)
            self._push_edit(edit, summary)
        ending = "" if self.listing.advance() else " That was the last one; F5 refreshes the list."
        self.remarked.emit((f"Labelled {summary}." if count else "No change.") + ending)

    def _push_edit(self, edit: LabelEdit, summary: str) -> None:
        place = self.listing.place

        def reverse(is_redo: bool) -> bool:
            nonlocal edit
            reversal = self.attempt(lambda: self.project.revert(edit), "Nothing changed")
            if reversal is None:
                return False
            self._announce(edit := reversal)
            kept = (
                f" {len(edit.protected):,} had changed since, and stay." if edit.protected else ""
            )
            self._return_to(place, f"{'Redone' if is_redo else 'Undone'}: {summary}.{kept}")
            if is_redo:
                self.listing.advance()
            return True

        self.undo_stack.push(Step(summary, reverse))

    def mask(self, key: int, epoch: Epoch, is_masked: bool) -> None:
        """Take a light-curve point out of the fits, or put it back."""
        place, point = self.listing.place, f"the {epoch[1]} point at MJD {epoch[0]:.2f}"

        def apply(is_forward: bool) -> bool:
            def store() -> bool:
                self.project.mask(key, epoch, is_masked == is_forward)
                return True

            if not self.attempt(store, "The mask was not saved"):
                return False
            self.tiles.reload()
            self.objects_changed.emit()
            verb = "Masked" if is_masked == is_forward else "Restored"
            self._return_to(place, f"{verb} {point}. The next training follows that.")
            return True

        if apply(True):
            self.undo_stack.push(Step(point, apply))

    def _return_to(self, place: Place, remark: str) -> None:
        self.listing.go_to(place)
        self.review_wanted.emit()
        self.remarked.emit(remark)

    def _timer(self, milliseconds: int, action: Callable[[], None]) -> QTimer:
        timer = QTimer(self, singleShot=True, interval=milliseconds)
        timer.timeout.connect(action)
        return timer
