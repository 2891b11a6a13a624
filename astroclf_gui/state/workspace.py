"""One open project as the window sees it: the list, the selection, the undo stack."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoStack

import astroclf_core as engine
from astroclf_core.domain.errors import AstroclfError
from astroclf_core.domain.labels import Flag, LabelEdit
from astroclf_core.domain.lightcurve import Epoch
from astroclf_core.domain.query import BY_FEATURES, Query, Queue
from astroclf_core.project import Project
from astroclf_gui.bridge.failure import Failure
from astroclf_gui.bridge.job_runner import JobRunner
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.state.overview import Overview
from astroclf_gui.state.preferences import recall
from astroclf_gui.state.queue_counts import QueueCounts
from astroclf_gui.state.review_list import Place, ReviewList
from astroclf_gui.state.tile_store import TileStore
from astroclf_gui.state.undo import Step

Value = TypeVar("Value")

_RECOUNT_AFTER_MS = 250
_BOOKMARK_AFTER_MS = 2000
_UNDO_STEPS = 1000
_MOST_BOOKMARKED = 10_000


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
    columns_wanted = Signal(object, object)
    """Errors of tables whose columns the user must name, and where labels were to come from."""

    def __init__(self, project: Project, jobs: JobRunner, parent: QObject) -> None:
        super().__init__(parent)
        self.project, self.jobs = project, jobs
        self.overview = Overview.of(project)
        project.reviewer = recall("reviewer") or project.reviewer
        self.counts = QueueCounts(project, self)
        self._wanted = Query()
        self.listing = ReviewList(self)
        self.tiles = TileStore(project, self.listing)
        self.undo_stack = QUndoStack(self, undoLimit=_UNDO_STEPS)
        self._list_loader, self._overview_loader = Loader(self), Loader(self)
        for loader in self.findChildren(Loader):
            loader.failed.connect(self.failed)
        self._recount_timer = self._timer(_RECOUNT_AFTER_MS, self.recount)
        self._bookmark_timer = self._timer(_BOOKMARK_AFTER_MS, self._save_bookmark)
        self.listing.selection_changed.connect(self._bookmark_timer.start)
        jobs.ended.connect(self.reload)
        self._resume()
        self.counts.update(is_urgent=True)
        Loader(self).request(project.back_up, lambda _: None)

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
        where = "" if query.queue is Queue.CHOSEN else self.listing.place.query.where
        self._load(replace(query, where=where), None)
        self.review_wanted.emit()

    def filter(self, where: str) -> None:
        # Only once it is listed: after a mistake, the keys that mend it must not label anything.
        self._load(
            replace(self.listing.place.query, where=where),
            self.listing.current_key,
            self.review_wanted.emit,
        )

    def search(self, text: str) -> None:
        """One match that is in the list is gone to. Otherwise the matches become the list."""

        def show(keys: list[int]) -> None:
            if not keys:
                self.remarked.emit(f"No object matches '{text}'.")
            elif len(keys) == 1 and keys[0] in self.listing.place.keys:
                self.listing.move(self.listing.place.keys.index(keys[0]))
                self.review_wanted.emit()
            else:
                self.show(Query(Queue.CHOSEN, keys=tuple(keys)))

        self._list_loader.request(lambda: engine.search(self.project, text), show)

    def refresh(self) -> None:
        self._load(self.listing.place.query, self.listing.current_key)
        self.reload()

    def reload(self) -> None:
        """Read again what a job or another program may have changed. The list holds still."""
        is_stuck = not len(self.listing) and self._wanted is self.listing.place.query
        if is_stuck and self._wanted.queue not in BY_FEATURES:
            self._load(self.listing.place.query, None)
        self.tiles.reload()
        self.recount()
        self.counts.update(is_urgent=True)
        self.objects_changed.emit()

    def recount(self) -> None:
        self._overview_loader.request(lambda: Overview.of(self.project), self._take_overview)

    def _take_overview(self, overview: Overview) -> None:
        self.overview = overview
        self.counts.update()
        self.overview_changed.emit()

    def _load(
        self, query: Query, current_key: int | None, then: Callable[[], None] = lambda: None
    ) -> None:
        project, self._wanted = self.project, query

        def read() -> list[int] | None:
            if query.queue not in BY_FEATURES:
                return project.select(replace(query, is_blind=True))
            from astroclf_core.workflows.space import is_measured

            return engine.review_queue(project, query) if is_measured(project) else None

        def show(keys: list[int] | None) -> None:
            if keys is None:  # long work, which needs a progress bar and a way to cancel
                self.jobs.start(
                    "Measuring", lambda job: engine.review_queue(project, query, job=job), show
                )
            elif query is self._wanted:
                self.listing.show(query, keys, current_key)
                then()

        self._list_loader.request(read, show)

    def _resume(self) -> None:
        bookmark, query = self.project.bookmark, Query()
        with suppress(KeyError, TypeError, ValueError):
            stored = bookmark["query"]
            query = Query(
                **{**stored, "queue": Queue(stored["queue"]), "keys": tuple(stored.get("keys", ()))}
            )
        self._load(query, bookmark.get("key"))

    def _save_bookmark(self) -> None:
        with suppress(AstroclfError):  # a project on a read-only disk can still be browsed
            query = self.listing.place.query
            query = query if len(query.keys) <= _MOST_BOOKMARKED else Query()
            self.project.bookmark = {"query": vars(query), "key": self.listing.current_key}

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

    def take_edit(self, edit: LabelEdit, summary: str) -> None:
        """Show a committed edit of labels or classes, and let it be undone."""
        self._announce(edit)
        self._push_edit(edit, summary, advances=False)

    def set_note(self, key: int, text: str) -> None:
        place, texts = self.listing.place, (self.project.note(key), text)

        def apply(is_forward: bool) -> bool:
            if not self._store(
                lambda: self.project.set_note(key, texts[is_forward]), "The note was not saved"
            ):
                return False
            self._return_to(place, "Saved the note." if is_forward else "Undone: the note.")
            return True

        if apply(True):
            self.undo_stack.push(Step("the note", apply))

    def _store(self, write: Callable[[], None], consequence: str) -> bool:
        is_stored = bool(self.attempt(lambda: [write()], consequence))  # type: ignore[func-returns-value]
        self.objects_changed.emit()
        return is_stored

    def attempt(self, write: Callable[[], Value], consequence: str) -> Value | None:
        try:
            return write()
        except AstroclfError as error:
            self.failed.emit(Failure(f"{consequence}. {error}"))
            return None

    def _announce(self, edit: LabelEdit) -> None:
        self.tiles.apply(edit)
        if edit.classes:  # the keys must never mean a class that has gone
            self._overview_loader.forget()
            self._take_overview(Overview.of(self.project))
            self.tiles.reload()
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
        if ending and (query := self.listing.place.query).queue is Queue.MOST_USEFUL:
            ending = " The next batch follows."
            self._load(query, None)
        self.remarked.emit((f"Labelled {summary}." if count else "No change.") + ending)

    def _push_edit(self, edit: LabelEdit, summary: str, advances: bool = True) -> None:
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
            if is_redo and advances:
                self.listing.advance()
            return True

        self.undo_stack.push(Step(summary, reverse))

    def mask(self, key: int, epoch: Epoch, is_masked: bool) -> None:
        """Take a light-curve point out of the fits, or put it back."""
        place, point = self.listing.place, f"the {epoch[1]} point at MJD {epoch[0]:.2f}"

        def apply(is_forward: bool) -> bool:
            if not self._store(
                lambda: self.project.mask(key, epoch, is_masked == is_forward),
                "The mask was not saved",
            ):
                return False
            self.tiles.reload()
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
