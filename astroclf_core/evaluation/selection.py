"""How good a sample of one class is, when it is cut at a probability."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from astroclf_core.domain.arrays import Bools, Floats

FALSE_POSITIVE_PENALTY = 3
"""In the figure of merit of the Supernova Photometric Classification Challenge."""

_MOST_BINS = 10
_LEAST_PER_BIN = 40


class Selection(NamedTuple):
    """Arrays of one length; NaN where a ratio is of nothing."""

    at: Floats
    purity: Floats
    efficiency: Floats
    figure_of_merit: Floats


def by_threshold(is_member: Bools, probability: Floats) -> Selection:
    thresholds = np.linspace(0, 1, 101)[:-1]
    members, others = np.sort(probability[is_member]), np.sort(probability[~is_member])
    true, false = (len(each) - np.searchsorted(each, thresholds) for each in (members, others))
    return _selection(thresholds, true, false, np.full(len(thresholds), len(members)))


def by_value(is_member: Bools, is_selected: Bools, value: Floats) -> Selection:
    """In bins of equal count, placed at their mean value. Objects without a value are left out."""
    order = np.argsort(value)[: np.isfinite(value).sum()]
    count = int(np.clip(len(order) // _LEAST_PER_BIN, 1, _MOST_BINS))
    bins = np.array_split(order, count) if len(order) else []

    def counted(is_counted: Bools) -> Floats:
        return np.array([is_counted[rows].sum() for rows in bins], float)

    centres = np.array([value[rows].mean() for rows in bins], float)
    true, false = counted(is_selected & is_member), counted(is_selected & ~is_member)
    return _selection(centres, true, false, counted(is_member))


def _selection(at: Floats, true: ArrayLike, false: ArrayLike, members: ArrayLike) -> Selection:
    true, false = np.asarray(true, float), np.asarray(false, float)
    with np.errstate(invalid="ignore"):
        efficiency = true / np.asarray(members, float)
        merit = efficiency * true / (true + FALSE_POSITIVE_PENALTY * false)
        return Selection(at, true / (true + false), efficiency, merit)
