"""Small files for tests, and ways to read results back."""

import csv
import os
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from astropy.io import fits

from astroclf_core import export, import_files

LIGHT_ENSEMBLE = {"copies": 8, "boosting_rounds": 15}
"""Settings with which `gp-ensemble` trains in a third of the time."""


def real_data(name):
    folder = Path(os.environ.get("ASTROCLF_TEST_DATA", "/nonexistent"), name)
    if not folder.is_dir():
        pytest.skip(f"ASTROCLF_TEST_DATA has no {name}")
    return folder


def blob(seed=0, shape=(32, 32), width=4.0):
    rows, columns = np.indices(shape) - (np.array(shape)[:, None, None] - 1) / 2
    noise = np.random.default_rng(seed).normal(0, 0.01, shape)
    return (np.exp(-(rows**2 + columns**2) / (2 * width**2)) + noise).astype("f4")


def write_png(path, seed=0, **shape):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray((blob(seed, **shape).clip(0, 1) * 255).astype("u1")).save(path)
    return path


def write_fits(path, pixels=None, position=None, **cards):
    pixels = blob() if pixels is None else pixels
    header = fits.Header(cards)
    for axis, (kind, value) in enumerate(zip(("RA---TAN", "DEC--TAN"), position or ()), 1):  # noqa: B905
        header.update(
            {f"CTYPE{axis}": kind, f"CRVAL{axis}": value, f"CDELT{axis}": 1e-4 * (-1) ** axis}
        )
        header[f"CRPIX{axis}"] = (pixels.shape[-axis] + 1) / 2
    path.parent.mkdir(parents=True, exist_ok=True)
    fits.writeto(path, pixels, header, overwrite=True)
    return path


def write_encoder(folder):
    """A small untrained ResNet, saved as timm saves pretrained ones."""
    import timm
    import torch
    from timm.models._hub import save_for_hf

    torch.manual_seed(0)
    save_for_hf(timm.create_model("test_resnet"), str(folder), safe_serialization=True)
    return folder


def snana_text(name="1", days=range(0, 60, 5), peak=100.0, bands="gr", header="RA: 10\nDECL: -5"):
    rows = [
        f"OBS: {56000 + day} {band} {peak * np.exp(-(((day - 25) / 12) ** 2)):.3f} 2.0"
        for day in days
        for band in bands
    ]
    top = ["SURVEY: DES", f"SNID: {name}", header, "VARLIST: MJD FLT FLUXCAL FLUXCALERR"]
    return "\n".join([*top, *rows, "END:\n"])


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def add_images(project, *ids):
    folder = project.folder.parent / "images"
    import_files(project, [write_png(folder / f"{id_}.png", n) for n, id_ in enumerate(ids)])
    return project.keys_of(ids)


def labels_of(project):
    return {record.id: record.label.text for record in project.records(project.select())}


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def catalogue(project):
    return {row["id"]: row for row in read_csv(export(project, project.folder / "out.csv").path)}
