"""Ready-made sets of classes."""

from typing import NamedTuple

from astroclf_core.domain.assets import resource_table


class Preset(NamedTuple):
    title: str
    classes: tuple[str, ...]


def class_presets() -> dict[str, Preset]:
    return {
        name: Preset(entry["title"], tuple(entry["classes"]))
        for name, entry in resource_table("presets.toml").items()
    }
