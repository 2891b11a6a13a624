"""Errors whose message is meant for the user, on one line."""

from pathlib import Path


class AstroclfError(Exception):
    """A problem that the user can mend. Any other exception is a fault of the program."""


class FileError(AstroclfError):
    """A file cannot be read or written."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.path = Path(path)
        self.cause = " ".join(cause.split())

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class NotALightCurve(FileError):
    """A table was read, and holds no photometry. It may be a catalogue."""


class UnclearColumns(FileError):
    """A table holds photometry, and its columns' names do not say what is what."""


class ProjectError(FileError):
    """A project cannot be opened, or cannot do what was asked in its present state."""


class SettingError(AstroclfError):
    """An option, filter or recipe setting is not valid."""


class UnusableObject(AstroclfError):
    """One object cannot be measured. The message becomes its status in the catalogue."""


class Cancelled(Exception):
    """The user stopped a job."""


def cause_of(error: BaseException) -> str:
    """A library's exception in words, without the path that OSError repeats."""
    if isinstance(error, FileError):
        return error.cause
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) or type(error).__name__
