"""Fitted bands as small grey plots, each scaled to its own range as a plotting library would."""

import numpy as np

from astroclf_core.domain.arrays import Bytes, Floats

HEIGHT, WIDTH = 30, 46

_LINE_PIXELS = 1.2
_OBJECTS_AT_ONCE = 1000


def drawings(fits: Floats) -> Bytes:
    """(objects, bands, samples) gives (objects, bands, HEIGHT, WIDTH), a light line on black."""
    samples = fits.shape[2]
    edges = np.linspace(0, samples - 1, WIDTH + 1)
    onto_edges = np.maximum(1 - np.abs(np.arange(samples)[:, None] - edges), 0).astype(np.float32)
    rows = np.arange(HEIGHT, dtype=np.float32)[:, None]
    drawn = np.empty((*fits.shape[:2], HEIGHT, WIDTH), np.uint8)
    for start in range(0, len(fits), _OBJECTS_AT_ONCE):
        flux = np.nan_to_num(fits[start : start + _OBJECTS_AT_ONCE]) @ onto_edges
        low, high = flux.min(axis=2, keepdims=True), flux.max(axis=2, keepdims=True)
        depth = 1 + (HEIGHT - 2) * (high - flux) / np.maximum(high - low, 1e-30)
        # In each column the line runs from its height at one edge to its height at the next.
        top = np.minimum(depth[..., None, :-1], depth[..., None, 1:]) - _LINE_PIXELS / 2
        bottom = np.maximum(depth[..., None, :-1], depth[..., None, 1:]) + _LINE_PIXELS / 2
        covered = np.minimum(bottom, rows + 1) - np.maximum(top, rows)
        drawn[start : start + _OBJECTS_AT_ONCE] = 255 * covered.clip(0, 1)
    return drawn
