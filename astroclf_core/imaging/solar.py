"""Solar channels on scales that keep their physics: zero is the quiet Sun, and signs stay."""

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.image import CONTINUUM, MAGNETOGRAM, Image
from astroclf_core.imaging.levels import check_measurable

STRONG_GAUSS = 2000.0

_SOFTENING_GAUSS = 200.0
_SAMPLES = 40


def field_of(image: Image) -> Floats:
    """In gauss. In a picture, the quiet grey is zero and 128 levels are a strong field."""
    plane: Floats = image.pixels[image.bands.index(MAGNETOGRAM)]
    if not image.is_stretched or np.isnan(plane).all():
        return plane
    return (plane - np.nanmedian(plane)) * np.float32(STRONG_GAUSS / 128)


def solar_planes(image: Image) -> Floats:
    """How dark the continuum is, from 0 to 1, and the field, from about -1 to 1. Blanks are 0."""
    check_measurable(image.pixels)
    planes = [
        _darkness(plane) if band == CONTINUUM else softened(field_of(image))
        for band, plane in zip(image.bands, image.pixels, strict=True)
    ]
    return np.nan_to_num(np.array(planes, np.float32))


def by_polarity(image: Image) -> Floats:
    """Positive field, darkness and negative field, as the three bands of a colour image."""
    planes = dict(zip(image.bands, solar_planes(image), strict=True))
    nothing = np.zeros(image.pixels.shape[1:], np.float32)
    field = planes.get(MAGNETOGRAM, nothing)
    return np.stack([field.clip(0), planes.get(CONTINUUM, nothing), (-field).clip(0)])


def softened(gauss: Floats) -> Floats:
    scaled: Floats = np.arcsinh(gauss / _SOFTENING_GAUSS)
    return scaled / float(np.arcsinh(STRONG_GAUSS / _SOFTENING_GAUSS))


def _darkness(intensity: Floats) -> Floats:
    """Against a smooth surface through the quiet Sun, which takes out limb darkening."""
    y, x = np.ix_(*(np.linspace(-1, 1, side, dtype=np.float32) for side in intensity.shape))
    terms = np.broadcast_arrays(np.float32(1), x, y, x * x, x * y, y * y)
    some = tuple(slice(None, None, side // _SAMPLES + 1) for side in intensity.shape)
    values = intensity[some].ravel()
    design = np.column_stack([term[some].ravel() for term in terms])
    if not (values > 0).any():
        return np.zeros_like(intensity)
    usual = np.median(values[values > 0])
    fitted = np.full(len(values), usual)
    for _ in range(3):
        is_quiet = values > 0.9 * fitted
        weights = np.linalg.lstsq(design[is_quiet], values[is_quiet])[0]
        fitted = design @ weights
    quiet = np.tensordot(weights, terms, 1).clip(0.2 * usual)
    darkness: Floats = (1 - intensity / quiet).clip(-1, 1)
    return darkness
