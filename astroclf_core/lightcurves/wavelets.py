"""Fitted bands as stationary wavelet coefficients."""

import numpy as np
import pywt

from astroclf_core.domain.arrays import Floats


def wavelet_coefficients(fits: Floats, wavelet: str, level: int) -> Floats:
    """(objects, bands, samples) gives (objects, bands × samples × 2 × level)."""
    width = fits.shape[1] * fits.shape[2] * 2 * level
    if not len(fits):
        return np.empty((0, width), np.float32)
    levels = pywt.swt(fits, wavelet, level, axis=2)
    return np.concatenate([part for pair in levels for part in pair], axis=2).reshape(-1, width)
