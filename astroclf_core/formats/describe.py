"""How a file is read, in a few figures."""

from pathlib import Path
from typing import Any

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.image import Image
from astroclf_core.domain.lightcurve import CurveEntry
from astroclf_core.domain.objects import Kind
from astroclf_core.formats.readers import Columns, checked_columns, read_file


def inspect_file(path: Path | str, columns: Columns | None = None) -> dict[str, Any]:
    content = read_file(Path(path), checked_columns(columns))
    return _of_image(content) if isinstance(content, Image) else _of_curves(content)


def _of_image(image: Image) -> dict[str, Any]:
    values = image.pixels[np.isfinite(image.pixels)]
    ra, dec = image.position or (None, None)
    return {
        "kind": Kind.IMAGE.value,
        "shape": list(image.pixels.shape),
        "band_names": list(image.bands),
        "min": _extreme(values, np.min),
        "max": _extreme(values, np.max),
        "mean": float(values.mean(dtype=float)) if len(values) else None,
        "blank": image.pixels.size - len(values),
        "ra": ra,
        "dec": dec,
    }


def _of_curves(entries: list[CurveEntry]) -> dict[str, Any]:
    curves = [entry.curve for entry in entries]
    names, counts = np.unique(np.concatenate([curve.band for curve in curves]), return_counts=True)
    measured = [curve.flux[~curve.is_limit & curve.is_calibrated] for curve in curves]
    return {
        "kind": Kind.LIGHTCURVE.value,
        "objects": len(curves),
        "rows": int(counts.sum()),
        "bands": dict(zip(names.tolist(), counts.tolist(), strict=True)),
        "mjd_min": _extreme(np.concatenate([curve.mjd for curve in curves]), np.min),
        "max_flux_ujy": _extreme(np.concatenate(measured), np.max),
    }


def _extreme(values: Floats, pick: Any) -> float | None:
    finite = values[np.isfinite(values)]
    return float(pick(finite)) if len(finite) else None
