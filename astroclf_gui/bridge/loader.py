"""Short reads off the GUI thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from astroclf_gui.bridge.failure import Failure
from astroclf_gui.bridge.interpreter import give_way

Value = TypeVar("Value")


class Loader(QObject):
    """Requests are numbered, and only the newest is answered: a late reply is dropped."""

    failed = Signal(object)
    _replied = Signal(int, object, object)

    def __init__(self, parent: QObject, is_patient: bool = False) -> None:
        """A patient one runs at a job's low priority."""
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "astroclf-loader", give_way if is_patient else None)
        self._newest = self._answered = 0
        self._is_closed = False
        self._replied.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return self._answered != self._newest

    def request(self, read: Callable[[], Value], receive: Callable[[Value], None]) -> None:
        if not self._is_closed:
            self._newest += 1
            self._thread.submit(self._read, self._newest, read, receive)

    def forget(self) -> None:
        """Drop whatever is on its way."""
        self._answered = self._newest = self._newest + 1

    def close(self) -> None:
        self._is_closed = True
        self.forget()
        self._thread.shutdown()

    def _read(self, number: int, read: Callable[[], Any], receive: Callable[[Any], None]) -> None:
        if number != self._newest:
            return
        # Wrapped, since Qt would copy a bare list or dict item by item.
        try:
            value = read()
        except Exception as error:
            failure = Failure.of(error)
            self._replied.emit(number, self.failed.emit, lambda: failure)
        else:
            self._replied.emit(number, receive, lambda: value)

    def _deliver(self, number: int, receive: Callable[[Any], None], get: Callable[[], Any]) -> None:
        if number == self._newest:
            self._answered = number
            receive(get())
