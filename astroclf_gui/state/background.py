"""Work that starts by itself: refreshing the default model, and watching a folder."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

import astroclf_core as engine
from astroclf_core.domain.query import Queue
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.state import operations
from astroclf_gui.state.workspace import Workspace

if TYPE_CHECKING:
    from astroclf_core.workflows.watch import Delivery, Watcher

_LABELS_PER_REFRESH = 15
_LOOK_EVERY_MS = 2000


class Refresher(QObject):
    """While Most useful next is under review, its model follows the labels."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._tried_at = workspace, -_LABELS_PER_REFRESH
        workspace.overview_changed.connect(self._consider)

    def _consider(self) -> None:
        workspace, overview = self._workspace, self._workspace.overview
        if workspace.listing.place.query.queue is not Queue.MOST_USEFUL or workspace.jobs.is_busy:
            return
        from astroclf_core.recipes.registry import find_recipe

        run, summary = overview.current_run, overview.summary
        is_default = run is None or (
            summary.kind and run.plan.recipe == find_recipe(None, summary.kind).name
        )
        # Counted from the last try too, so that one that failed or was cancelled is not repeated.
        fresh = min(
            overview.corrections if run else summary.labelled,
            abs(summary.labelled - self._tried_at),
        )
        can_train = sum(map(bool, summary.classes.values())) > 1
        if is_default and can_train and not overview.is_pinned and fresh >= _LABELS_PER_REFRESH:
            self._tried_at = summary.labelled
            operations.retrain(workspace)


class FolderWatch(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.watcher: Watcher | None = None
        self._loader = Loader(self)
        self._loader.failed.connect(workspace.failed)
        self.timer = QTimer(self, interval=_LOOK_EVERY_MS)
        self.timer.timeout.connect(self._look)

    def start(self, folder: Path) -> None:
        self.watcher = engine.Watcher(self._workspace.project, folder)
        self.timer.start()
        self._workspace.remarked.emit(f"Watching {folder}. What arrives goes into New arrivals.")

    def stop(self) -> None:
        self.watcher = None
        self.timer.stop()
        self._loader.forget()

    def _look(self) -> None:
        if self.watcher and not self._workspace.jobs.is_busy and not self._loader.is_busy:
            self._loader.request(self.watcher.ready, self._take)

    def _take(self, paths: list[str]) -> None:
        if paths and (watcher := self.watcher):
            self._workspace.jobs.start(
                "Taking in new files", lambda job: watcher.take(paths, job), self._tell
            )

    def _tell(self, delivery: "Delivery") -> None:
        operations.tell(self._workspace, delivery.describe(), delivery.imported.details())
