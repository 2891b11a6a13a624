"""What a header or a row says about a transient: its name, place, type and redshifts."""

import math
import re
from collections.abc import Mapping

from astroclf_core.domain.lightcurve import CurveEntry, LightCurve
from astroclf_core.domain.objects import CatalogueValue, Position
from astroclf_core.formats.aliases import aliases_of, plain_name
from astroclf_core.formats.catalogue_columns import parse_position

_KEPT = ("redshift", "redshift_spec", "host_photoz", "host_logmass", "mwebv", "mw_av")
_MISSING_AT_OR_BELOW = -9
_SEXAGESIMAL = re.compile(r"[+−-]?\d+[ :hd]+\d")
_NO_VALUE = ("", "none", "null", "unknown", "nan")


class Keywords:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = {
            plain: text
            for name, value in values.items()
            if (text := value.strip()).lower() not in _NO_VALUE
            and not (plain := plain_name(name)).startswith("private")
        }

    def text(self, *names: str) -> str | None:
        return next(filter(None, map(self._values.get, names)), None)

    def number(self, *names: str, above: float = -math.inf) -> float | None:
        """The first of these that holds a number. A unit or an error may follow it."""
        for name in filter(self._values.__contains__, names):
            try:
                number = float(self._values[name].split()[0])
            except ValueError:
                continue
            if above < number < math.inf:
                return number
        return None

    def entry(self, curve: LightCurve, name: str | None = None) -> CurveEntry:
        values: dict[str, CatalogueValue] = {"survey": curve.survey} if curve.survey else {}
        for role in _KEPT:
            if (number := self.number(*aliases_of(role), above=_MISSING_AT_OR_BELOW)) is not None:
                values[role] = number
        ra, dec = self.number(*aliases_of("ra")), self.number(*aliases_of("dec"))
        position = None if ra is None or dec is None or abs(dec) > 90 else Position(ra % 360, dec)
        texts = [self.text(*aliases_of(role)) or "" for role in ("ra", "dec")]
        if all(map(_SEXAGESIMAL.match, texts)):
            position = parse_position(" ".join(texts))
        if name is None and (snid := self.text("snid")):
            name = snid.split()[0]
        return CurveEntry(curve, name or self.text("name"), position, self._label(), values)

    def _label(self) -> str | None:
        code = self.number("sntype", "type", above=0)
        if code is None:
            return self.text("bestspecclass", *aliases_of("label"))
        if code == 1:
            return "Ia"
        family = code // 10 if code >= 10 else code
        return {2: "II", 3: "Ibc"}.get(int(family), f"type {code:g}")
