"""One open project as the window sees it: what is listed, and the counts."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

import astroclf_core as engine
from astroclf_core.domain.errors import AstroclfError
from astroclf_core.domain.labels import LabelEdit
from astroclf_core.domain.query import BY_FEATURES, Query, Queue
from astroclf_core.project import Project
from astroclf_gui.bridge.job_runner import JobRunner
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.state.editor import Editor
from astroclf_gui.state.overview import Overview
from astroclf_gui.state.preferences import recall
from astroclf_gui.state.queue_counts import QueueCounts
from astroclf_gui.state.review_list import ReviewList
from astroclf_gui.state.tile_store import TileStore

_RECOUNT_AFTER_MS = 250
_BOOKMARK_AFTER_MS = 2000
_MOST_BOOKMARKED = 10_000
_LISTED_IN_TWO_STEPS_FROM = 100_000
_LISTED_FIRST = 1000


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
        self.editor = Editor(project, self.listing)
        self.editor.edited.connect(self._take_edit)
        self.editor.masked.connect(self.tiles.reload)
        self.editor.annotated.connect(self.objects_changed)
        self.editor.batch_ended.connect(lambda: self._load(self.listing.place.query, None))
        self.editor.returned.connect(self.review_wanted)
        self.editor.remarked.connect(self.remarked)
        self.editor.failed.connect(self.failed)
        self._list_loader, self._rest_loader, self._overview_loader = map(Loader, [self] * 3)
        for loader in self.findChildren(Loader):
            loader.failed.connect(self.failed)
        self._recount_timer = self._timer(_RECOUNT_AFTER_MS, self.recount)
        self._bookmark_timer = self._timer(_BOOKMARK_AFTER_MS, self._save_bookmark)
        self.listing.selection_changed.connect(self._bookmark_timer.start)
        self.listing.selection_changed.connect(jobs.make_room)
        jobs.ended.connect(self.reload)
        self._resume()
        self.counts.update(is_urgent=True)
        Loader(self).request(project.back_up, lambda _: None)

    @property
    def is_settled(self) -> bool:
        """Whether the list and the counts are up to date."""
        loaders = self._list_loader, self._rest_loader, self._overview_loader
        is_reading = any(loader.is_busy for loader in loaders)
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
        is_large = self.overview.summary.objects >= _LISTED_IN_TWO_STEPS_FROM

        def read() -> tuple[list[int], bool] | None:
            """The keys, and whether more follow."""
            if query.queue not in BY_FEATURES:
                start = _start_of(project, query, current_key) if is_large else None
                if start is not None:
                    return start, len(start) == _LISTED_FIRST
                return project.select(replace(query, is_blind=True)), False
            from astroclf_core.workflows.space import is_measured

            return (engine.review_queue(project, query), False) if is_measured(project) else None

        def show(found: tuple[list[int], bool] | None) -> None:
            if found is None:  # long work, which needs a progress bar and a way to cancel
                self.jobs.start(
                    "Measuring",
                    lambda job: (engine.review_queue(project, query, job=job), False),
                    show,
                )
            elif query is self._wanted:
                self.listing.show(query, found[0], current_key)
                if found[1]:
                    self._complete(query, found[0])
                then()

        self._list_loader.request(read, show)

    def _complete(self, query: Query, start: list[int]) -> None:
        def read() -> list[int]:
            keys, shown = self.project.select(replace(query, is_blind=True)), set(start)
            return [key for key in keys if key not in shown]

        self._rest_loader.request(read, partial(self.listing.lengthen, start))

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

    def add_classes(self, names: list[str]) -> None:
        self.editor.attempt(lambda: self.project.add_classes(names), "The classes were not added")
        self.recount()

    def accept(self) -> None:
        if self.overview.current_run is None:
            self.remarked.emit("There is no prediction to accept yet. Ctrl+R trains a model.")
        else:
            self.editor.accept()

    def _take_edit(self, edit: LabelEdit) -> None:
        self.tiles.apply(edit)
        if edit.classes:  # the keys must never mean a class that has gone
            self._overview_loader.forget()
            self._take_overview(Overview.of(self.project))
            self.tiles.reload()
        self._recount_timer.start()
        self.objects_changed.emit()

    def _timer(self, milliseconds: int, action: Callable[[], None]) -> QTimer:
        timer = QTimer(self, singleShot=True, interval=milliseconds)
        timer.timeout.connect(action)
        return timer


def _start_of(project: Project, query: Query, current_key: int | None) -> list[int] | None:
    """A list's first keys, which come sooner. None if the current object may be among the rest."""
    if query.queue is Queue.ALL and not query.where:
        return None  # the whole takes no longer
    start = project.select(replace(query, is_blind=True), _LISTED_FIRST)
    if current_key is None or current_key in start or len(start) < _LISTED_FIRST:
        return start
    passes_filter = project.select(Query(Queue.CHOSEN, where=query.where, keys=(current_key,)))
    return None if passes_filter else start
