"""Finding a column by the role that it plays, whatever the table calls it."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from astroclf_core.domain.assets import resource_table

_UNIT_OR_PUNCTUATION = re.compile(r"(?<!^[eE])[(\[].*?[)\]]|[\W_]")  # E(B-V) has no unit


@cache
def _table() -> dict[str, Any]:
    return resource_table("columns.toml")


def aliases_of(role: str) -> list[str]:
    aliases: list[str] = _table()[role]
    return aliases


@lru_cache(4096)
def plain_name(name: str) -> str:
    return _UNIT_OR_PUNCTUATION.sub("", name.casefold())


def columns_for(role: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that can play the role, the most telling first."""
    aliases = aliases_of(role)
    found = (name for name in names if plain_name(name) in aliases)
    return sorted(found, key=lambda name: aliases.index(plain_name(name)))


def are_equally_telling(first: str, second: str) -> bool:
    names = {plain_name(first), plain_name(second)}
    return len(names) == 1 or any(names <= set(each) for each in _table()["synonyms"].values())


def survey_of_columns(names: Iterable[str]) -> str:
    surveys = _table()["survey_of_column"]
    return next((surveys[name] for name in map(plain_name, names) if name in surveys), "")


def count_known(cells: Iterable[str]) -> int:
    """How many of a row's cells are familiar column names."""
    return len(_known().intersection(plain_name(cell) for cell in cells if not cell[-1:].isdigit()))


@cache
def _known() -> frozenset[str]:
    """A single letter is as likely to be a value, such as a band or a flag."""
    lists = (aliases for aliases in _table().values() if isinstance(aliases, list))
    return frozenset(alias for aliases in lists for alias in aliases if len(alias) > 1)
