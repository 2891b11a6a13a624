"""Importing, beside plain loops that do less or the same. It needs `pip install sncosmo`."""

import io
import warnings

import numpy as np
import PIL.Image
import sncosmo
from astropy.io import fits
from astropy.visualization import AsinhStretch, PercentileInterval
from astropy.wcs import WCS

from tests.benchmarks.common import data, header, imported, row, scratch, timed


def read_snana(path):
    sncosmo.read_snana_ascii(str(path), default_tablename="OBS")


def picture_thumbnail(picture):
    picture.thumbnail((128, 128))
    picture.save(io.BytesIO(), "JPEG")


def read_picture(path):
    picture = PIL.Image.open(path).convert("RGB")
    np.asarray(picture)
    picture_thumbnail(picture)


def read_fits(path):
    pixels, cards = fits.getdata(path, header=True)
    WCS(cards).celestial.pixel_to_world(pixels.shape[-1] / 2, pixels.shape[-2] / 2).icrs  # noqa: B018
    levels = (AsinhStretch() + PercentileInterval(99.8))(pixels)
    picture_thumbnail(PIL.Image.fromarray((255 * np.asarray(levels)).astype("u1")))


PLAIN = {
    "snpcc": ("curves", read_snana, 1),
    "efigi": ("images", read_picture, 6),
    "gz1": ("images", read_picture, 4),
    "mirabest": ("images", read_fits, 10),
}
"""Small sets are linked several times, so that each takes some seconds."""

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header("Set", "Files", "Plain loop, s", "astroclf, s", "Ratio")
    for name, (part, read, copies) in PLAIN.items():
        with scratch() as folder:
            (folder / "files").mkdir()
            for path in (data(name) / part).iterdir():
                for copy in range(copies):
                    (folder / "files" / f"{copy}-{path.name}").symlink_to(path)
            paths = sorted((folder / "files").iterdir())
            plain = timed(lambda: [read(each) for each in paths])[0]  # noqa: B023
            ours, project = timed(imported, folder / "project", folder / "files")
            project.close()
            row(name, len(paths), f"{plain:.1f}", f"{ours:.1f}", f"{plain / ours:.1f}")
