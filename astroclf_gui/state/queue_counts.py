"""The sizes of the queues that take a pass over every object to count."""

import time

from PySide6.QtCore import QObject, Signal

from astroclf_core.domain.query import Queue
from astroclf_core.project import Project
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.state.overview import count_model_queues

_UNNOTICED_SECONDS = 0.2
_RESTS_PER_COUNT = 30


class QueueCounts(QObject):
    """In a large project they lag behind the labels, so that counting never slows a key."""

    changed = Signal()

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.sizes: dict[Queue, int] = {}
        self._project, self._loader = project, Loader(self, is_patient=True)
        self._due, self._is_slow = 0.0, False

    def update(self, *, is_urgent: bool = False) -> None:
        if (
            is_urgent
            or not self._is_slow
            or (time.monotonic() >= self._due and not self._loader.is_busy)
        ):
            self._loader.request(self._count, self._take)

    def _count(self) -> dict[Queue, int]:
        began = time.monotonic()
        sizes = count_model_queues(self._project)
        seconds = time.monotonic() - began
        self._is_slow, self._due = seconds > _UNNOTICED_SECONDS, began + _RESTS_PER_COUNT * seconds
        return sizes

    def _take(self, sizes: dict[Queue, int]) -> None:
        self.sizes = sizes
        self.changed.emit()
