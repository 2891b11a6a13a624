"""The small JPEG that a project keeps of each image."""

import io
from pathlib import Path

import numpy as np
import PIL.Image

from astroclf_core.domain.arrays import Bytes
from astroclf_core.domain.image import Image
from astroclf_core.formats.pictures import is_eight_bit, open_picture, upright
from astroclf_core.imaging.display import Stretch, natural_stretch, render
from astroclf_core.imaging.sky import shrunk

_SIDE = 128
_LARGEST_OWN_THUMBNAIL = 12_000


def thumbnail(image: Image) -> bytes:
    """The same stretch on fewer pixels is much faster, so it shrinks first."""
    small = Image(shrunk(image.pixels, 2 * _SIDE), image.bands, image.is_stretched)
    shown = render(small, natural_stretch(small))
    if small.is_solar and len(small.bands) > 1:  # the spots, tinted by their field
        shown = (shown * (render(small, Stretch.LINEAR, 0)[..., :1] / 400 + 0.36)).astype(np.uint8)
    return _encoded(PIL.Image.fromarray(shown))


def picture_thumbnail(path: Path) -> bytes | None:
    """Straight from an 8-bit picture, which needs no stretch. None for a deeper one."""
    with open_picture(path) as picture:
        if not is_eight_bit(picture):
            return None
        if _could_be_a_thumbnail(picture):
            picture.fp.seek(0)
            content: bytes = picture.fp.read(_LARGEST_OWN_THUMBNAIL + 1)
            if len(content) <= _LARGEST_OWN_THUMBNAIL:
                picture.draft("L", (1, 1))  # the least decoding that still meets any damage
                picture.load()
                return content
        picture.draft(None, (_SIDE, _SIDE))
        return _encoded(upright(picture))


def from_thumbnail(jpeg: bytes) -> Bytes:
    return np.asarray(PIL.Image.open(io.BytesIO(jpeg), formats=("JPEG",)).convert("RGB"))


def _could_be_a_thumbnail(picture: PIL.Image.Image) -> bool:
    is_plain_jpeg = picture.format == "JPEG" and picture.mode in ("L", "RGB")
    may_be_turned = "exif" in picture.info or "xmp" in picture.info
    return is_plain_jpeg and not may_be_turned and max(picture.size) <= _SIDE


def _encoded(picture: PIL.Image.Image) -> bytes:
    if (scale := _SIDE / max(picture.size)) < 1:
        width, height = (max(round(scale * each), 1) for each in picture.size)
        picture = picture.resize((width, height), PIL.Image.Resampling.BILINEAR, reducing_gap=1.5)
    stream = io.BytesIO()
    picture.save(stream, "JPEG", quality=88)
    return stream.getvalue()
