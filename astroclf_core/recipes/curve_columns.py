"""The catalogue values that light-curve recipes use: dust and redshifts."""

from collections.abc import Iterable

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.formats.aliases import columns_for
from astroclf_core.lightcurves.points import TOTAL_TO_SELECTIVE
from astroclf_core.recipes.protocol import Objects

_REDSHIFT_ROLES = ("redshift_spec", "redshift", "host_photoz")
_MOST_EXTINCTION = 10
_HIGHEST_REDSHIFT = 8


def named_for(objects: Objects, *roles: str) -> list[str]:
    return [name for role in roles for name in columns_for(role, objects.numeric_columns)]


def first_known(objects: Objects, names: Iterable[str], highest: float) -> Floats:
    """For each object, the first of the columns with a value above 0. So −9 means missing."""
    values = np.full(len(objects), np.nan)
    for name in names:
        column = objects.numbers(name)
        values = np.where(np.isnan(values) & (column > 0) & (column < highest), column, values)
    return values


def extinction(objects: Objects) -> Floats:
    """Milky Way A(V), and 0 where it is not given."""
    av = first_known(objects, named_for(objects, "mw_av"), _MOST_EXTINCTION)
    ebv = first_known(objects, named_for(objects, "mwebv"), _MOST_EXTINCTION / TOTAL_TO_SELECTIVE)
    return np.nan_to_num(np.where(np.isnan(av), TOTAL_TO_SELECTIVE * ebv, av))


def redshifts(objects: Objects, names: Iterable[str]) -> Floats:
    return first_known(objects, names, _HIGHEST_REDSHIFT)


def best_redshifts(objects: Objects, also: str = "") -> Floats:
    """The most precise that each object has. They steer copies and plots, and are no feature."""
    return redshifts(objects, [*named_for(objects, *_REDSHIFT_ROLES), *filter(None, [also])])
