"""Matching a table's rows to objects, by id or by position. Nothing ambiguous is guessed."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.labels import folded
from astroclf_core.formats.channels import without_channel
from astroclf_core.formats.names import split_name
from astroclf_core.store.objects import StoredObject

Candidates = dict[int, list[StoredObject]]
"""For each row that matched anything, the objects that it may be."""

_WHOLE_FLOAT = re.compile(r"(\d{1,15})[.,]0+")


class IdIndex:
    def __init__(self, stored: Sequence[StoredObject]) -> None:
        self._by_name: defaultdict[str, list[StoredObject]] = defaultdict(list)
        for each in stored:
            for name in {each.name, folded(each.id)}:
                self._by_name[name].append(each)

    def match(self, cells: Sequence[str]) -> Candidates:
        found = {row: objects for row, cell in enumerate(cells) if (objects := self._lookup(cell))}
        # A name shared by several objects is still clear if other rows name all but one in full.
        named = {objects[0].key for objects in found.values() if len(objects) == 1}
        for row, objects in found.items():
            rest = [each for each in objects if each.key not in named]
            if len(objects) > 1 and len(rest) == 1 and rest[0].id == cells[row]:
                found[row] = rest
        return found

    def knows(self, cell: str) -> bool:
        """By the whole cell, or as a file's name. The end of a path is not enough."""
        return any(folded(each) in self._by_name for each in (cell, split_name(cell)[0]))

    def _lookup(self, cell: str) -> list[StoredObject]:
        """By the id in any case, then as a file's path, then as a number written with `.0`."""
        if (found := self._by_name.get(folded(cell))) is not None:
            return found
        parts = split_name(folded(cell).replace("\\", "/"))[0].split("/")
        spellings = ["/".join(parts[start:]) for start in range(len(parts))]
        spellings += map(without_channel, spellings[:]) if split_name(cell)[1] else ()
        if whole := _WHOLE_FLOAT.fullmatch(cell):
            spellings.append(whole[1])
        return next((self._by_name[name] for name in spellings if name in self._by_name), [])


def match_positions(
    positions: Floats, rows: Sequence[int], stored: Sequence[StoredObject], arcseconds: float
) -> tuple[Candidates, set[int]]:
    """Candidates for `rows` of `positions`, and those rows that compete for one object."""
    rows = [row for row in rows if not np.isnan(positions[row, 0])]
    stored = [each for each in stored if each.position]
    if not rows or not stored:
        return {}, set()
    from astropy import units
    from astropy.coordinates import SkyCoord, search_around_sky

    listed = SkyCoord(positions[rows], unit="deg")
    known = SkyCoord(np.array([each.position for each in stored]), unit="deg")
    pairs = list(zip(*search_around_sky(listed, known, arcseconds * units.arcsec)[:2], strict=True))
    found: Candidates = {}
    for row, index in pairs:
        found.setdefault(rows[row], []).append(stored[index])
    # Rows at the very same place are one entry listed twice, not two neighbours.
    places = Counter(index for index, *_ in {(i, *positions[rows[row]]) for row, i in pairs})
    return found, {rows[row] for row, index in pairs if places[index] > 1}
