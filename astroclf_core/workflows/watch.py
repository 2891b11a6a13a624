"""A folder whose files are imported and classified as they arrive."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from astroclf_core.domain.errors import FileError
from astroclf_core.formats.names import Format, split_name
from astroclf_core.jobs import Job
from astroclf_core.project import Project
from astroclf_core.store import arrivals
from astroclf_core.workflows.admission import ImportReport
from astroclf_core.workflows.ingest import import_files
from astroclf_core.workflows.predict import PredictionReport, predict
from astroclf_core.workflows.scan import find_files

_UNFINISHED_LINE_SECONDS = 60


class Delivery(NamedTuple):
    imported: ImportReport
    predicted: PredictionReport | None

    def describe(self) -> str:
        return " ".join(each.describe() for each in self if each)


class Watcher:
    """It looks, since network disks give no notice of changes."""

    def __init__(self, project: Project, folder: Path | str) -> None:
        if not Path(folder).is_dir():
            raise FileError(folder, "no such folder")
        self._project, self.folder = project, Path(folder)
        self._seen: dict[str, tuple[int, int]] = {}
        self._taken: dict[str, tuple[int, int]] = {}

    def ready(self) -> list[str]:
        """New or changed files that have stood still since the last look."""
        now = {}
        for path in find_files([self.folder], Job())[0]:
            with suppress(OSError):
                status = os.stat(path)  # noqa: PTH116 (faster)
                now[path] = status.st_size, status.st_mtime_ns
        still = [
            path
            for path, stamp in now.items()
            if self._seen.get(path) == stamp != self._taken.get(path)
        ]
        self._seen = now
        return [path for path in still if _looks_whole(Path(path), *now[path])]

    def take(self, paths: list[str], job: Job | None = None) -> Delivery:
        """A file that cannot be read is tried again once it has changed."""
        project = self._project
        stamps = {path: self._seen[path] for path in paths if path in self._seen}
        report = import_files(project, paths, job=job)
        self._taken |= stamps
        keys = sorted(set(report.touched))
        arrivals.note_arrivals(project.database, keys)
        if not keys or project.current_run_id is None:
            return Delivery(report, None)
        return Delivery(
            report, predict(project, where=project.run().plan.where, keys=keys, job=job)
        )

    def poll(self, job: Job | None = None) -> Delivery | None:
        return self.take(paths, job) if (paths := self.ready()) else None


def _looks_whole(path: Path, size: int, modified_ns: int) -> bool:
    """Half an image fails to read. Half a line of text would read as another number."""
    file_format = split_name(path.name)[1]
    if file_format is None or not size:
        return False
    if file_format not in (Format.TEXT, Format.ECSV) or path.suffix.lower() in (".gz", ".bz2"):
        return True
    try:
        with path.open("rb") as stream:
            stream.seek(max(size - 4, 0))
            is_ended = stream.read(4).endswith((b"\n", b"\r", b"END:"))
    except OSError:
        return False
    return is_ended or time.time() - modified_ns / 1e9 > _UNFINISHED_LINE_SECONDS
