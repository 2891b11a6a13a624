"""A project's objects as a recipe sees them, with the cache behind every expensive step."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.errors import AstroclfError, FileError, SettingError
from astroclf_core.domain.image import Image
from astroclf_core.domain.objects import Kind
from astroclf_core.jobs import Job, batches
from astroclf_core.lightcurves.bands import BandTable
from astroclf_core.project import Project
from astroclf_core.recipes.pixels import Pixels
from astroclf_core.recipes.steps import ImageFiles, Input, Step, measure_batch
from astroclf_core.store import columns, masks, objects
from astroclf_core.store.cache import Result, Stow, open_cache
from astroclf_core.store.encoders import find_encoder
from astroclf_core.store.pixel_file import PixelFile

_TASKS_PER_COMMIT = 20
_COMPUTED_AT_ONCE = 4096
_PIXELS_PER_COMMIT = 2**24
_UNREADABLE = "file cannot be read: "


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

    def weights_at_hand(self, name: str) -> Path | None:
        return find_encoder(name, self._project.weight_folders)

    def some_images(self, count: int) -> list[Image]:
        images, cause = [], "there are none"
        for key in self.sample(20 * count).keys:
            try:
                images.append(self._project.image(key))
            except FileError as error:
                cause = str(error)
            if len(images) == count:
                break
        if not images:
            raise AstroclfError(f"no image can be read: {cause}")
        return images

    def measure(self, step: Step, job: Job, extras: Floats | None = None) -> list[Floats | str]:
        extras = np.zeros((len(self), 0)) if extras is None else extras
        produce = partial(self._measured, step, extras, job)
        return _decoded(
            self._cached(step.identity, extras, produce, step.batch_size * _TASKS_PER_COMMIT)
        )

    def remembered(
        self, identity: str, compute: Callable[["ProjectObjects"], Sequence[Floats | str]]
    ) -> list[Floats | str]:
        def produce(rows: list[int]) -> Iterator[Result]:
            for batch in batches(rows, _COMPUTED_AT_ONCE):
                for each in compute(self.take(np.array(batch))):
                    yield each if isinstance(each, str) else each.astype("<f4").tobytes()

        return _decoded(
            self._cached(identity, np.zeros((len(self), 0)), produce, _COMPUTED_AT_ONCE)
        )

    def pixels(self, step: Step, shape: tuple[int, ...], job: Job) -> Pixels:
        extras, folder = np.zeros((len(self), 0)), self._project.folder / "cache"
        file = PixelFile(folder, _digest(step.identity), shape)
        produce = partial(self._measured, step, extras, job)
        at_once = max(_PIXELS_PER_COMMIT // math.prod(shape), 1)
        results = self._cached(file.path.name, extras, produce, at_once, file.stored)
        slots = [0 if isinstance(each, str) else int.from_bytes(each) for each in results]
        problems = {row: each for row, each in enumerate(results) if isinstance(each, str)}
        return Pixels(file.mapped(), np.array(slots, int), problems)

    def _cached(
        self,
        identity: str,
        extras: Floats,
        produce: Callable[[list[int]], Iterator[Result | FileError]],
        per_commit: int,
        stow: Stow | None = None,
    ) -> list[Result]:
        prefix = _digest(identity)
        names = [
            f"{prefix} {content} {extra.tobytes().hex()}"
            for content, extra in zip(self.fingerprints, extras, strict=True)
        ]
        with open_cache(self._project.folder / "cache") as cache:
            results = cache.get(names)
            missing = [row for row, name in enumerate(names) if name not in results]
            for batch in batches(zip(missing, produce(missing), strict=True), per_commit):
                made = {
                    names[row]: _UNREADABLE + each.cause if isinstance(each, FileError) else each
                    for row, each in batch
                }
                # A file that cannot be read may come back, so that is not cached.
                lasting = {
                    n: r
                    for n, r in made.items()
                    if isinstance(r, bytes) or not r.startswith(_UNREADABLE)
                }
                results |= made | cache.put(lasting, stow)
        return [results[name] for name in names]

    def _measured(
        self, step: Step, extras: Floats, job: Job, rows: list[int]
    ) -> Iterator[Result | FileError]:
        if rows:
            job.begin(step.title, len(rows))
        tasks = (self._inputs(batch, extras) for batch in batches(rows, step.batch_size))
        for results in job.fan_out(
            partial(measure_batch, step), tasks, len(rows) // step.batch_size
        ):
            job.advance(len(results))
            yield from results

    def _inputs(self, rows: list[int], extras: Floats) -> list[Input]:
        project, keys = self._project, [self.keys[row] for row in rows]
        if project.kind is Kind.LIGHTCURVE:
            curves = project.curves(keys)
            return [(curves[self.keys[row]], extras[row]) for row in rows]
        files = project.image_files(keys)
        return [(ImageFiles(*files[self.keys[row]]), extras[row]) for row in rows]


def _digest(identity: str) -> str:
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


def _decoded(results: list[Result]) -> list[Floats | str]:
    return [each if isinstance(each, str) else np.frombuffer(each, "<f4") for each in results]
