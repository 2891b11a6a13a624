"""From a band's name to its wavelength."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.assets import resource_table
from astroclf_core.domain.errors import FileError, cause_of
from astroclf_core.domain.lightcurve import LightCurve

_ANY_SURVEY = "any"


@dataclass(frozen=True)
class BandTable:
    surveys: Mapping[str, Mapping[str, float]]
    """Ångström by band, by lower-case survey."""

    @classmethod
    def load(cls, additions: Path | None = None) -> Self:
        """The built-in table, extended by the file `additions` where that exists."""
        surveys = resource_table("bands.toml")
        if additions is not None and additions.exists():
            try:
                added = tomllib.loads(additions.read_text(encoding="utf-8-sig"))
            except (OSError, ValueError) as error:
                raise FileError(additions, cause_of(error)) from error
            for survey, bands in added.items():
                if not isinstance(bands, dict) or not all(map(_is_wavelength, bands.values())):
                    raise FileError(additions, f"[{survey}] must give each band in ångström")
                surveys.setdefault(survey.lower(), {}).update(bands)
        return cls(surveys)

    def wavelength(self, survey: str, band: str) -> float:
        """NaN if unknown. A name may carry its survey: `DES-g`, `cyan-ATLAS`, `sdssr`."""
        candidates = [(survey.lower(), band), (_ANY_SURVEY, band)]
        for prefix in self.surveys:
            joined = re.fullmatch(
                rf"(?i:{re.escape(prefix)})[-_/:. ]*(.+)|(.+?)[-_/:. ]+(?i:{re.escape(prefix)})",
                band,
            )
            if joined:
                bare = joined[1] or joined[2]
                candidates += [(prefix, bare), (_ANY_SURVEY, bare)]
        for table, name in candidates:
            # Without a survey, case is all that tells r from R, or SNANA's b from B.
            for spelling in (name,) if table == _ANY_SURVEY else (name, name.lower(), name.upper()):
                if spelling in self.surveys.get(table, ()):
                    return float(self.surveys[table][spelling])
        return np.nan

    def of_bands(self, curve: LightCurve) -> Floats:
        """The wavelength of each of `curve.bands`."""
        known = self.surveys.get(curve.survey.lower(), self.surveys[_ANY_SURVEY])
        names = curve.bands
        if "G" in names and len(names) > 1 and set(names) <= set("UGRIZY"):  # capitals, not Gaia
            names = tuple(name.lower() for name in names)
        return np.array([known.get(b) or self.wavelength(curve.survey, b) for b in names], float)


def _is_wavelength(value: object) -> bool:
    return isinstance(value, int | float) and 100 <= value <= 1e6
