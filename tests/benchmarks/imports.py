"""Importing, beside plain loops. It needs `pip install sncosmo`.

For light curves the plain loop only reads. For images it does the same as an import: it keeps each
file's hash, position and thumbnail in SQLite.
"""

import hashlib
import io
import shutil
import sqlite3
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import PIL.Image

from tests.benchmarks.common import data, header, imported, row, scratch, timed

COPIES = {"snpcc": 1, "gz1": 4, "mirabest": 5, "efigi": 6}
"""Small sets are copied several times, so that each takes some seconds."""


def plain_curves(files, _):
    import sncosmo

    return timed(
        lambda: [sncosmo.read_snana_ascii(str(p), default_tablename="OBS") for p in files.iterdir()]
    )[0]


def read_fits(path):
    from astropy.io import fits
    from astropy.visualization import AsinhStretch, PercentileInterval
    from astropy.wcs import WCS

    pixels, cards = fits.getdata(path, header=True)
    centre = WCS(cards).celestial.pixel_to_world(pixels.shape[-1] / 2, pixels.shape[-2] / 2).icrs
    levels = (AsinhStretch() + PercentileInterval(99.8))(np.nan_to_num(pixels))
    return PIL.Image.fromarray((255 * levels).astype("u1")), centre.ra.degree, centre.dec.degree


def plain_images(files, target):
    def work():
        with sqlite3.connect(target) as database:
            database.execute("CREATE TABLE images (path PRIMARY KEY, hash, ra, dec, thumbnail)")
            for path in sorted(files.iterdir()):
                is_fits = path.suffix == ".fits"
                picture, ra, dec = read_fits(path) if is_fits else (PIL.Image.open(path), 0, 0)
                picture.thumbnail((128, 128))
                picture.save(jpeg := io.BytesIO(), "JPEG", quality=88)
                digest = hashlib.sha256(path.read_bytes()).hexdigest()
                values = str(path), digest, ra, dec, jpeg.getvalue()
                database.execute("INSERT INTO images VALUES (?, ?, ?, ?, ?)", values)

    return timed(work)[0]


def ours(files, target):
    import astroclf_core.workflows.ingest  # noqa: F401 (neither side is timed importing its code)

    return timed(imported, target, files)[0]


def seconds_of(way, files, target):
    """In a new process, so that astroclf pays for starting its workers every time."""
    command = [sys.executable, "-m", __spec__.name, way.__name__, files, target]
    return float(subprocess.check_output(command))


def compare(name, copies):
    is_curves = (data(name) / "curves").exists()
    with scratch() as folder:
        (files := folder / "files").mkdir()
        for path in (data(name) / ("curves" if is_curves else "images")).iterdir():
            for copy in range(copies):
                shutil.copy(path, files / f"{copy}-{path.name}")
        plain = seconds_of(plain_curves if is_curves else plain_images, files, folder / "plain")
        own = seconds_of(ours, files, folder / "project")
        row(name, len(list(files.iterdir())), f"{own:.1f}", f"{plain:.1f}", f"{plain / own:.1f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:]:
        print(globals()[sys.argv[1]](*map(Path, sys.argv[2:])))
    else:
        header("Set", "Files", "astroclf, s", "Plain loop, s", "Ratio")
        for each in COPIES.items():
            compare(*each)
