"""Importing images and light curves."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Literal

from astroclf_core.domain.errors import FileError, NotALightCurve, SettingError, cause_of
from astroclf_core.domain.labels import Label, Source, class_identity, folded
from astroclf_core.domain.objects import Kind
from astroclf_core.formats.channels import FileSet, Naming, class_folder
from astroclf_core.formats.readers import Columns, checked_columns
from astroclf_core.jobs import Job, batches, fan_out
from astroclf_core.project import Project
from astroclf_core.store import labels, objects
from astroclf_core.store.settings import put_setting, setting_in
from astroclf_core.workflows.admission import Admission, FileStamp, ImportReport
from astroclf_core.workflows.arrivals import Arrival, read_batch
from astroclf_core.workflows.scan import Paths, find_files

LabelsFrom = Literal["folders", "header"]

_FILES_AT_ONCE = 25_000
_FILES_PER_TASK = 96
_OBJECTS_PER_COMMIT = 1000


def import_files(
    project: Project,
    paths: Paths,
    *,
    labels_from: LabelsFrom | None = None,
    columns: Columns | None = None,
    channels: str | None = None,
    job: Job | None = None,
) -> ImportReport:
    """Add files and folders. What is known is left alone, and bad files are listed in the report.

    A cancelled import keeps the objects that it had stored. Labels are set last.
    """
    if labels_from not in (None, "folders", "header"):
        raise SettingError(f"labels come from 'folders' or 'header', not '{labels_from}'")
    job, naming = job or Job(), Naming(channels)
    intake = _Intake(project, job, labels_from, checked_columns(columns))
    job.begin("Looking for files")
    files, intake.report.skipped = find_files(paths, job)
    job.begin("Importing", len(files))
    for batch in naming.in_batches(files, _FILES_AT_ONCE):
        stamps = intake.stamps(batch)
        is_routine = not (labels_from or columns or channels)
        sources = intake.sources(naming, stamps, is_routine, may_regroup=bool(channels))
        job.advance(max(len(batch) - sum(len(each.parts) for each in sources), 0))
        intake.take_in(sources, stamps)
    intake.apply_labels()
    intake.join_metadata()
    return intake.report


def refresh_changed(project: Project, keys: Sequence[int], job: Job) -> None:
    """Read again the images whose files have changed, so that nothing cached from them is used."""
    if project.kind is not Kind.IMAGE:
        return
    changed = []
    for batch in batches(keys, 2 * _OBJECTS_PER_COMMIT):
        with project.database.reading() as connection:
            linked = objects.files_of(connection, batch)
        for file in (file for files in linked.values() for file in files):
            with suppress(OSError):  # a missing file may come back as it was
                status = os.stat(os.path.join(project.folder, file.path))  # noqa: PTH116, PTH118 (faster)
                if (status.st_size, status.st_mtime_ns) != (file.size, file.modified_ns):
                    changed.append(file.object)
    if not changed:
        return
    intake = _Intake(project, job, None, {})
    sources = intake.stored_sets(changed)
    job.begin("Reading changed files", sum(len(each.parts) for each in sources))
    intake.take_in(sources, intake.stamps([part.path for each in sources for part in each.parts]))


class _Intake:
    def __init__(
        self, project: Project, job: Job, labels_from: LabelsFrom | None, columns: Columns
    ) -> None:
        self._project, self._job = project, job
        self._labels_from, self._columns = labels_from, columns
        self.report = ImportReport()
        self._offered: defaultdict[int, dict[str, tuple[str, Path]]] = defaultdict(dict)
        """For each object and class: the label as it is spelt, and a file that gives it."""
        with project.database.reading() as connection:
            self._first_new_key = objects.next_key(connection)

    def stamps(self, files: Iterable[Path], *, are_wanted: bool = True) -> dict[Path, FileStamp]:
        # Working out a relative path is slow, and most files share their folder.
        relative = cache(lambda folder: self._project.relative(Path(folder)))
        stamps = {}
        for path in files:
            self._job.check()
            try:
                status = path.stat()
            except OSError as error:
                if are_wanted:
                    self.report.skipped.append(FileError(path, cause_of(error)))
            else:
                folder, _, name = str(path).rpartition(os.sep)
                stored_path = f"{relative(folder + os.sep)}/{name}".removeprefix("./")
                stamps[path] = FileStamp(stored_path, status.st_size, status.st_mtime_ns)
        return stamps

    def sources(
        self, naming: Naming, stamps: dict[Path, FileStamp], is_routine: bool, may_regroup: bool
    ) -> list[FileSet]:
        """Routinely, only those with a new or changed file. Stored partners join in."""
        project, given = self._project, set(stamps)
        stored = list(objects.files_at(project.database, (stamp.path for stamp in stamps.values())))
        known = Counter(FileStamp(file.path, file.size, file.modified_ns) for file in stored)
        fresh = {path for path, stamp in stamps.items() if stamp not in known or not is_routine}
        partners = []
        for names in batches(
            (name for path in fresh for name in naming.former_names(path)), 10_000
        ):
            with project.database.reading() as connection:
                keys = [
                    each.key for each in objects.objects_named(connection, list(map(folded, names)))
                ]
                linked = objects.files_of(connection, keys).values()
            partners += [project.absolute(file.path) for files in linked for file in files]
        stamps |= self.stamps((path for path in partners if path not in given), are_wanted=False)
        wanted, found = [], naming.sources(stamps)
        if stored and not may_regroup and project.kind is Kind.IMAGE:
            found = self._as_stored(found, [file.object for file in stored], stamps)
        for source in found:
            paths = [part.path for part in source.parts]
            if not fresh.isdisjoint(paths):
                wanted.append(source)
            elif not given.isdisjoint(paths):
                self.report.unchanged += known[stamps[paths[0]]]
        return wanted

    def stored_sets(self, keys: list[int]) -> list[FileSet]:
        names = objects.names_of(self._project.database, keys)
        return [
            FileSet(tuple(parts), names[key])
            for key, (parts, _) in self._project.image_files(keys).items()
        ]

    def _as_stored(
        self, found: list[FileSet], keys: list[int], stamps: dict[Path, FileStamp]
    ) -> list[FileSet]:
        """Known files keep their objects, whatever their names now, unless new ones join them."""
        own = {part.path: each for each in self.stored_sets(keys) for part in each.parts}
        stamps |= self.stamps((path for path in own if path not in stamps), are_wanted=False)
        kept = []
        for each in found:
            paths = [part.path for part in each.parts]
            is_known = all(
                path in own and all(p.path in stamps for p in own[path].parts) for path in paths
            )
            kept += [own[path] for path in paths] if is_known else [each]
        return list(dict.fromkeys(kept))

    def take_in(self, sources: list[FileSet], stamps: dict[Path, FileStamp]) -> None:
        for arrivals in self._project.database.commits(self._read(sources), _OBJECTS_PER_COMMIT):
            with self._project.database.writing() as connection:
                kind = Kind(setting_in(connection, "kind") or arrivals[0].kind)
                put_setting(connection, "kind", kind)
                admission = Admission(
                    self._project, connection, arrivals, self.report, self._first_new_key
                )
                for arrival in self._of_kind(kind, arrivals):
                    self._offer(
                        admission.admit(arrival, [stamps[part.path] for part in arrival.parts]),
                        arrival,
                    )
                admission.store()

    def apply_labels(self) -> None:
        project, wanted = self._project, {}
        for key, offers in self._offered.items():
            (name, _), *others = offers.values()
            if others:
                self.report.conflicts.append(
                    "; ".join(f"{path}: {name}" for name, path in offers.values())
                )
            else:
                wanted[key] = Label(name, source=Source.FILE)
        for batch in batches(wanted.items(), 5 * _OBJECTS_PER_COMMIT):
            edit = labels.set_labels(project.database, dict(batch), project.reviewer)
            self.report.labelled += len(edit.changes)
            self.report.protected += len(edit.protected)

    def join_metadata(self) -> None:
        """A table of metadata beside photometry, as PLAsTiCC has, describes the same objects."""
        tables = [
            each
            for each in self.report.skipped
            if isinstance(each, NotALightCurve) and "meta" in each.path.name.lower()
        ]
        if not tables or self._project.kind is not Kind.LIGHTCURVE:
            return
        from astroclf_core.workflows.join import join_table

        for table in tables:
            self.report.skipped.remove(table)
            try:
                joined = join_table(
                    self._project,
                    table.path,
                    with_labels=self._labels_from == "header",
                    job=self._job,
                )
            except FileError as error:
                self.report.skipped.append(error)
            else:
                self.report.labelled += joined.labelled
                self.report.metadata[table.path] = joined.describe()

    def _read(self, sources: list[FileSet]) -> Iterator[Arrival]:
        tasks = list(batches(sources, _FILES_PER_TASK))
        for task, results in zip(
            tasks, fan_out(partial(read_batch, self._columns), tasks, len(tasks)), strict=True
        ):
            for source, result in zip(task, results, strict=True):
                if isinstance(result, FileError):
                    self.report.skipped.append(result)
                    continue
                if source.missing and result[0].parts[0].channel:
                    self.report.incomplete[source.parts[0].path] = source.missing
                yield from result
            self._job.advance(sum(len(source.parts) for source in task))

    def _of_kind(self, kind: Kind, arrivals: list[Arrival]) -> list[Arrival]:
        for path in dict.fromkeys(arrival.path for arrival in arrivals if arrival.kind is not kind):
            self.report.skipped.append(FileError(path, f"this project holds only {kind.plural}"))
        return [arrival for arrival in arrivals if arrival.kind is kind]

    def _offer(self, key: int, arrival: Arrival) -> None:
        for part in arrival.parts if self._labels_from else ():
            name = class_folder(part) if self._labels_from == "folders" else arrival.header_label
            if name:
                self._offered[key].setdefault(class_identity(name), (name, part.path))
