"""Objects cut from a large image at a catalogue's positions."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import FileError, SettingError
from astroclf_core.domain.labels import folded
from astroclf_core.domain.objects import Position
from astroclf_core.formats.aliases import columns_for
from astroclf_core.formats.catalogue_columns import sky_columns
from astroclf_core.formats.channels import NO_JOINING
from astroclf_core.formats.cutouts import open_mosaic
from astroclf_core.formats.readers import read_image
from astroclf_core.formats.tables import read_table
from astroclf_core.jobs import Job
from astroclf_core.project import Project
from astroclf_core.store import objects
from astroclf_core.workflows.admission import ImportReport
from astroclf_core.workflows.ingest import import_files
from astroclf_core.workflows.join import join_table

_LARGEST_SIDE = 4096


def import_cutouts(
    project: Project,
    image: Path | str,
    catalogue: Path | str,
    size: str | int = 64,
    *,
    with_labels: bool = False,
    job: Job | None = None,
) -> ImportReport:
    """`size` is in pixels, or such as `30arcsec`. The files go into the project's `cutouts/`."""
    job, image, table = job or Job(), Path(image), read_table(Path(catalogue))
    _, sky = sky_columns(table)
    if sky is None:
        raise FileError(table.path, "it has no ra and dec columns")
    id_column = next(iter(columns_for("id", table.columns)), None)
    ids = table.columns[id_column] if id_column else [""] * len(table)
    names = [
        _file_name(id_ or _position_name(ra, dec)) for id_, (ra, dec) in zip(ids, sky, strict=True)
    ]
    uses, folder = Counter(map(folded, names)), project.folder / "cutouts" / _file_name(image.name)
    written: dict[Path, int] = {}
    problems = []
    job.begin("Cutting out", len(table))
    with open_mosaic(image) as mosaic:
        side = _side(str(size), mosaic.pixel_scale)
        for row, (name, (x, y)) in enumerate(zip(names, mosaic.places(sky), strict=True)):
            if np.isnan(x) or uses[folded(name)] > 1:
                cause = f"is not on {image.name}" if np.isnan(x) else "is there twice"
                problems.append(FileError(table.path, f"{table.place(row)}: {name} {cause}"))
            else:
                target = folder / f"{name}.fits"
                if target.exists() and not _is_centred_on(target, sky[row], mosaic.pixel_scale):
                    target = folder / _position_name(*sky[row]) / target.name  # another object's id
                mosaic.cut(x, y, side, target)
                written[target] = row
            job.advance()
    report = import_files(project, written, channels=NO_JOINING, job=job)
    report.skipped += problems
    if written:
        row_of = {project.relative(path): row for path, row in written.items()}
        keys = {
            row_of[file.path]: file.object for file in objects.files_at(project.database, row_of)
        }
        joined = join_table(project, table.path, with_labels=with_labels, keys_by_row=keys, job=job)
        report.labelled, report.metadata[table.path] = joined.labelled, joined.describe()
    return report


def _position_name(ra: float, dec: float) -> str:
    return f"J{ra:010.6f}{dec:+010.6f}"


def _is_centred_on(path: Path, position: Floats, pixel_scale: float) -> bool:
    centre = read_image(path).position
    return centre is not None and centre.arcseconds_to(Position(*position)) <= 1.5 * pixel_scale


def _file_name(text: str) -> str:
    return re.sub(r'[\\/:*?"<>|\x00-\x1f]|^\.', "_", text)


def _side(size: str, pixel_scale: float) -> int:
    match = re.fullmatch(r"(\d+\.?\d*)\s*(|px|pixels|arcsec|arcmin)", size.strip().lower())
    side = (
        round(
            float(match[1]) / {"arcsec": pixel_scale, "arcmin": pixel_scale / 60}.get(match[2], 1)
        )
        if match
        else 0
    )
    if not 5 <= side <= _LARGEST_SIDE:
        raise SettingError(f"size '{size}': give 5 to {_LARGEST_SIDE} pixels, as 64 or 30arcsec")
    return side
