"""Finding moved files again, and going back to a backup."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from astroclf_core.domain.errors import FileError
from astroclf_core.formats.readers import file_hash
from astroclf_core.jobs import Job
from astroclf_core.project import DATABASE_NAME, Project
from astroclf_core.store import backups, labels, objects
from astroclf_core.store.database import Database
from astroclf_core.store.objects import StoredFile
from astroclf_core.workflows.scan import Paths, find_files


class RelinkReport(NamedTuple):
    found: int
    missing: list[Path]

    def describe(self) -> str:
        return f"{self.found:,} files found again, {len(self.missing):,} still missing."


def relink(project: Project, folders: Paths, *, job: Job | None = None) -> RelinkReport:
    """Look for missing files by their content, whatever they are now called."""
    job = job or Job()
    job.begin("Looking for files")
    lost: defaultdict[str, list[StoredFile]] = defaultdict(list)
    for file in objects.all_files(project.database):
        if not project.absolute(file.path).exists():
            lost[file.hash].append(file)
    sizes, moves = {files[0].size for files in lost.values()}, []
    candidates = find_files(folders, job)[0]
    job.begin("Comparing files", len(candidates))
    for path in map(Path, candidates if lost else ()):
        with suppress(OSError, FileError):
            if (status := path.stat()).st_size in sizes:
                moves += [
                    (file, project.relative(path), status.st_mtime_ns)
                    for file in lost.pop(file_hash(path), ())
                ]
        job.advance()
    objects.move_files(project.database, moves)
    return RelinkReport(
        len(moves), [project.absolute(file.path) for files in lost.values() for file in files]
    )


def list_backups(folder: Path | str) -> list[Path]:
    """The newest first."""
    return backups.backups_of(Path(folder, DATABASE_NAME))


def restore_backup(folder: Path | str, backup: Path | str) -> str:
    """A sound project gets the backup's labels as one more edit. A damaged one is replaced."""
    path = Path(folder, DATABASE_NAME)
    named = {each.name: each for each in list_backups(folder)}
    backup = (
        next(iter(named.values()))
        if backup == "latest" and named
        else named.get(str(backup), Path(backup))
    )
    if not backup.is_file() or not backups.is_sound(backup):
        raise FileError(backup, "is no sound backup of a project")
    if not backups.is_sound(path):
        backups.replace_database(path, backup)
        with Project.open(folder, back_up=False) as project:
            backups.forget_what_came_later(project.database)
        return f"The damaged database was set aside in backups/, and {backup.name} took its place."
    with Project.open(folder, back_up=False) as project:
        former = Database(backup)
        try:
            edit = labels.restore_from(project.database, former, project.reviewer)
        finally:
            former.close()
    return (
        f"{len(edit.changes):,} labels are as in {backup.name} again. The history keeps the later "
        "ones."
    )
