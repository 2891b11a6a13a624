"""Where a FITS image lies on the sky."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from astropy.io import fits

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.objects import Position
from astroclf_core.formats.fits_keywords import keyword_in

_UNITS = re.compile(r"(deg|arcsec|arcmin|rad).*")
_SKY_AXIS = re.compile(r"RA--|DEC-|[GES]LON|[GES]LAT")
_NUMERIC_CARD = re.compile(
    r"(CRVAL|CRPIX|CDELT|CROTA)[12]|(CD|PC)[12]_[12]|EQUINOX|EPOCH|L(ON|AT)POLE"
)
_TEXT_CARD = re.compile(r"CTYPE[12]|RADEC?SYS")
# Distortions, plate solutions and old spellings, which astropy's own reading must translate.
_UNUSUAL_CARD = re.compile(r"(PV|PROJP|WAT|PC0|CD0|AMDX|C[PQ]DIS)\d|[AB]P?_ORDER")
# Their tables live in other extensions, and move the centre by less than a pixel.
_DISTORTION_TABLES = ("CPDIS1", "CPDIS2", "D2IMDIS1", "D2IMDIS2", "AXISCORR")

_rotations_to_icrs: dict[str, Floats] = {}


class Sky(NamedTuple):
    centre: Position | None = None
    pixel_scale: float | None = None
    is_mirrored: bool = False


def sky_of(header: fits.Header, height: int, width: int) -> Sky:
    if not _SKY_AXIS.match(keyword_in((header,), "CTYPE1") or ""):
        return Sky()
    try:
        wcs = _projection(header)
        ra, dec = _position_at(wcs, (width - 1) / 2, (height - 1) / 2)
        area = float(np.linalg.det(wcs.pixel_scale_matrix[[wcs.wcs.lng, wcs.wcs.lat]]))
    except (ValueError, KeyError, MemoryError, fits.VerifyError):
        return Sky()  # the pixels are still good; wcslib reports bad distortions as MemoryError
    if not np.isfinite(ra + dec + area):
        return Sky()
    # On the sky, longitude grows to the left when latitude grows upwards.
    return Sky(Position(ra, dec), 3600 * abs(area) ** 0.5, area > 0)


def celestial_wcs(header: fits.Header) -> Any:
    from astropy.wcs import WCS

    mended = header.copy()
    for name in _DISTORTION_TABLES:
        mended.remove(name, ignore_missing=True)
    mended.update(_sky_cards(header))
    return WCS(mended, naxis=2)


def _projection(header: fits.Header) -> Any:
    """astropy verifies every card of a header, which takes longer than all else in an import."""
    from astropy.wcs import WCS, Wcsprm

    cards = _sky_cards(header)
    if len(str(cards["CTYPE1"])) != len("RA---TAN") or any(map(_UNUSUAL_CARD.match, header)):
        return celestial_wcs(header)
    text = "".join(f"{name:8}= {value!r}".ljust(80)[:80] for name, value in cards.items())
    wcs = WCS(naxis=2)
    wcs.wcs = Wcsprm(text.encode("ascii", "replace"), relax=True, warnings=False)
    wcs.wcs.fix()
    wcs.wcs.set()
    return wcs


def frame_of(wcs: Any) -> Any:
    """astropy reads ecliptic and supergalactic axes as equatorial, or not at all."""
    from astropy import coordinates
    from astropy.wcs.utils import wcs_to_celestial_frame

    if wcs.wcs.lngtyp == "ELON":
        return coordinates.BarycentricMeanEcliptic()
    return coordinates.Supergalactic() if wcs.wcs.lngtyp == "SLON" else wcs_to_celestial_frame(wcs)


def _position_at(wcs: Any, x: float, y: float) -> Position:
    """In ICRS."""
    world = wcs.all_pix2world([[x, y]], 0)[0]
    longitude, latitude = float(world[wcs.wcs.lng]), float(world[wcs.wcs.lat])
    if (wcs.wcs.lngtyp, wcs.wcs.radesys) == ("RA", "ICRS"):
        return Position(longitude % 360, latitude)
    if wcs.wcs.radesys == "FK4":  # its aberration terms make it more than a rotation
        vector = _icrs_vectors(wcs, longitude, latitude)
    else:  # astropy takes milliseconds for each transformation
        system = f"{wcs.wcs.lngtyp} {wcs.wcs.radesys} {wcs.wcs.equinox}"
        if system not in _rotations_to_icrs:
            _rotations_to_icrs[system] = _icrs_vectors(wcs, [0, 90, 0], [0, 0, 90])
        around, up = np.radians([longitude, latitude])
        own = [np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)]
        vector = _rotations_to_icrs[system] @ own
    ra, dec = np.degrees(np.arctan2(vector[1:], [vector[0], np.hypot(*vector[:2])])).tolist()
    return Position(ra % 360, dec)


def _icrs_vectors(wcs: Any, longitude: Any, latitude: Any) -> Floats:
    from astropy.coordinates import SkyCoord

    icrs = SkyCoord(longitude, latitude, unit="deg", frame=frame_of(wcs)).icrs
    return np.asarray(icrs.cartesian.xyz.value)


def _sky_cards(header: fits.Header) -> dict[str, float | str]:
    """Those of a plain projection, with numbers unquoted and words as the standard spells them."""
    cards: dict[str, float | str] = {}
    for name in header:
        if _NUMERIC_CARD.fullmatch(name):
            with suppress(TypeError, ValueError, fits.VerifyError):
                cards[name] = float(header[name])
        elif _TEXT_CARD.fullmatch(name) and (text := keyword_in((header,), name)):
            cards[name] = "FK5" if text.upper() == "J2000" else text
    for name in ("CUNIT1", "CUNIT2"):
        cards[name] = _UNITS.sub(r"\1", (keyword_in((header,), name) or "deg").lower())
    return cards
