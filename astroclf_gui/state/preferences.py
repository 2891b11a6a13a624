"""What the program remembers for this user, apart from any project."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

_MOST_RECENT = 8


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "astroclf", "astroclf")


def recall(name: str, default: Any = None) -> Any:
    return _store().value(name, default)


def remember(name: str, value: Any) -> None:
    _store().setValue(name, value)


def recent_projects() -> list[Path]:
    stored = recall("recent") or []  # Qt gives a list of one back as a plain string
    return [Path(each) for each in ([stored] if isinstance(stored, str) else stored)]


def note_recent(folder: Path) -> None:
    folders = dict.fromkeys([folder, *recent_projects()])
    remember("recent", [str(each) for each in folders][:_MOST_RECENT])
