"""A project's objects as a recipe sees them, with the cache behind every expensive step."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.errors import FileError, SettingError
from astroclf_core.domain.objects import Kind
from astroclf_core.jobs import Job, batches, fan_out
from astroclf_core.lightcurves.bands import BandTable
from astroclf_core.project import Project
from astroclf_core.recipes.steps import ImageFile, Input, Step, measure_batch
from astroclf_core.store import columns, masks, objects
from astroclf_core.store.cache import Result, open_cache

_TASKS_PER_COMMIT = 20


class ProjectObjects:
    def __init__(self, project: Project, keys: Sequence[int]) -> None:
        self._project = project
        self.keys = list(keys)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def bands(self) -> BandTable:
        return self._project.band_table()

    @cached_property
    def fingerprints(self) -> list[str]:
        database = self._project.database
        hashes = objects.content_hashes(database, self.keys)
        for key, epochs in masks.masks_of(database, self.keys).items():
            hashes[key] += "-" + hashlib.sha256(repr(sorted(epochs)).encode()).hexdigest()[:16]
        return [hashes[key] for key in self.keys]

    @property
    def content_hashes(self) -> list[str]:
        """The fingerprints without their masks."""
        return [fingerprint.partition("-")[0] for fingerprint in self.fingerprints]

    def take(self, rows: Ints) -> "ProjectObjects":
        return ProjectObjects(self._project, [self.keys[row] for row in rows])

    def sample(self, count: int) -> "ProjectObjects":
        return self.take(np.argsort(self.content_hashes, kind="stable")[:count])

    @cached_property
    def numeric_columns(self) -> list[str]:
        known = columns.all_columns(self._project.database).values()
        return [column.name for column in known if column.is_numeric]

    def numbers(self, column: str) -> Floats:
        column_id, found = columns.find_column(self._project.database, column)
        if not found.is_numeric:
            raise SettingError(f"column '{found.name}' holds text, not only numbers")
        values = columns.column_values(self._project.database, column_id, self.keys)
        return np.array([values.get(key, np.nan) for key in self.keys], float)

    def measure(self, step: Step, job: Job, extras: Floats | None = None) -> list[Floats | str]:
        extras = np.zeros((len(self), 0)) if extras is None else extras
        prefix = hashlib.sha256(step.identity.encode()).hexdigest()[:16]
        names = [
            f"{prefix} {content} {extra.tobytes().hex()}"
            for content, extra in zip(self.fingerprints, extras, strict=True)
        ]
        with open_cache(self._project.folder / "cache") as cache:
            results = cache.get(names)
            missing = [row for row, name in enumerate(names) if name not in results]
            if missing:
                job.begin(step.title, len(missing))
            measured = zip(missing, self._measured(step, missing, extras, job), strict=True)
            unreadable = {}
            for batch in batches(measured, step.batch_size * _TASKS_PER_COMMIT):
                fresh: dict[str, Result] = {}
                for row, result in batch:
                    if isinstance(result, FileError):  # not cached: the file may come back
                        unreadable[names[row]] = f"file cannot be read: {result.cause}"
                    else:
                        fresh[names[row]] = result
                cache.put(fresh)
                results.update(fresh)
        ordered = (results[name] if name in results else unreadable[name] for name in names)
        return [each if isinstance(each, str) else np.frombuffer(each, "<f4") for each in ordered]

    def _measured(
        self, step: Step, rows: list[int], extras: Floats, job: Job
    ) -> Iterator[Result | FileError]:
        tasks = (self._inputs(batch, extras) for batch in batches(rows, step.batch_size))
        for results in fan_out(partial(measure_batch, step), tasks, len(rows) // step.batch_size):
            job.advance(len(results))
            yield from results

    def _inputs(self, rows: list[int], extras: Floats) -> list[Input]:
        project, keys = self._project, [self.keys[row] for row in rows]
        if project.kind is Kind.LIGHTCURVE:
            curves = project.curves(keys)
            return [(curves[self.keys[row]], extras[row]) for row in rows]
        with project.database.reading() as connection:
            linked = objects.files_of(connection, keys)
        files = (linked[key][0] for key in keys)
        return [
            (ImageFile(project.absolute(file.path), file.hash), extras[row])
            for row, file in zip(rows, files, strict=True)
        ]
