"""Small FITS files cut from a large image, which is never read whole."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.nddata.utils import overlap_slices

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import FileError, cause_of
from astroclf_core.formats.atomic import replacing
from astroclf_core.formats.fits_images import science_unit
from astroclf_core.formats.fits_keywords import keyword_in
from astroclf_core.formats.fits_sky import celestial_wcs, frame_of

_KEPT_CARDS = ("BUNIT", "BANDS", "FILTER", "BAND", "TELESCOP", "INSTRUME", "DATE-OBS")


class Mosaic:
    def __init__(self, path: Path, units: fits.HDUList) -> None:
        self._path, self._unit = path, science_unit(units)
        if self._unit is None or not (wcs := celestial_wcs(self._unit.header)).has_celestial:
            raise FileError(path, "holds no image with a celestial WCS")
        self._wcs = wcs
        headers = (self._unit.header, units[0].header)
        self._cards = {name: value for name in _KEPT_CARDS if (value := keyword_in(headers, name))}
        self.pixel_scale = 3600 * float(abs(np.linalg.det(wcs.pixel_scale_matrix))) ** 0.5

    def places(self, positions: Floats) -> Floats:
        """(x, y) for each ICRS position, and NaN for one that is off the image."""
        own = SkyCoord(positions, unit="deg").transform_to(frame_of(self._wcs)).spherical
        world = np.empty_like(positions)
        world[:, self._wcs.wcs.lng], world[:, self._wcs.wcs.lat] = own.lon.degree, own.lat.degree
        pixels = self._wcs.all_world2pix(world, 0, quiet=True)
        is_on = ((pixels > -0.5) & (pixels < np.array(self._unit.shape[:-3:-1]) - 0.5)).all(axis=1)
        return np.where(is_on[:, None], pixels, np.nan)

    def cut(self, x: float, y: float, side: int, target: Path) -> None:
        """Beyond the image's edge, it is blank."""
        large, small = overlap_slices(self._unit.shape[-2:], (side, side), (y, x))
        pixels = np.full((*self._unit.shape[:-2], side, side), np.nan, np.float32)
        pixels[..., small[0], small[1]] = self._unit.section[
            (slice(None),) * (pixels.ndim - 2) + large
        ]
        wcs = self._wcs.deepcopy()
        corner = np.array([large[n].start - small[n].start for n in (1, 0)])
        wcs.wcs.crpix -= corner
        if wcs.sip is not None:
            wcs.sip = type(wcs.sip)(
                wcs.sip.a, wcs.sip.b, wcs.sip.ap, wcs.sip.bp, wcs.sip.crpix - corner
            )
        header = wcs.to_header(relax=True)
        header.update(self._cards)
        with replacing(target) as draft:
            fits.writeto(draft, pixels, header, overwrite=True)


@contextmanager
def open_mosaic(path: Path) -> Iterator[Mosaic]:
    try:
        with warnings.catch_warnings(action="ignore"), fits.open(path, memmap=False) as units:
            yield Mosaic(path, units)
    except (OSError, ValueError, TypeError, KeyError, fits.VerifyError) as error:
        raise FileError(path, cause_of(error)) from error
