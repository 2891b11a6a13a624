"""Sending an object to DS9, or a selection to TOPCAT, through a SAMP hub on this computer."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from astroclf_core.domain.errors import AstroclfError, cause_of
from astroclf_core.domain.objects import Kind
from astroclf_core.formats.atomic import replacing
from astroclf_core.formats.catalogue_writers import Field, write_catalogue
from astroclf_core.formats.names import Format, split_name
from astroclf_core.project import Project
from astroclf_core.workflows.export import export

_IMAGE, _TABLE = "image.load.fits", "table.load.votable"


def send_object(project: Project, key: int) -> list[str]:
    """An image goes as FITS, and a light curve as a table. Returns who received it."""
    name = project.records([key])[0].id
    if project.kind is Kind.IMAGE:
        return _send(
            _IMAGE, {path: f"{name} {channel}".strip() for path, channel in _as_fits(project, key)}
        )
    curve, path = project.curves([key])[key], _outbox(project) / f"{key}.vot"
    unit = "uJy" if curve.is_calibrated else ""
    fields = [
        Field("mjd", float, "d"),
        Field("band", str),
        Field("flux", float, unit),
        Field("flux_err", float, unit),
        Field("upper_limit", bool),
    ]
    columns = [
        each.tolist() for each in (curve.mjd, curve.band, curve.flux, curve.error, curve.is_limit)
    ]
    write_catalogue(path, fields, [columns], {})
    return _send(_TABLE, {path: name})


def send_selection(project: Project, keys: Sequence[int]) -> list[str]:
    """The objects' rows of the catalogue."""
    path = export(project, _outbox(project) / "selection.vot", keys=keys).path
    return _send(_TABLE, {path: f"{project.folder.name}: {len(keys):,} objects"})


def _outbox(project: Project) -> Path:
    return project.folder / "cache" / "sent"


def _as_fits(project: Project, key: int) -> list[tuple[Path, str]]:
    from astropy.io import fits

    parts, image = project.image_files([key])[key][0], project.image(key)
    if all(split_name(part.path.name)[1] is Format.FITS for part in parts):
        return [*parts]
    with replacing(path := _outbox(project) / f"{key}.fits") as draft:
        fits.PrimaryHDU(image.pixels[:, ::-1].squeeze()).writeto(draft, overwrite=True)
    return [(path, "")]


def _send(kind: str, files: dict[Path, str]) -> list[str]:
    with _client() as client:
        listeners = list(client.get_subscribed_clients(kind))
        if not listeners:
            program = "images, as DS9 does" if kind == _IMAGE else "tables, as TOPCAT does"
            raise AstroclfError(f"no program on the SAMP hub takes {program}")
        for path, name in files.items():
            client.notify_all(
                {"samp.mtype": kind, "samp.params": {"url": path.as_uri(), "name": name}}
            )
        return [str(client.get_metadata(each).get("samp.name", each)) for each in listeners]


@contextmanager
def _client() -> Iterator[Any]:
    from pyvo import samp

    samp.conf.use_internet = False  # or it would ask a web site whether there is a network
    client = samp.SAMPIntegratedClient(name="astroclf", callable=False)
    try:
        client.connect()
    except (samp.SAMPHubError, OSError) as error:
        raise AstroclfError("no SAMP hub is running; start TOPCAT or DS9 first") from error
    try:
        yield client
    except (samp.SAMPProxyError, OSError) as error:
        raise AstroclfError(f"the SAMP hub failed: {cause_of(error)}") from error
    finally:
        client.disconnect()
