"""Magnitudes, zero points and limits as µJy."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.assets import resource_table
from astroclf_core.domain.errors import FileError
from astroclf_core.domain.lightcurve import MICROJANSKY_ZERO_POINT

FLUXCAL_ZERO_POINT = 27.5
LIMIT_SIGMA = 5
"""Surveys quote limits at 5σ. A limit is kept as zero flux with a fifth of it as the error."""

MICROJANSKY_PER_UNIT = {"jy": 1e6, "mjy": 1e3, "ujy": 1.0, "μjy": 1.0, "microjy": 1.0, "njy": 1e-3}


def microjansky(magnitude: Floats | float) -> Floats:
    """The flux of an AB magnitude, and so also of one count at that zero point."""
    flux: Floats = np.power(10.0, 0.4 * (MICROJANSKY_ZERO_POINT - magnitude))
    return flux


def to_ab(path: Path, systems: Sequence[str], bands: Sequence[str]) -> Floats:
    """For each row, the factor that corrects a flux that was worked out as if it were AB."""
    factors = {pair: _factor(path, *pair) for pair in set(zip(systems, bands, strict=True))}
    return np.array([factors[pair] for pair in zip(systems, bands, strict=True)])


def _factor(path: Path, system: str, band: str) -> float:
    if system.lower() in ("", "ab", "abmag", "none"):
        return 1.0
    if not system.lower().startswith("vega"):
        raise FileError(path, f"magnitude system '{system}' is neither AB nor Vega")
    offsets = _vega_offsets()
    bessell = band[-1].upper() if band.lower().startswith(("bessell", "standard")) else band
    if bessell not in offsets:
        raise FileError(
            path, f"band '{band}' is in Vega magnitudes of unknown offset; give it in AB"
        )
    return float(10 ** (-0.4 * offsets[bessell]))


@cache
def _vega_offsets() -> dict[str, float]:
    return resource_table("vega.toml")
