"""A light curve in memory."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astroclf_core.domain.arrays import Bools, Floats, Ints
from astroclf_core.domain.objects import CatalogueValue, Position

MICROJANSKY_ZERO_POINT = 23.9
"""The AB magnitude of 1 µJy."""

# Projects store these bytes as they are, so a change here needs a migration.
POINT = np.dtype(
    [("mjd", "<f8"), ("flux", "<f4"), ("error", "<f4"), ("band", "<u2"), ("is_limit", "?")]
)


Epoch = tuple[float, str]
"""A rounded MJD and a band. It names a point, whatever photometry is added around it."""


@dataclass(frozen=True, eq=False)
class LightCurve:
    """Photometry sorted by time and band, so that the order of a file's rows changes nothing.

    Fluxes are in µJy if `is_calibrated`. Rows that cannot be used are kept, and counted.
    """

    points: NDArray[np.void]
    """One `POINT` a row; its `band` indexes `bands`."""
    bands: tuple[str, ...]
    survey: str = ""
    is_calibrated: bool = True
    masked: frozenset[Epoch] = frozenset()
    """Points that a reviewer has taken out of every fit."""

    @classmethod
    def from_columns(
        cls,
        mjd: ArrayLike,
        band: Sequence[str] | NDArray[np.str_],
        flux: ArrayLike,
        error: ArrayLike,
        is_limit: ArrayLike = False,
        *,
        survey: str = "",
        is_calibrated: bool = True,
    ) -> Self:
        labels = band.tolist() if isinstance(band, np.ndarray) else band
        names = {name: code for code, name in enumerate(sorted(set(labels)))}
        codes = list(map(names.__getitem__, labels))
        points = np.empty(len(codes), POINT)
        with np.errstate(over="ignore"):  # too large for float32: infinite, hence unusable
            for name, values in zip(
                POINT.names or (), (mjd, flux, error, codes, is_limit), strict=True
            ):
                points[name] = values
        order = np.lexsort((points["error"], points["flux"], points["band"], points["mjd"]))
        return cls(points[order], tuple(map(str, names)), survey, is_calibrated)

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers send thousands of these, and pickling the points' dtype is most of the cost."""
        rest = self.bands, self.survey, self.is_calibrated, self.masked
        return _unpickled, (self.points.tobytes(), *rest)

    def __len__(self) -> int:
        return len(self.points)

    @property
    def mjd(self) -> Floats:
        return self.points["mjd"]

    @property
    def flux(self) -> Floats:
        return self.points["flux"]

    @property
    def error(self) -> Floats:
        return self.points["error"]

    @property
    def band_index(self) -> Ints:
        return self.points["band"]

    @property
    def band(self) -> NDArray[np.str_]:
        return np.array(self.bands)[self.band_index]

    @property
    def is_limit(self) -> Bools:
        return self.points["is_limit"]

    @property
    def is_usable(self) -> Bools:
        finite = np.isfinite(self.mjd) & np.isfinite(self.flux) & np.isfinite(self.error)
        usable: Bools = finite & (self.error > 0)
        return usable

    @property
    def is_masked(self) -> Bools:
        if not self.masked:
            return np.zeros(len(self), bool)
        return np.array([epoch in self.masked for epoch in self.epochs()], bool)

    @property
    def fingerprint(self) -> str:
        """A hash of the content: equal photometry has equal fingerprints, masks aside."""
        about = repr((self.bands, self.survey, self.is_calibrated)).encode()
        return hashlib.sha256(about + self.points.tobytes()).hexdigest()[:32]

    def select(self, rows: Bools) -> Self:
        return replace(self, points=self.points[rows])

    def extended_by(self, newer: "LightCurve") -> "LightCurve":
        """Both sets of points. Where both measured an epoch in a band, `newer` stands."""
        replaced = set(newer.epochs())
        older = self.select(np.array([epoch not in replaced for epoch in self.epochs()], bool))
        columns = ("mjd", "band", "flux", "error", "is_limit")
        return LightCurve.from_columns(
            *(np.concatenate([getattr(older, name), getattr(newer, name)]) for name in columns),
            survey=newer.survey or self.survey,
            is_calibrated=self.is_calibrated,
        )

    def contradicts(self, other: "LightCurve") -> bool:
        """Whether the two share epochs and give another flux for most of them."""
        mine = dict(zip(self.epochs(), self.flux.tolist(), strict=True))
        differing = [
            abs(mine[epoch] - flux) > 0.2 * error
            for epoch, flux, error in zip(other.epochs(), other.flux, other.error, strict=True)
            if epoch in mine
        ]
        return 2 * sum(differing) > len(differing)

    def epochs(self) -> list[Epoch]:
        return list(zip(self.mjd.round(5).tolist(), self.band.tolist(), strict=True))


def _unpickled(points: bytes, *rest: Any) -> LightCurve:
    return LightCurve(np.frombuffer(points, POINT), *rest)


@dataclass(frozen=True)
class CurveEntry:
    """One object of a light-curve file, with what the file says about it."""

    curve: LightCurve
    name: str | None = None
    position: Position | None = None
    header_label: str | None = None
    values: Mapping[str, CatalogueValue] = field(default_factory=dict)
