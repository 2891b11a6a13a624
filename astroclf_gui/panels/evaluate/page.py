"""A page of Evaluate that reads its figures when it comes into sight."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from astroclf_core.domain.errors import ProjectError
from astroclf_core.domain.runs import Run
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.state.workspace import Workspace


class Page(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.run: Run | None = None
        self._is_stale = False
        self._loader = Loader(self)
        self._loader.failed.connect(workspace.failed)

    def set_run(self, run: Run) -> None:
        self.run = run
        self.invalidate()

    def invalidate(self) -> None:
        self._is_stale = True
        self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def show_run(self, run: Run) -> None:
        raise NotImplementedError

    def load(
        self,
        read: Callable[[], Any],
        receive: Callable[[Any], None],
        refused: Callable[[str], None] | None = None,
    ) -> None:
        """`refused` gets the reason, where the project has no such figures to give."""

        def answer() -> Callable[[], None]:
            try:
                return partial(receive, read())
            except ProjectError as error:
                if refused is None:
                    raise
                return partial(refused, f"{error.cause[0].upper()}{error.cause[1:]}.")

        self._loader.request(answer, lambda deliver: deliver())

    def _catch_up(self) -> None:
        if self._is_stale and self.run is not None and self.isVisible():
            self._is_stale = False
            self.show_run(self.run)
