"""What images and light curves have in common."""

import math
from enum import StrEnum
from typing import NamedTuple

CatalogueValue = float | str

REGION_COLUMN, TIME_COLUMN = "active_region", "observed"
"""Catalogue columns that solar files fill in."""


class Kind(StrEnum):
    """What a project holds. It is never both."""

    IMAGE = "image"
    LIGHTCURVE = "lightcurve"

    @property
    def plural(self) -> str:
        return "images" if self is Kind.IMAGE else "light curves"


class Position(NamedTuple):
    """ICRS degrees."""

    ra: float
    dec: float

    def arcseconds_to(self, near: "Position") -> float:
        east = ((self.ra - near.ra + 180) % 360 - 180) * math.cos(math.radians(self.dec))
        return 3600 * math.hypot(east, self.dec - near.dec)


class Column(NamedTuple):
    """One of the user's own catalogue columns."""

    name: str
    is_numeric: bool
    unit: str = ""
