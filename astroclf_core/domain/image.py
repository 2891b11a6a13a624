"""An image in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.objects import CatalogueValue, Position

CONTINUUM, MAGNETOGRAM = SOLAR_CHANNELS = ("continuum", "magnetogram")
BAND_LETTERS = "ubgvrizyjhk"
_BLUE_TO_RED = (*BAND_LETTERS, *SOLAR_CHANNELS)


@dataclass(frozen=True, eq=False)
class Image:
    """`pixels` is (bands, height, width) in physical values, top row first, NaN where blank.

    Bands run from blue to red, as in survey cubes, so a colour picture holds B, G, R. With a WCS,
    east is anticlockwise from north, as on the sky.
    """

    pixels: Floats
    bands: tuple[str, ...]
    is_stretched: bool = False
    """True for 8-bit pictures, whose values were already stretched for the eye."""
    position: Position | None = None
    header_label: str | None = None
    unit: str = ""
    pixel_scale: float | None = None
    """In arcseconds."""
    values: Mapping[str, CatalogueValue] = field(default_factory=dict)
    """What the header adds to the catalogue."""

    @property
    def is_solar(self) -> bool:
        return set(self.bands) <= set(SOLAR_CHANNELS)


def band_order(bands: tuple[str, ...]) -> list[int]:
    """Blue to red where every name says which that is, and otherwise as given."""
    names = [band.lower() for band in bands]
    if len(set(names)) < len(names) or not set(names) <= set(_BLUE_TO_RED):
        return list(range(len(bands)))
    return sorted(range(len(bands)), key=lambda index: _BLUE_TO_RED.index(names[index]))


def kind_mismatch(is_stretched: bool) -> str:
    """A picture's stretch is unknown, so neither kind can be turned into the other."""
    kinds = ["linear data, as in FITS", "8-bit pictures, stretched for the eye"]
    return f"the model trained on {kinds[not is_stretched]}, not {kinds[is_stretched]}"
