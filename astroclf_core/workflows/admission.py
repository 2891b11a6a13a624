"""Deciding whether each object that arrives is new, known or changed, and storing it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from astroclf_core.domain.errors import FileError
from astroclf_core.domain.labels import folded
from astroclf_core.domain.lightcurve import LightCurve
from astroclf_core.domain.objects import CatalogueValue, Column, Kind, Position
from astroclf_core.formats.joined import joint_hash
from astroclf_core.formats.names import split_name
from astroclf_core.project import Project
from astroclf_core.store import bulk, columns, objects
from astroclf_core.store.objects import StoredFile, StoredObject
from astroclf_core.workflows.arrivals import Arrival

_SAME_TRANSIENT_ARCSECONDS = 5


class FileStamp(NamedTuple):
    path: str
    size: int
    modified_ns: int


@dataclass
class ImportReport:
    added: int = 0
    updated: int = 0
    """Objects whose image changed, or whose light curve gained photometry."""
    unchanged: int = 0
    labelled: int = 0
    protected: int = 0
    """Labels left as they were, because a table or a person gave them."""
    skipped: list[FileError] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    """Objects left as they were, because their files give different labels."""
    renamed: dict[Path, str] = field(default_factory=dict)
    """Files whose id was taken by a different file, with the id that they got."""
    incomplete: dict[Path, tuple[str, ...]] = field(default_factory=dict)
    """Files that came without a partner, with the channels that their objects lack."""
    metadata: dict[Path, str] = field(default_factory=dict)
    """Tables that lay beside the photometry and were joined, with how that went."""
    touched: list[int] = field(default_factory=list)
    """The keys of the objects that were added or updated."""

    @property
    def read(self) -> int:
        return self.added + self.updated + self.unchanged

    def details(self) -> list[str]:
        return [
            *(f"skipped: {error}" for error in self.skipped),
            *(f"joined: {path}: {outcome}" for path, outcome in self.metadata.items()),
            *(f"conflicting labels: {conflict}" for conflict in self.conflicts),
            *(f"id taken: {path} is now {id_}" for path, id_ in self.renamed.items()),
            *(
                f"missing partner: {path} has no {' or '.join(lacks)} file"
                for path, lacks in self.incomplete.items()
            ),
        ]

    def describe(self) -> str:
        counts = {
            "updated": self.updated,
            "already there": self.unchanged,
            "labelled": self.labelled,
            "kept the label that they had": self.protected,
            "renamed to keep ids distinct": len(self.renamed),
            "without a partner file": len(self.incomplete),
            "with conflicting labels": len(self.conflicts),
            "skipped": len(self.skipped),
        }
        others = (f"{count:,} {what}" for what, count in counts.items() if count)
        return ", ".join([f"{self.added:,} added", *others]) + "."


class Admission:
    """One batch of arrivals, inside one transaction."""

    def __init__(
        self,
        project: Project,
        connection: Any,
        arrivals: Sequence[Arrival],
        report: ImportReport,
        first_new_key: int,
    ) -> None:
        self._project, self._connection, self._report = project, connection, report
        self._first_new_key = first_new_key
        self._next_key = objects.next_key(connection)
        known = objects.objects_named(
            connection, [name for each in arrivals for name in _names(each)]
        )
        self._namesakes: defaultdict[str, dict[int, StoredObject]] = defaultdict(dict)
        for stored in known:
            self._namesakes[stored.name][stored.key] = stored
        self._files = objects.files_of(connection, [stored.key for stored in known])
        self._curves = bulk.curves_of(connection, [stored.key for stored in known])
        self._changed: dict[int, StoredObject] = {}
        self._contents: dict[int, bytes | LightCurve] = {}
        self._values: defaultdict[str, dict[int, CatalogueValue]] = defaultdict(dict)

    def admit(self, arrival: Arrival, stamps: Sequence[FileStamp]) -> int:
        """The key of the object that the arrival is, or has become."""
        known = self._recognise(arrival, stamps)
        hashes = {file.hash for file in self._files[known.key]} if known else set()
        if known and arrival.kind is Kind.IMAGE and set(arrival.hashes) < hashes:
            self._report.unchanged += 1  # a copy of one channel takes nothing from the whole
            return known.key
        if (
            known
            and arrival.parts[0].channel
            and known.name != folded(arrival.name)
            and not self._is_taken(arrival.name)
        ):
            # A lone band has been joined by the others.
            self._put(known := known._replace(id=arrival.name, name=folded(arrival.name)))
        content = arrival.content
        if known and isinstance(content, LightCurve):
            curve = self._curves[known.key]
            if [file.path for file in self._files[known.key]] == [stamps[0].path]:
                # Its only file has the last word on the days that it covers, and on its scale.
                first, last = (f.reduce(content.mjd, initial=np.nan) for f in (np.fmin, np.fmax))
                is_kept = ((curve.mjd < first) | (curve.mjd > last)) & (
                    curve.is_calibrated == content.is_calibrated
                )
                curve = replace(curve.select(is_kept), is_calibrated=content.is_calibrated)
            content = curve.extended_by(content)
        digest = (
            content.fingerprint
            if isinstance(content, LightCurve)
            else joint_hash(arrival.parts, arrival.hashes)
        )
        if known is None:
            known = self._create(arrival, digest)
            self._report.added += 1
        elif digest != known.content_hash:
            ra, dec = arrival.position or (known.ra, known.dec)
            self._put(known._replace(content_hash=digest, ra=ra, dec=dec))
            self._report.updated += 1
        else:
            self._report.unchanged += 1
        if known.key in self._changed:
            self._contents[known.key] = content
            if isinstance(content, LightCurve):
                self._curves[known.key] = content
        for name, value in arrival.values.items():
            self._values[name][known.key] = value
        self._link(known.key, arrival, stamps)
        return known.key

    def store(self) -> None:
        connection, contents = self._connection, self._contents.items()
        objects.put_objects(connection, self._changed.values())
        self._report.touched += self._contents
        objects.withdraw_predictions(connection, list(self._contents))
        objects.put_files(connection, self._files)
        bulk.put_curves(connection, {k: c for k, c in contents if isinstance(c, LightCurve)})
        bulk.put_thumbnails(connection, {k: c for k, c in contents if isinstance(c, bytes)})
        for name, values in self._values.items():
            columns.put_column(connection, Column(name, _all_numbers(values)), values)

    def _recognise(self, arrival: Arrival, stamps: Sequence[FileStamp]) -> StoredObject | None:
        names = _names(arrival)
        if self._namesakes.keys().isdisjoint(names):
            return None
        paths = {stamp.path for stamp in stamps}
        for name in names:
            for stored in self._namesakes[name].values():
                if any(file.path in paths for file in self._files[stored.key]):
                    return stored
        namesakes = self._namesakes[folded(arrival.name)].values()
        for stored in namesakes:
            if {file.hash for file in self._files[stored.key]}.issuperset(arrival.hashes):
                return stored
        if isinstance(arrival.content, LightCurve):
            for stored in namesakes:
                curve = self._curves[stored.key]
                if _continues(stored, curve, arrival, arrival.content):
                    return stored
        return None

    def _create(self, arrival: Arrival, digest: str) -> StoredObject:
        id_, name = arrival.name, folded(arrival.name)
        namesakes = list(self._namesakes[name].values())
        if namesakes or ("/" in id_ and self._is_taken(id_)):
            rival = self._path_of(namesakes[0]) if namesakes else arrival.path
            id_ = self._distinct_id(arrival.name, arrival.path, rival)
        ra, dec = arrival.position or (None, None)
        stored = StoredObject(self._next_key, id_, name, digest, ra, dec)
        self._next_key += 1
        self._put(stored)
        # Neither of two files in one import has the better claim to the plain id.
        for other in namesakes:
            if other.key >= self._first_new_key and folded(other.id) == name:
                distinct = self._distinct_id(other.id, self._path_of(other), arrival.path)
                self._put(other._replace(id=distinct))
        return stored

    def _path_of(self, stored: StoredObject) -> Path:
        return self._project.absolute(self._files[stored.key][0].path)

    def _distinct_id(self, name: str, path: Path, rival: Path) -> str:
        folders = path.parent.parts[1:]
        # Within one folder, only the file's whole name tells two namesakes apart.
        last = path.name if path.parent == rival.parent else name
        choices = ["/".join([*folders[-depth:], last]) for depth in range(1, len(folders) + 1)]
        # Folders of one name, as in a/images and b/images, tell nothing.
        pairs = enumerate(zip(folders[::-1], rival.parent.parts[::-1], strict=False))
        shared = next((depth for depth, (own, other) in pairs if own != other), 0)
        choices = [*choices[shared:], path.as_posix()]
        id_ = next(choice for choice in choices if not self._is_taken(choice))
        self._report.renamed[path] = id_
        return id_

    def _is_taken(self, id_: str) -> bool:
        is_pending = any(stored.id == id_ for stored in self._changed.values())
        return is_pending or objects.is_id_taken(self._connection, id_)

    def _put(self, stored: StoredObject) -> None:
        self._changed[stored.key] = self._namesakes[stored.name][stored.key] = stored

    def _link(self, key: int, arrival: Arrival, stamps: Sequence[FileStamp]) -> None:
        own = zip(stamps, arrival.hashes, arrival.parts, strict=True)
        files = [
            StoredFile(key, s.path, digest, s.size, s.modified_ns, p.channel)
            for s, digest, p in own
        ]
        known, paths = self._files.get(key, []), {stamp.path for stamp in stamps}
        others = [other for other in known if other.path not in paths]
        if isinstance(arrival.content, LightCurve):
            self._files[key] = [*others, *files]
        elif (
            len(others) < len(known)
            or not known
            or not self._project.absolute(known[0].path).exists()
        ):
            self._files[key] = files  # an image follows its files when they have moved


def _names(arrival: Arrival) -> list[str]:
    """Its own, and those that its files had when they came alone."""
    if not arrival.parts[0].channel:
        return [folded(arrival.name)]
    alone = (split_name(part.path.name)[0] for part in arrival.parts)
    return [folded(name) for name in (arrival.name, *alone)]


def _continues(stored: StoredObject, old: LightCurve, arrival: Arrival, new: LightCurve) -> bool:
    """A file's name alone is not enough: many folders hold a `phot.csv`."""
    is_vouched = arrival.is_named_inside or (stored.position and arrival.position)
    return (
        bool(is_vouched or not set(old.epochs()).isdisjoint(new.epochs()))
        and old.is_calibrated == new.is_calibrated
        and not _are_apart(stored.position, arrival.position)
        and not old.contradicts(new)
    )


def _all_numbers(values: Mapping[int, CatalogueValue]) -> bool:
    return not any(isinstance(value, str) for value in values.values())


def _are_apart(first: Position | None, second: Position | None) -> bool:
    return bool(first and second and first.arcseconds_to(second) > _SAME_TRANSIENT_ARCSECONDS)
