"""From an image to what a network is fed. A model keeps this, and prediction applies it again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import UnusableObject
from astroclf_core.domain.image import MAGNETOGRAM, Image, kind_mismatch
from astroclf_core.imaging.cropping import Window, object_window
from astroclf_core.imaging.denoise import denoised
from astroclf_core.imaging.levels import check_measurable, levelled
from astroclf_core.imaging.sky import as_colour
from astroclf_core.imaging.solar import by_polarity, solar_planes

Crop = Literal["object", "centre", "none"]

_LARGEST_RESCALING = 4.0


@dataclass(frozen=True)
class Preparation:
    side: int
    crop: Crop = "none"
    crop_pixels: int = 0
    """For a crop about the centre."""
    denoise: bool = False
    # What the training images were like.
    bands: tuple[str, ...] = ()
    is_stretched: bool = False
    unit: str = ""
    pixel_scale: float | None = None
    usual_side: int = 0

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        return cls(**{**values, "bands": tuple(values["bands"])})

    def suited_to(self, images: Sequence[Image]) -> Self:
        """For the commonest kind among some training images."""
        kinds = Counter((image.is_stretched, image.bands) for image in images)
        is_stretched, bands = max(sorted(kinds), key=lambda kind: (kinds[kind], len(kind[1])))
        alike = [
            each for each in images if (each.is_stretched, each.bands) == (is_stretched, bands)
        ]
        scales = [each.pixel_scale for each in alike if each.pixel_scale]
        return replace(
            self,
            bands=bands,
            is_stretched=is_stretched,
            unit=alike[0].unit,
            pixel_scale=float(f"{np.median(scales):.3g}") if scales else None,
            usual_side=int(np.median([min(each.pixels.shape[1:]) for each in alike])),
        )

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.bands), self.side, self.side

    def __call__(self, image: Image, extras: object = None) -> Floats:
        """(bands, side, side), with the sky near 0 and the peak near 1 whatever the unit."""
        if image.is_stretched != self.is_stretched:
            raise UnusableObject(kind_mismatch(image.is_stretched))
        planes = _planes(replace(image, pixels=self._in_band_order(image), bands=self.bands))
        prepared = self.window(image).of(planes, self.side)
        return denoised(prepared) if self.denoise else prepared

    def window(self, image: Image) -> Window:
        """A crop to the object undoes any pixel scale. Otherwise the field of view is kept."""
        _, height, width = image.pixels.shape
        if self.crop == "none" or image.is_solar:
            side, usual = max(height, width), self.usual_side
        elif self.crop == "object":
            return object_window(image.pixels)
        else:
            side, usual = (
                min(each, self.crop_pixels) for each in (min(height, width), self.usual_side)
            )
        if not self.pixel_scale or not image.pixel_scale:
            return Window(side)
        ratio = self.pixel_scale / image.pixel_scale
        if not 1 / _LARGEST_RESCALING <= ratio <= _LARGEST_RESCALING:
            scales = f"{image.pixel_scale:.3g}″, and the model's were {self.pixel_scale:.3g}″"
            raise UnusableObject(f"its pixels are {scales}")
        return Window(ratio * usual if abs(ratio - 1) > 0.02 else side)

    def _in_band_order(self, image: Image) -> Floats:
        own, wanted = ([band.lower() for band in each] for each in (image.bands, self.bands))
        is_unnamed = any(names[0].isdigit() or names == ["grey"] for names in (own, wanted))
        if not is_unnamed and set(wanted) <= set(own):
            return image.pixels[[own.index(band) for band in wanted]]
        if not image.is_solar and MAGNETOGRAM not in wanted:
            if is_unnamed and len(own) == len(wanted):
                return image.pixels
            if image.is_stretched:  # a grey picture among colour ones, or the reverse
                return np.array([image.pixels.mean(axis=0)] * len(wanted))
        raise UnusableObject(
            f"it has bands {', '.join(image.bands)}, and the model needs {', '.join(self.bands)}"
        )


def in_colour(side: int, image: Image, extras: object = None) -> Floats:
    """Any image as (3, side, side), cropped to its object: what a frozen encoder is fed."""
    planes = by_polarity(image) if image.is_solar else as_colour(_planes(image))
    cropped = Preparation(side, "object").window(replace(image, pixel_scale=None)).of(planes, side)
    return np.broadcast_to(cropped, (3, side, side))


def _planes(image: Image) -> Floats:
    if image.is_solar:
        return solar_planes(image)
    if image.is_stretched:
        check_measurable(image.pixels)
        return image.pixels / 255
    return levelled(image.pixels, is_stretched=False)
