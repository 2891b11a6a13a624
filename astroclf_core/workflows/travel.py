"""Taking a project, or only its model, to another computer."""

import shutil
from pathlib import Path
from typing import NamedTuple

from astroclf_core.domain.errors import FileError
from astroclf_core.domain.objects import Kind
from astroclf_core.formats.atomic import filling
from astroclf_core.jobs import Job
from astroclf_core.project import BULK_NAME, DATABASE_NAME, Project
from astroclf_core.recipes.model_file import copy_model
from astroclf_core.store import backups, encoders, objects


class PackReport(NamedTuple):
    folder: Path
    images: int
    encoders: list[str]
    missing: list[Path]

    def describe(self) -> str:
        weights = (
            f"the weights of {', '.join(self.encoders)}"
            if self.encoders
            else "no pretrained weights"
        )
        lacking = f" {len(self.missing):,} image files were missing." if self.missing else ""
        return (
            f"Packed into {self.folder}, with {self.images:,} image files and {weights}.{lacking}"
        )


def export_model(project: Project, path: Path | str, run: int | None = None) -> Path:
    """One file, which `predict` takes in any project."""
    found = project.run(run)
    copy_model(project.model_path(found.id), Path(path), found.class_counts)
    return Path(path)


def pack(project: Project, folder: Path | str, *, job: Job | None = None) -> PackReport:
    """A copy that needs nothing outside itself: with its images, and every encoder at hand."""
    folder, job = Path(folder).resolve(), job or Job()
    if folder.is_relative_to(project.folder) or (
        folder.exists() and (folder.is_file() or any(folder.iterdir()))
    ):
        raise FileError(folder, "give a new or empty folder outside the project")
    with filling(folder):
        return _pack(project, folder, job)


def _pack(project: Project, folder: Path, job: Job) -> PackReport:
    job.begin("Copying the project")
    for name in (DATABASE_NAME, BULK_NAME):  # in this order, no object lacks its bulk
        backups.copy_database(project.folder / name, folder / name)
    for name in ("models", "cache"):
        if (project.folder / name).is_dir():
            shutil.copytree(
                project.folder / name,
                folder / name,
                ignore=shutil.ignore_patterns(".*", "*.pixels", "checkpoints"),
            )
    for bands in project.folder.glob("bands.toml"):
        shutil.copy(bands, folder)
    moves, missing, at_hand = [], [], {}
    with Project.open(folder, back_up=False) as copy:
        backups.forget_what_came_later(copy.database)
        if copy.kind is Kind.IMAGE:
            at_hand = _encoders(project)
            files = list(objects.all_files(copy.database))
            job.begin("Copying images", len(files))
            places: dict[Path, int] = {}
            for file in files:
                source = project.absolute(file.path)
                # A numbered folder for each source folder keeps namesakes apart, and their names.
                place = places.setdefault(source.parent, len(places) + 1)
                target = folder / "images" / str(place) / source.parent.name / source.name
                if source.is_file():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(source, target)
                    is_same = source.stat().st_mtime_ns == file.modified_ns
                    moves.append(
                        (file, copy.relative(target), target.stat().st_mtime_ns if is_same else 0)
                    )
                else:
                    missing.append(source)
                job.advance()
            objects.move_files(copy.database, moves)
    for name, source in at_hand.items():
        encoders.add_encoder(source, name, folder / "weights")
    return PackReport(folder, len(moves), list(at_hand), missing)


def _encoders(project: Project) -> dict[str, Path]:
    """Also those that its runs name by a path, which then finds the copy."""
    settings = [run.plan.settings for run in project.runs()]
    named = {
        name
        for each in settings
        for key in ("encoder", "members")
        for name in each.get(key, "").split(",")
        if name
    }
    found = {
        encoders.folder_name(name): encoders.find_encoder(name, project.weight_folders)
        for name in named
    }
    return encoders.encoders_in(project.weight_folders) | {
        name: each for name, each in found.items() if each
    }
