"""Keeping what a project writes inside its folder."""

import os
from pathlib import Path

from astroclf_core.domain.errors import ProjectError

_WRITTEN_FOLDERS = ("backups", "cache", "cutouts", "models")


def refuse_links_that_leave(folder: Path) -> None:
    """The project may be someone else's, and nothing must be written outside it."""
    written = [*folder.glob("*.sqlite*"), *(folder / name for name in _WRITTEN_FOLDERS)]
    for path in (
        *written,
        *(each for name in _WRITTEN_FOLDERS for each in (folder / name).rglob("*")),
    ):
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(folder):
            raise ProjectError(
                path, "is a link that leads out of the project; replace it with a copy"
            )
