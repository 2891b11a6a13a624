"""`Project`: the public face of stored data."""

from __future__ import annotations

import getpass
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from astroclf_core.domain.errors import FileError, ProjectError, SettingError, cause_of
from astroclf_core.domain.labels import Flag, HistoryEntry, Label, LabelEdit, Source
from astroclf_core.domain.learning import EpochScores
from astroclf_core.domain.objects import REGION_COLUMN, TIME_COLUMN, CatalogueValue, Column, Kind
from astroclf_core.domain.query import Query, Queue
from astroclf_core.domain.records import ObjectRecord, Summary
from astroclf_core.domain.runs import Run, RunDetails, RunStatus
from astroclf_core.store import (
    backups,
    classes,
    columns,
    conflicts,
    label_history,
    labels,
    masks,
    notes,
    objects,
    predictions,
    queues,
    runs,
)
from astroclf_core.store.database import Database
from astroclf_core.store.encoders import user_folder
from astroclf_core.store.filters import filter_condition
from astroclf_core.store.links import refuse_links_that_leave
from astroclf_core.store.settings import read_setting, write_setting
from astroclf_core.store.upgrade import ensure_current

if TYPE_CHECKING:  # these bring in numpy, which `astroclf status` does without
    from astroclf_core.domain.image import Image
    from astroclf_core.domain.lightcurve import Epoch, LightCurve
    from astroclf_core.formats.channels import Part
    from astroclf_core.lightcurves.bands import BandTable

DATABASE_NAME = "project.sqlite"
BULK_NAME = "bulk.sqlite"


class Project:
    """A folder of objects, labels and runs. Every change is committed before its call returns.

    Objects are addressed by key: get keys from `select` or `keys_of`. Threads may share a project.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        refuse_links_that_leave(self.folder)
        self.database = Database(self.folder / DATABASE_NAME, bulk=self.folder / BULK_NAME)
        try:
            ensure_current(self.database)
        except BaseException:
            self.close()
            raise

    @staticmethod
    def exists(folder: Path | str) -> bool:
        return os.path.isfile(Path(folder, DATABASE_NAME))  # noqa: PTH113 (it never raises)

    @classmethod
    def open(cls, folder: Path | str, *, back_up: bool = True) -> Self:
        folder = Path(folder)
        folder = folder.parent if folder.name == DATABASE_NAME else folder
        if not cls.exists(folder):
            raise ProjectError(folder, f"not a project (it holds no {DATABASE_NAME})")
        if (folder / DATABASE_NAME).stat().st_size and not (folder / BULK_NAME).exists():
            raise ProjectError(folder, f"{BULK_NAME} is missing; copy the whole project folder")
        if not (folder / DATABASE_NAME).stat().st_size and backups.backups_of(
            folder / DATABASE_NAME
        ):
            raise ProjectError(folder, f"{DATABASE_NAME} is empty; see `astroclf restore`")
        project = cls(folder)
        if back_up:
            project.back_up()
        return project

    @classmethod
    def create(cls, folder: Path | str, classes: Iterable[str] = ()) -> Self:
        folder = Path(folder)
        if cls.exists(folder):
            raise ProjectError(folder, "already holds a project")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ProjectError(folder, f"cannot be made a folder: {cause_of(error)}") from error
        project = cls(folder)
        project.add_classes(classes)
        return project

    def back_up(self) -> None:
        """If one is due. A project on a full or read-only disk can still be looked at."""
        with suppress(FileError, OSError):
            backups.back_up_if_due(self.database)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # The project as a whole

    @property
    def kind(self) -> Kind | None:
        stored = read_setting(self.database, "kind")
        return Kind(stored) if stored else None

    @property
    def classes(self) -> list[str]:
        return list(self.class_keys)

    @property
    def class_keys(self) -> dict[str, str]:
        """The key that gives each class in the window, or an empty string."""
        return {row.name: row.key or "" for row in classes.active_classes(self.database)}

    def add_classes(self, names: Iterable[str]) -> None:
        classes.add_classes(self.database, names, is_typed=True)

    def rename_class(self, name: str, new_name: str) -> LabelEdit:
        return labels.edit_classes(
            self.database, lambda rows: classes.renaming(rows, name, new_name)
        )

    def merge_classes(self, name: str, into: str) -> LabelEdit:
        return labels.merge_classes(self.database, name, into, self.reviewer)

    def set_class_key(self, name: str, key: str) -> LabelEdit:
        return labels.edit_classes(self.database, lambda rows: classes.rekeying(rows, name, key))

    def summary(self) -> Summary:
        counts = labels.count_labels(self.database)
        active = classes.active_classes(self.database)
        return Summary(
            kind=self.kind,
            objects=sum(counts.values()),
            classes={row.name: counts.get((row.id, None), 0) for row in active},
            unsure=counts.get((None, Flag.UNSURE), 0),
            junk=counts.get((None, Flag.JUNK), 0),
            runs=runs.count_finished(self.database),
        )

    @property
    def threshold(self) -> float:
        """The probability that a prediction needs to become an object's `final_class`."""
        return float(read_setting(self.database, "threshold") or 0)

    @threshold.setter
    def threshold(self, value: float) -> None:
        if not 0 <= value <= 1:
            raise SettingError(f"the threshold must be between 0 and 1, not {value}")
        write_setting(self.database, "threshold", value)

    @property
    def bookmark(self) -> dict[str, Any]:
        """Where the reviewer left off, in any JSON form."""
        return read_setting(self.database, "bookmark") or {}

    @bookmark.setter
    def bookmark(self, value: dict[str, Any]) -> None:
        write_setting(self.database, "bookmark", value)

    def band_table(self) -> BandTable:
        from astroclf_core.lightcurves.bands import BandTable

        return BandTable.load(self.folder / "bands.toml")

    @property
    def weight_folders(self) -> list[Path]:
        """Where pretrained encoders are looked for: in a packed project first."""
        return [self.folder / "weights", user_folder()]

    # Objects

    def select(self, query: Query | None = None, most: int | None = None) -> list[int]:
        """The keys that a query holds now, in its order. The list does not follow later edits."""
        return queues.matching_keys(self.database, self._with_runs(query or Query()), most)

    def count(self, query: Query) -> int:
        return queues.count_matching(self.database, self._with_runs(query))

    def _with_runs(self, query: Query) -> Query:
        if query.queue is not Queue.CHANGED:
            return query
        run = query.run or self.current_run_id or 0
        earlier = [
            each.id for each in self.runs() if each.status is RunStatus.DONE and each.id != run
        ]
        return replace(query, run=run, other_run=query.other_run or max(earlier, default=0))

    @property
    def has_predictions(self) -> bool:
        return predictions.is_any_applied(self.database)

    def check_filter(self, where: str) -> None:
        filter_condition(self.database, where)

    def ids_of(self, keys: Sequence[int]) -> list[str]:
        found = objects.ids_by_key(self.database, sorted(keys))
        return [found[key] for key in keys]

    def keys_of(self, ids: Iterable[str]) -> list[int]:
        ids = list(ids)
        found = objects.keys_by_id(self.database, ids)
        for id_ in ids:
            if id_ not in found:
                raise ProjectError(self.folder, f"no object has the id {id_!r}")
        return [found[id_] for id_ in ids]

    def records(self, keys: Sequence[int]) -> list[ObjectRecord]:
        return predictions.records_of(self.database, keys)

    @property
    def columns(self) -> list[Column]:
        """The user's own catalogue columns."""
        return list(columns.all_columns(self.database).values())

    def column(self, name: str, keys: Iterable[int]) -> dict[int, CatalogueValue]:
        """By key. Missing values are left out."""
        return columns.column_values(
            self.database, columns.find_column(self.database, name)[0], keys
        )

    def values(self, key: int) -> dict[Column, CatalogueValue]:
        """The object's values in the user's own columns."""
        return columns.object_values(self.database, key)

    def note(self, key: int) -> str:
        return notes.notes_of(self.database, [key]).get(key, "")

    def set_note(self, key: int, text: str) -> None:
        notes.set_note(self.database, key, text.strip())

    def conflicts(self, key: int) -> dict[str, str]:
        """By reviewer, the labels from merges that differed from ours."""
        return {
            who: label for (_, who), label in conflicts.conflicts_of(self.database, [key]).items()
        }

    def thumbnails(self, keys: Iterable[int]) -> dict[int, bytes]:
        """JPEG bytes by key, for images."""
        from astroclf_core.store.bulk import thumbnails_of

        return thumbnails_of(self.database, keys)

    def curves(self, keys: Iterable[int]) -> dict[int, LightCurve]:
        from astroclf_core.store.bulk import curves_of

        keys = list(keys)
        with self.database.reading() as connection:
            curves = curves_of(connection, keys)
        for key, epochs in masks.masks_of(self.database, keys).items():
            curves[key] = replace(curves[key], masked=epochs)
        return curves

    def mask(self, key: int, epoch: Epoch, is_masked: bool = True) -> None:
        """Take one of `curve.epochs()` out of every fit, or put it back."""
        masks.set_mask(self.database, key, *epoch, is_masked)

    def image(self, key: int) -> Image:
        from astroclf_core.formats.joined import read_parts

        if key not in (files := self.image_files([key])):
            raise FileError(self.folder, "the object has no file")
        return read_parts(files[key][0])

    def image_files(self, keys: list[int]) -> dict[int, tuple[list[Part], list[str]]]:
        """Each image's files in the order of its bands, and their hashes."""
        from astroclf_core.domain.image import band_order
        from astroclf_core.formats.channels import Part

        with self.database.reading() as connection:
            linked = objects.files_of(connection, keys)
        found = {}
        for key, files in linked.items():
            files = [files[n] for n in band_order(tuple(file.channel for file in files))]
            parts = [Part(self.absolute(file.path), file.channel) for file in files]
            found[key] = parts, [file.hash for file in files]
        return found

    def frames(self, key: int) -> list[int]:
        """The keys of every frame of the object's active region, in order of time."""
        return columns.alike_in_order(self.database, key, REGION_COLUMN, TIME_COLUMN)

    def relative(self, path: Path) -> str:
        """A path as it is stored: relative, so that a folder holding both can be moved."""
        is_same_drive = path.drive == self.folder.drive
        return Path(os.path.relpath(path, self.folder) if is_same_drive else path).as_posix()

    def absolute(self, stored_path: str) -> Path:
        return Path(os.path.normpath(self.folder / stored_path))

    # Labels

    @cached_property
    def reviewer(self) -> str:
        """The name that the history records. It may be set."""
        try:
            return os.environ.get("ASTROCLF_REVIEWER") or getpass.getuser()
        except (KeyError, OSError):  # a container may run under a number that has no name
            return "unknown"

    def label(self, keys: Iterable[int], class_name: str | None) -> LabelEdit:
        """A person's decision. A new name makes a new class, and None clears the label."""
        return self._decide(dict.fromkeys(keys, Label(class_name, source=Source.HUMAN)))

    def flag(self, keys: Iterable[int], flag: Flag) -> LabelEdit:
        return self._decide(dict.fromkeys(keys, Label(flag=Flag(flag), source=Source.HUMAN)))

    def accept(self, keys: Sequence[int]) -> LabelEdit:
        """Take the prediction as the label, for those of the objects that have one."""
        return self._decide(
            {
                record.key: Label(record.prediction.predicted, source=Source.ACCEPTED)
                for record in self.records(keys)
                if record.prediction and record.prediction.predicted
            }
        )

    def revert(self, edit: LabelEdit) -> LabelEdit:
        """Undo an edit. Reverting the result redoes it. The history keeps all three."""
        return labels.revert(self.database, edit, self.reviewer)

    def history(self, key: int) -> list[HistoryEntry]:
        return label_history.history(self.database, key)

    def changes_since(self, run: Run) -> int:
        """How many objects have gained, lost or changed their class since the run began."""
        return label_history.changed_since(self.database, run.last_edit)

    def _decide(self, wanted: dict[int, Label]) -> LabelEdit:
        return labels.set_labels(self.database, wanted, self.reviewer)

    # Runs

    def runs(self) -> list[Run]:
        return list(runs.find_runs(self.database).values())

    def run(self, run_id: int | None = None) -> Run:
        """A finished run: the current one unless an id is given."""
        run_id = self.current_run_id if run_id is None else run_id
        if run_id is None:
            raise ProjectError(self.folder, "no model has been trained yet")
        run = runs.find_runs(self.database, [run_id]).get(run_id)
        if run is None:
            raise ProjectError(self.folder, f"there is no run {run_id}")
        if run.status is not RunStatus.DONE:
            raise ProjectError(self.folder, f"run {run_id} has no model: it is {run.status}")
        return run

    @property
    def current_run_id(self) -> int | None:
        """The pinned run, or else the last one trained."""
        current: int | None = self.pinned_run_id or read_setting(self.database, "newest_run")
        return current

    @property
    def pinned_run_id(self) -> int | None:
        pinned: int | None = read_setting(self.database, "pinned_run")
        return pinned

    def pin(self, run_id: int | None) -> None:
        """Keep a run current through later trainings. None follows the newest again."""
        write_setting(self.database, "pinned_run", None if run_id is None else self.run(run_id).id)

    def run_details(self, run_id: int) -> RunDetails:
        stored = runs.run_details(self.database, run_id)
        history = [EpochScores(*each) for each in stored.get("history", ())]
        return RunDetails(history, stored.get("curves", {}))

    def model_path(self, run_id: int) -> Path:
        return self.folder / "models" / f"run-{run_id}.astroclf"
