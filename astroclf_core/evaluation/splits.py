"""Which objects train a model and which test it."""

import re
import warnings
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.errors import SettingError

DEFAULT_SPLIT = "5-fold"
SPLIT_EXAMPLES = ("5-fold", "10-fold", "holdout-20", "reversed-19", "time-5")

_SPELLINGS = re.compile(
    r"(?P<fold>\d+)-fold|(?P<reversed>reversed-\d+)|(?P<holdout>holdout-\d+)|(?P<time>time-\d+)"
)


class Fold(NamedTuple):
    train: Ints
    test: Ints
    validation: Ints = np.arange(0)
    """Neither trained nor tested on. Networks may stop early by them."""


def check_split(split: str) -> tuple[str, int]:
    match = _SPELLINGS.fullmatch(split)
    number = int(re.sub(r"\D", "", split) or 0)
    if not match or not 2 <= number <= 50:
        examples = ", ".join(SPLIT_EXAMPLES)
        raise SettingError(f"split '{split}': write it like {examples}, with a number from 2 to 50")
    return str(match.lastgroup), number


def make_folds(
    split: str, targets: Ints, groups: Ints, seed: int, times: Floats | None = None
) -> list[Fold]:
    """Stratified folds that keep each group on one side.

    `5-fold` tests on each fifth in turn. `reversed-19` trains on each nineteenth and tests on the
    rest. `holdout-25` tests once, on 25%. With few objects there may be fewer folds.
    `time-5` cuts time into five blocks, and takes in turn one to test and the next to validate.
    """
    scheme, number = check_split(split)
    if len(np.unique(groups)) < 2:
        raise SettingError("every labelled object is in one group, so none can be held out")
    if scheme == "time":
        return _time_blocks(times, groups, number)
    if scheme == "holdout":
        common = np.gcd(number, 100)
        parts = _parts(targets, groups, 100 // common, seed)
        held = max(1, round((parts.max() + 1) * number / 100))
        return [Fold(np.flatnonzero(parts >= held), np.flatnonzero(parts < held))]
    parts = _parts(targets, groups, number, seed)
    folds = [
        Fold(np.flatnonzero(parts != part), np.flatnonzero(parts == part))
        for part in range(parts.max() + 1)
    ]
    return [Fold(fold.test, fold.train) for fold in folds] if scheme == "reversed" else folds


def _time_blocks(times: Floats | None, groups: Ints, count: int) -> list[Fold]:
    """A group goes whole into the block of its mean time."""
    if times is None:
        raise SettingError(
            "a split by time needs a column called observed, time, date or mjd, with no gaps"
        )
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(np.bincount(group, times) / sizes, kind="stable")
    middles = (np.cumsum(sizes[order]) - sizes[order] / 2)[np.argsort(order)]
    blocks = np.unique((middles * count / len(groups)).astype(int)[group], return_inverse=True)[1]
    count = blocks.max() + 1
    if count < 3:
        raise SettingError("a split by time needs at least three blocks of labelled objects")
    places = [(blocks - block) % count for block in range(count)]
    return [Fold(*map(np.flatnonzero, (each > 1, each == 0, each == 1))) for each in places]


def _parts(targets: Ints, groups: Ints, count: int, seed: int) -> Ints:
    """Each object's part, numbered from 0, with no part empty."""
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, StratifiedKFold

    group_count = len(np.unique(groups))
    count = min(count, group_count)
    parts = np.zeros(len(targets), int)
    with warnings.catch_warnings(action="ignore"):  # of classes with fewer objects than parts
        if np.bincount(targets).max() >= count:
            splitter = StratifiedKFold if group_count == len(groups) else StratifiedGroupKFold
            stratified = splitter(count, shuffle=True, random_state=seed)
            for part, (_, rows) in enumerate(stratified.split(targets, targets, groups)):
                parts[rows] = part
        if len(np.unique(parts)) < 2:
            plain = GroupKFold(count, shuffle=True, random_state=seed)
            for part, (_, rows) in enumerate(plain.split(targets, targets, groups)):
                parts[rows] = part
    return np.unique(parts, return_inverse=True)[1]


def joined_groups(*memberships: Sequence[Hashable | None]) -> Ints:
    """Group numbers such that objects that share a value in any of the lists share a group."""
    from scipy.sparse import coo_array, csgraph

    count = len(memberships[0])
    links = []
    for values in memberships:
        first: dict[Hashable, int] = {}
        links += [
            (row, row if value is None else first.setdefault(value, row))
            for row, value in enumerate(values)
        ]
    graph = coo_array((np.ones(len(links)), tuple(np.array(links).T)), shape=(count, count))
    groups: Ints = csgraph.connected_components(graph, directed=False)[1]
    return groups
