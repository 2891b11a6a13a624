"""An image in memory."""

from dataclasses import dataclass

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.objects import Position


@dataclass(frozen=True, eq=False)
class Image:
    """`pixels` is (bands, height, width) in physical values, top row first, NaN where blank.

    Bands run from blue to red, as in survey cubes, so a colour picture holds B, G, R.
    """

    pixels: Floats
    bands: tuple[str, ...]
    is_stretched: bool = False
    """True for 8-bit pictures, whose values were already stretched for the eye."""
    position: Position | None = None
    header_label: str | None = None
