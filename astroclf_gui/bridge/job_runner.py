"""Long work in a worker thread, one job at a time."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from astroclf_core.domain.errors import Cancelled
from astroclf_core.domain.learning import EpochScores
from astroclf_core.jobs import Job
from astroclf_gui.bridge.failure import Failure
from astroclf_gui.bridge.interpreter import give_way

Result = TypeVar("Result")

_PAINTING_SECONDS = 0.04


class _Request(NamedTuple):
    title: str
    work: Callable[[Job], Any]
    on_done: Callable[[Any], None]


class JobRunner(QObject):
    """Each job ends in exactly one of `on_done`, `failed` or `cancelled`, and then `ended`."""

    started = Signal(str)
    progressed = Signal(object)
    noticed = Signal(str)
    epoch_ended = Signal(object)
    failed = Signal(str, object)
    cancelled = Signal(str)
    ended = Signal()
    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.epochs: list[EpochScores] = []
        """Of the latest job."""
        self._waiting: deque[_Request] = deque()
        self._running: tuple[Job, threading.Thread] | None = None
        self.epoch_ended.connect(self._keep_epoch)
        self._finished.connect(self._conclude, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def start(
        self, title: str, work: Callable[[Job], Result], on_done: Callable[[Result], None]
    ) -> None:
        """The job begins once those before it have ended."""
        self._waiting.append(_Request(title, work, on_done))
        self._begin_next()

    def cancel(self) -> None:
        """Stop the running job, and drop those that wait behind it."""
        self._waiting.clear()
        if self._running:
            self._running[0].cancel()

    def make_room(self) -> None:
        """Hold the job back while the window paints, which beside it takes twice as long."""
        if self._running:
            self._running[0].pause(_PAINTING_SECONDS)

    def close(self) -> None:
        self.cancel()
        if self._running:
            self._running[1].join()
            self._running = None

    def _keep_epoch(self, epoch: EpochScores) -> None:
        self.epochs.append(epoch)

    def _begin_next(self) -> None:
        if self._running or not self._waiting:
            return
        request = self._waiting.popleft()
        job = Job(self.progressed.emit, self.noticed.emit, self.epoch_ended.emit)
        thread = threading.Thread(target=self._work, args=(request, job), name="astroclf-job")
        self._running = job, thread
        self.epochs = []
        self.started.emit(request.title)
        thread.start()

    def _work(self, request: _Request, job: Job) -> None:
        give_way()
        outcome: Callable[[], None]
        try:
            outcome = partial(request.on_done, request.work(job))
        except Cancelled:
            outcome = partial(self.cancelled.emit, request.title)
        except BaseException as error:
            outcome = partial(self.failed.emit, request.title, Failure.of(error))
        self._finished.emit(outcome)

    def _conclude(self, outcome: Callable[[], None]) -> None:
        if self._running is None:  # closed meanwhile
            return
        self._running[1].join()
        self._running = None
        try:
            outcome()
        finally:
            self.ended.emit()
            self._begin_next()
