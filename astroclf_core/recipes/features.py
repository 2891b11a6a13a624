"""Measured features as one table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.errors import AstroclfError


class Features(NamedTuple):
    values: Floats
    """(objects, features), NaN for an object with a problem."""
    problems: dict[int, str]
    reduced_chi2: Floats | None = None
    """Of each object's fit, where features come from one."""

    @classmethod
    def stack(cls, measured: Sequence[Floats | str], width: int) -> "Features":
        problems = {row: result for row, result in enumerate(measured) if isinstance(result, str)}
        values = np.full((len(measured), width), np.nan, np.float32)
        for row, result in enumerate(measured):
            if row not in problems:
                values[row] = result
        return cls(values, problems)

    @property
    def usable(self) -> Ints:
        return usable_rows(len(self.values), self.problems)


def usable_rows(count: int, problems: Mapping[int, str]) -> Ints:
    return np.delete(np.arange(count), list(problems))


def check_trainable(targets: Ints, problems: Mapping[int, str]) -> None:
    if problems and len(np.unique(targets[usable_rows(len(targets), problems)])) < 2:
        cause = next(iter(problems.values()))
        raise AstroclfError(f"too few of the labelled objects can be used: {cause}")
