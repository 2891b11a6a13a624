"""Importing images and light curves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Literal

from astroclf_core.domain.errors import FileError, SettingError, cause_of
from astroclf_core.domain.labels import Label, Source, class_identity, folded
from astroclf_core.domain.objects import Kind
from astroclf_core.formats.channels import FileSet, Naming, class_folder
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
    channels: str | None = None,
    job: Job | None = None,
) -> ImportReport:
    """Add files and folders. What is known is left alone, and bad files are listed in the report.

    A cancelled import keeps the objects that it had stored. Labels are set last.
    """
    if labels_from not in (None, "folders", "header"):
        raise SettingError(f"labels come from 'folders' or 'header', not '{labels_from}'")
    job, columns, naming = job or Job(), checked_columns(columns), Naming(channels)
    job.begin("Looking for files")
    files, problems = find_files(
        map(Path, [paths] if isinstance(paths, str | Path) else paths), job
    )
    report = ImportReport(skipped=problems)
    stamps = _stamps(project, files, report)
    is_routine = labels_from is None and not columns and not channels
    sources = _sources(project, naming, stamps, report, is_routine)

    job.begin("Importing", len(sources))
    with project.database.reading() as connection:
        first_new_key = objects.next_key(connection)
    offered: _Offers = defaultdict(dict)
    for arrivals in batches(_read(sources, columns, report, job), _OBJECTS_PER_COMMIT):
        with project.database.writing() as connection:
            kind = Kind(setting_in(connection, "kind") or arrivals[0].kind)
            put_setting(connection, "kind", kind)
            admission = Admission(project, connection, arrivals, report, first_new_key)
            for arrival in _of_kind(kind, arrivals, report):
                key = admission.admit(arrival, [stamps[part.path] for part in arrival.parts])
                for part in arrival.parts if labels_from else ():
                    if (
                        name := class_folder(part)
                        if labels_from == "folders"
                        else arrival.header_label
                    ):
                        offered[key].setdefault(class_identity(name), (name, part.path))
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


def _sources(
    project: Project,
    naming: Naming,
    stamps: dict[Path, FileStamp],
    report: ImportReport,
    is_routine: bool,
) -> list[FileSet]:
    """Routinely, only those with a new or changed file. Stored partners join them, and `stamps`."""
    stored = objects.files_at(project.database, (stamp.path for stamp in stamps.values()))
    known = Counter(FileStamp(file.path, file.size, file.modified_ns) for file in stored)
    fresh = {path for path, stamp in stamps.items() if stamp not in known or not is_routine}
    given, partners = set(stamps), []
    for names in batches(
        (folded(name) for path in fresh for name in naming.former_names(path)), 10_000
    ):
        with project.database.reading() as connection:
            keys = [each.key for each in objects.objects_named(connection, names)]
            linked = objects.files_of(connection, keys).values()
        partners += [project.absolute(file.path) for files in linked for file in files]
    stamps |= _stamps(project, [path for path in partners if path not in given], ImportReport())
    wanted = []
    for source in naming.sources(stamps):
        paths = [part.path for part in source.parts]
        if not fresh.isdisjoint(paths):
            wanted.append(source)
        elif not given.isdisjoint(paths):
            report.unchanged += known[stamps[paths[0]]]
    return wanted


def _read(
    sources: list[FileSet], columns: Columns, report: ImportReport, job: Job
) -> Iterator[Arrival]:
    tasks = list(batches(sources, _FILES_PER_TASK))
    for task, results in zip(
        tasks, fan_out(partial(read_batch, columns), tasks, len(tasks)), strict=True
    ):
        for source, result in zip(task, results, strict=True):
            if isinstance(result, FileError):
                report.skipped.append(result)
                continue
            if source.missing and result[0].parts[0].channel:
                report.incomplete[source.parts[0].path] = source.missing
            yield from result
        job.advance(len(results))


def _of_kind(kind: Kind, arrivals: list[Arrival], report: ImportReport) -> list[Arrival]:
    for path in dict.fromkeys(arrival.path for arrival in arrivals if arrival.kind is not kind):
        report.skipped.append(FileError(path, f"this project holds only {kind.plural}"))
    return [arrival for arrival in arrivals if arrival.kind is kind]
