"""Importing images and light curves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Literal

from astroclf_core.domain.errors import FileError, SettingError, cause_of
from astroclf_core.domain.labels import Label, Source, class_identity
from astroclf_core.domain.objects import Kind
from astroclf_core.formats.readers import Columns, checked_columns
from astroclf_core.jobs import Job, batches, fan_out
from astroclf_core.project import Project
from astroclf_core.store import labels, objects
from astroclf_core.store.settings import put_setting, setting_in
from astroclf_core.workflows.admission import Admission, FileStamp, ImportReport
from astroclf_core.workflows.scan import Arrival, find_files, read_batch

LabelsFrom = Literal["folders", "header"]

_FILES_PER_TASK = 64
_OBJECTS_PER_COMMIT = 1000

_Offers = dict[int, dict[str, tuple[str, Path]]]
"""For each object and class: the label as it is spelt, and a file that gives it."""


def import_files(
    project: Project,
    paths: Iterable[Path | str] | Path | str,
    *,
    labels_from: LabelsFrom | None = None,
    columns: Columns | None = None,
    job: Job | None = None,
) -> ImportReport:
    """Add files and folders. What is known is left alone, and bad files are listed in the report.

    A cancelled import keeps the objects that it had stored. Labels are set last.
    """
    if labels_from not in (None, "folders", "header"):
        raise SettingError(f"labels come from 'folders' or 'header', not '{labels_from}'")
    job, columns = job or Job(), checked_columns(columns)
    job.begin("Looking for files")
    files, problems = find_files(
        map(Path, [paths] if isinstance(paths, str | Path) else paths), job
    )
    report = ImportReport(skipped=problems)
    stamps = _stamps(project, files, report)
    if labels_from is None and not columns:
        stamps = _without_unchanged(project, stamps, report)

    job.begin("Importing", len(stamps))
    with project.database.reading() as connection:
        first_new_key = objects.next_key(connection)
    offered: _Offers = defaultdict(dict)
    for arrivals in batches(_read(list(stamps), columns, report, job), _OBJECTS_PER_COMMIT):
        with project.database.writing() as connection:
            kind = Kind(setting_in(connection, "kind") or arrivals[0].kind)
            put_setting(connection, "kind", kind)
            admission = Admission(project, connection, arrivals, report, first_new_key)
            for arrival in _of_kind(kind, arrivals, report):
                key = admission.admit(arrival, stamps[arrival.path])
                if name := _label(arrival, labels_from):
                    offered[key].setdefault(class_identity(name), (name, arrival.path))
            admission.store()
    _apply_labels(project, offered, report)
    return report


def _apply_labels(project: Project, offered: _Offers, report: ImportReport) -> None:
    wanted = {}
    for key, offers in offered.items():
        (name, _), *others = offers.values()
        if others:
            report.conflicts.append("; ".join(f"{path}: {name}" for name, path in offers.values()))
        else:
            wanted[key] = Label(name, source=Source.FILE)
    for batch in batches(wanted.items(), 5 * _OBJECTS_PER_COMMIT):
        edit = labels.set_labels(project.database, dict(batch), project.reviewer)
        report.labelled += len(edit.changes)
        report.protected += len(edit.protected)


def _stamps(project: Project, files: list[Path], report: ImportReport) -> dict[Path, FileStamp]:
    relative = cache(project.relative)  # slow, and the same for a whole folder
    stamps = {}
    for path in files:
        try:
            status = path.stat()
        except OSError as error:
            report.skipped.append(FileError(path, cause_of(error)))
        else:
            stored_path = f"{relative(path.parent)}/{path.name}".removeprefix("./")
            stamps[path] = FileStamp(stored_path, status.st_size, status.st_mtime_ns)
    return stamps


def _without_unchanged(
    project: Project, stamps: dict[Path, FileStamp], report: ImportReport
) -> dict[Path, FileStamp]:
    stored = objects.files_at(project.database, (stamp.path for stamp in stamps.values()))
    known = Counter(FileStamp(file.path, file.size, file.modified_ns) for file in stored)
    report.unchanged += sum(known[stamp] for stamp in stamps.values())
    return {path: stamp for path, stamp in stamps.items() if stamp not in known}


def _read(files: list[Path], columns: Columns, report: ImportReport, job: Job) -> Iterator[Arrival]:
    tasks = list(batches(files, _FILES_PER_TASK))
    for results in fan_out(partial(read_batch, columns), tasks, len(tasks)):
        for result in results:
            if isinstance(result, FileError):
                report.skipped.append(result)
            else:
                yield from result
        job.advance(len(results))


def _of_kind(kind: Kind, arrivals: list[Arrival], report: ImportReport) -> list[Arrival]:
    for path in dict.fromkeys(arrival.path for arrival in arrivals if arrival.kind is not kind):
        report.skipped.append(FileError(path, f"this project holds only {kind.plural}"))
    return [arrival for arrival in arrivals if arrival.kind is kind]


def _label(arrival: Arrival, labels_from: LabelsFrom | None) -> str | None:
    if labels_from == "folders":
        return arrival.path.parent.name.strip()
    return arrival.header_label if labels_from == "header" else None
