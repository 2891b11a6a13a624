"""Images for the eye. Nothing here changes what a model is fed."""

from enum import StrEnum

import numpy as np

from astroclf_core.domain.arrays import Bytes, Floats
from astroclf_core.domain.image import MAGNETOGRAM, Image
from astroclf_core.imaging.sky import as_colour, sky_and_noise
from astroclf_core.imaging.solar import STRONG_GAUSS, field_of, softened

_SAMPLED_PIXELS = 250_000
_POSITIVE, _NEGATIVE, _SUNLIGHT = np.array(
    [(190, 20, 30), (20, 80, 190), (255, 236, 200)], np.float32
)


class Stretch(StrEnum):
    ASINH = "asinh"
    ZSCALE = "zscale"
    LINEAR = "linear"


def natural_stretch(image: Image) -> Stretch:
    return Stretch.LINEAR if image.is_stretched and not image.is_solar else Stretch.ASINH


def render(image: Image, stretch: Stretch, band: int | None = None) -> Bytes:
    """(height, width, 3) RGB of one band, or of all in colour. Blank pixels are black."""
    if image.is_solar:
        return _solar(image, stretch, image.bands[-1 if band is None else band])
    planes = image.pixels[band : band + 1] if band is not None else as_colour(image.pixels)
    if image.is_stretched and stretch is Stretch.LINEAR:
        levels = planes
    else:
        levels = np.nan_to_num(255 * _stretched(planes, stretch)).clip(0, 255)
    red_first = levels.astype(np.uint8)[::-1].transpose(1, 2, 0)
    return np.ascontiguousarray(np.broadcast_to(red_first, (*red_first.shape[:2], 3)))


def as_fed(planes: Floats, bands: tuple[str, ...]) -> Bytes:
    """A network's input as RGB. On a solar one, the field's colours are darkened by the spots."""
    if bands[-1] == MAGNETOGRAM:
        shade = 1 - planes[0].clip(0, 1) * 0.7 if len(planes) > 1 else np.ones_like(planes[0])
        return np.asarray(_diverging(planes[-1]) * shade[..., None], np.uint8)
    return render(Image((255 * as_colour(planes)).clip(0, 255), ("",), True), Stretch.LINEAR)


def _solar(image: Image, stretch: Stretch, channel: str) -> Bytes:
    """The field's scale is symmetric, so that zero is always white."""
    if channel == MAGNETOGRAM:
        gauss = field_of(image)
        strongest = STRONG_GAUSS / (8 if stretch is Stretch.ZSCALE else 1)
        return _diverging(softened(gauss) if stretch is Stretch.ASINH else gauss / strongest)
    plane = image.pixels[image.bands.index(channel)]
    quiet = float(np.median(plane[plane > 0])) if (plane > 0).any() else 1.0
    darkest = 0.7 if stretch is Stretch.ZSCALE else 0.1
    level = np.nan_to_num((plane / quiet - darkest) / (1.15 - darkest)).clip(0, 1)
    return np.asarray(level[..., None] * _SUNLIGHT, np.uint8)


def _diverging(values: Floats) -> Bytes:
    """From blue at -1 through white to red at 1."""
    level = np.nan_to_num(values).clip(-1, 1)[..., None]
    colour = 255 + np.abs(level) * (np.where(level > 0, _POSITIVE, _NEGATIVE) - 255)
    return np.asarray(colour * np.isfinite(values)[..., None], np.uint8)


def _stretched(planes: Floats, stretch: Stretch) -> Floats:
    """0 is black and 1 is white. All bands share one scale, which keeps their colours."""
    step = int((planes[0].size / _SAMPLED_PIXELS) ** 0.5) + 1
    skies, noises = np.array([sky_and_noise(plane[::step, ::step]) for plane in planes]).T
    planes = planes - skies.astype(np.float32)[:, None, None]
    sample = planes[:, ::step, ::step]
    sample = sample[np.isfinite(sample)]
    if not len(sample) or sample.min() == sample.max():
        return np.zeros(planes.shape, np.float32)
    low, high = float(np.nanmin(planes)), float(np.nanmax(planes))
    if stretch is Stretch.ZSCALE:
        from astropy.visualization import ZScaleInterval

        limits = ZScaleInterval().get_limits(sample)
        low, high = limits if limits[0] < limits[1] else (low, high)
    elif stretch is Stretch.ASINH:
        noise, bright = float(noises.mean()), float(np.percentile(sample, 99.9))
        high = bright if bright > 3 * noise else high
        softening = max(3 * noise, (high - low) / 3000)
        # Where the subject is darker than its surroundings, as a sunspot is, show that side too.
        low = low if -low > max(high / 2, 10 * noise) else max(low, -noise)
        planes = np.arcsinh(planes / softening)
        low, high = np.arcsinh(low / softening), np.arcsinh(high / softening)
    scaled: Floats = (planes - np.float32(low)) / np.float32(high - low or 1)
    return scaled
