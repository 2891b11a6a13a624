"""The dual model's rules: each of two models is trusted on one end of some ordered classes."""

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints

_LEAD = 0.01


def corrected(logits: Floats, low: int, high: int, margin: float) -> Floats:
    """Where the high end leads a middle class by `margin` or less, that class wins."""
    lifted = logits.copy()
    middle = np.setdiff1d(np.arange(logits.shape[1]), (low, high))
    if len(middle):
        rows, rival = np.arange(len(logits)), middle[logits[:, middle].argmax(axis=1)]
        lead = logits[:, high] - logits[rows, rival]
        lifted[rows, rival] += np.where((lead >= 0) & (lead <= margin), margin * (1 + _LEAD), 0)
    return lifted


def fused(large: Floats, small: Floats, low: int, high: int, middle: Ints) -> Floats:
    """The high end if the small model says so, else the low if the large one does, else the middle.

    The probabilities are the two models' mean, moved towards that decision until it leads.
    """
    mean = (large + small) / 2
    otherwise = middle[mean[:, middle].argmax(axis=1)] if len(middle) else mean.argmax(axis=1)
    is_low, is_high = large.argmax(axis=1) == low, small.argmax(axis=1) == high
    is_decided = np.eye(mean.shape[1], dtype=bool)[
        np.where(is_high, high, np.where(is_low, low, otherwise))
    ]
    gap = np.where(is_decided, 0, mean).max(axis=1) - mean[is_decided]
    share = ((gap + _LEAD).clip(0) / (1 + gap).clip(_LEAD))[:, None]
    probabilities: Floats = ((1 - share) * mean + share * is_decided).astype(np.float32)
    return probabilities
