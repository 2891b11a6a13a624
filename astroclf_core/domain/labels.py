"""Labels and their history."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from astroclf_core.domain.errors import SettingError


class Source(StrEnum):
    """Where a label came from."""

    FILE = "file"
    TABLE = "table"
    HUMAN = "human"
    ACCEPTED = "accepted"
    """A person took the model's prediction. It is trained on, and never scored."""
    AUDIT = "audit"
    """A person labelled an object of the audit sample. It is scored, and never trained on."""

    @property
    def is_personal(self) -> bool:
        return self in (Source.HUMAN, Source.ACCEPTED, Source.AUDIT)

    def may_replace(self, old: "Source | None") -> bool:
        """A person outranks a table, and a table outranks a folder name or header."""
        return old is None or self.is_personal or old in (self, Source.FILE)


class Flag(StrEnum):
    """Given in place of a class. A flagged object is not trained on."""

    UNSURE = "unsure"
    JUNK = "junk"


class Label(NamedTuple):
    """An object's state: a class, a flag or neither, and who decided so."""

    class_name: str | None = None
    flag: Flag | None = None
    source: Source | None = None
    is_confirmed: bool = False
    """A person looked at an existing label and decided. It is not called likely wrong again."""

    @property
    def text(self) -> str:
        return self.class_name or self.flag or ""


class LabelChange(NamedTuple):
    key: int
    old: Label
    new: Label


class ClassRow(NamedTuple):
    id: int
    name: str
    identity: str
    position: int
    key: str | None
    merged_into: int | None
    """Set for a class that was merged, or a name that was given up. Labels follow it."""


class ConflictChange(NamedTuple):
    """What another reviewer is on record as saying of an object, before and after."""

    key: int
    who: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class LabelEdit:
    """One committed action, with every object that it touched."""

    changes: tuple[LabelChange, ...]
    protected: tuple[int, ...] = ()
    """Keys of objects left alone because their differing label outranks this edit."""
    classes: tuple[tuple[ClassRow | None, ClassRow | None], ...] = ()
    """Each class that it touched, before and after."""
    conflicts: tuple[ConflictChange, ...] = ()

    @property
    def keys(self) -> list[int]:
        return [change.key for change in self.changes]


class HistoryEntry(NamedTuple):
    when: datetime
    who: str
    old: Label
    new: Label
    is_reversal: bool


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def folded(name: str) -> str:
    """The form in which ids and column names are compared: no case, no spare spaces."""
    return tidy_name(name).casefold()


def class_identity(name: str) -> str:
    """Labels that differ only in case or spaces are one class."""
    return folded(name).replace(" ", "")


def class_index(name: str, classes: Sequence[str]) -> int:
    identities = [class_identity(each) for each in classes]
    if class_identity(name) not in identities:
        raise SettingError(f"there is no class '{name}' here; choose from {', '.join(classes)}")
    return identities.index(class_identity(name))
