"""Finding a column by the role that it plays, whatever the table calls it."""

import re
from collections.abc import Iterable
from functools import cache

from astroclf_core.domain.assets import resource_table

_UNIT = re.compile(r"[(\[](.*?)[)\]]")


@cache
def _aliases() -> dict[str, list[str]]:
    return resource_table("columns.toml")


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", _UNIT.sub("", name).casefold())


def columns_for(role: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that can play the role, the most telling first."""
    plain = {name: plain_name(name) for name in names}
    return [name for alias in _aliases()[role] for name in plain if plain[name] == alias]


def count_known(names: Iterable[str]) -> int:
    known = {alias for aliases in _aliases().values() for alias in aliases}
    return len(known.intersection(map(plain_name, names)))
