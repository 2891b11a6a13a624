"""Frames of one active region are nearly the same object, so they count as one in any score."""

from collections.abc import Sequence

import numpy as np

from astroclf_core.domain.arrays import Bools, Ints
from astroclf_core.domain.objects import REGION_COLUMN
from astroclf_core.project import Project


def has_regions(project: Project) -> bool:
    return any(each.name == REGION_COLUMN for each in project.columns)


def region_numbers(project: Project, keys: Sequence[int]) -> Ints:
    """A number for each object, from 0, that only the frames of its region share."""
    if not has_regions(project):
        return np.arange(len(keys))
    regions = project.column(REGION_COLUMN, keys)
    names = [f"region {regions[key]}" if key in regions else str(key) for key in keys]
    return np.unique(names, return_inverse=True)[1]


def shares_a_region(project: Project, keys: Sequence[int], others: Sequence[int]) -> Bools:
    numbers = region_numbers(project, [*keys, *others])
    return np.isin(numbers[: len(keys)], numbers[len(keys) :])
