"""Images for the eye. Nothing here changes what a model is fed."""

import io
from enum import StrEnum

import numpy as np
import PIL.Image

from astroclf_core.domain.arrays import Bytes, Floats
from astroclf_core.domain.image import Image
from astroclf_core.imaging.sky import shrunk, sky_and_noise

THUMBNAIL_SIDE = 128
_SAMPLED_PIXELS = 250_000


class Stretch(StrEnum):
    ASINH = "asinh"
    ZSCALE = "zscale"
    LINEAR = "linear"


def natural_stretch(image: Image) -> Stretch:
    return Stretch.LINEAR if image.is_stretched else Stretch.ASINH


def render(image: Image, stretch: Stretch, band: int | None = None) -> Bytes:
    """(height, width, 3) RGB of one band, or of all in colour. Blank pixels are black."""
    planes = image.pixels[band : band + 1] if band is not None else _three_at_most(image.pixels)
    if image.is_stretched and stretch is Stretch.LINEAR:
        levels = planes
    else:
        levels = np.nan_to_num(255 * _stretched(planes, stretch)).clip(0, 255)
    red_first = levels.astype(np.uint8)[::-1].transpose(1, 2, 0)
    return np.ascontiguousarray(np.broadcast_to(red_first, (*red_first.shape[:2], 3)))


def thumbnail(image: Image) -> bytes:
    """A JPEG. The same stretch on fewer pixels is much faster, so it shrinks first."""
    small = Image(shrunk(image.pixels, 2 * THUMBNAIL_SIDE), image.bands, image.is_stretched)
    picture = PIL.Image.fromarray(render(small, natural_stretch(small)))
    picture.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), PIL.Image.Resampling.BILINEAR)
    stream = io.BytesIO()
    picture.save(stream, "JPEG", quality=88)
    return stream.getvalue()


def from_thumbnail(jpeg: bytes) -> Bytes:
    return np.asarray(PIL.Image.open(io.BytesIO(jpeg), formats=("JPEG",)).convert("RGB"))


def _three_at_most(pixels: Floats) -> Floats:
    if len(pixels) in (1, 3):
        return pixels
    if len(pixels) == 2:
        return np.stack([pixels[0], pixels.mean(axis=0), pixels[1]])
    return np.stack([third.mean(axis=0) for third in np.array_split(pixels, 3)])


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
