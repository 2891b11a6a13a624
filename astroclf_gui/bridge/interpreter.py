"""Settings that let worker threads and the window share one Python interpreter."""

import gc
import os
import sys

from PySide6.QtCore import QObject, QTimer

_COLLECT_EVERY_MS = 1000
_YOUNG_COLLECTIONS_PER_FULL = 120


def share_interpreter(owner: QObject) -> None:
    # One repaint takes the GIL hundreds of times, and by default would wait 5 ms for each.
    sys.setswitchinterval(0.0001)

    # The cycle collector runs in whichever thread allocates, where it may destroy a widget.
    gc.disable()
    timer = QTimer(owner, interval=_COLLECT_EVERY_MS)
    timer.timeout.connect(_collect)
    timer.start()


def give_way() -> None:
    """Lower this thread's priority. Only Linux has one for each thread, and hands it down."""
    if sys.platform == "linux":
        os.nice(10)


def _collect() -> None:
    gc.collect(2 if gc.get_count()[2] >= _YOUNG_COLLECTIONS_PER_FULL else 1)
