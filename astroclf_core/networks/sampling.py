"""Which objects an epoch shows, and how much each class counts."""

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.learning import Balance


def epoch_order(rows: Ints, targets: Ints, balance: Balance, rng: np.random.Generator) -> Ints:
    """Oversampling keeps the epoch's length, so a common class shows other objects each time."""
    classes, counts = np.unique(targets[rows], return_counts=True)
    shares = np.sqrt(counts) if balance == "square-root" else np.ones(len(counts))
    match balance:
        case "oversample" | "square-root":
            wanted = np.diff(np.round(np.cumsum([0, *shares]) / shares.sum() * len(rows)))
        case "undersample":
            wanted = shares * counts.min()
        case _:
            return rng.permutation(rows)
    drawn = [
        np.resize(rng.permutation(rows[targets[rows] == each]), int(count))
        for each, count in zip(classes, wanted, strict=True)
    ]
    return rng.permutation(np.concatenate(drawn))


def loss_weights(rows: Ints, targets: Ints, balance: Balance) -> Floats:
    """For every object. With `weights`: objects / (classes × objects of its class)."""
    counts = np.bincount(targets[rows], minlength=targets.max() + 1)
    by_class = len(rows) / (np.count_nonzero(counts) * np.maximum(counts, 1))
    weights: Floats = by_class[targets] if balance == "weights" else np.ones(len(targets))
    return weights.astype(np.float32)
