"""The parts of the manual that derive from the code. `python -m tests.reference` rewrites them."""

import re
import textwrap
from pathlib import Path

from astroclf_core.recipes.band_fits import BandFitSettings
from astroclf_core.recipes.network_settings import NetworkSettings
from astroclf_core.recipes.registry import RECIPES
from astroclf_gui.actions import key_reference

DOCS = Path(__file__).parents[1] / "docs"
MARKED = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(header, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def shown(value):
    return str(value).lower() if isinstance(value, bool) else value


def meaning(field):
    choices = ", ".join(f"`{each}`" for each in field.get("enum", ()))
    return field["description"] + (choices and f" One of {choices}.")


def settings_table(model, leaving_out=()):
    rows = (
        (f"`{name}`", f"`{shown(field['default'])}`".replace("``", ""), meaning(field))
        for name, field in model.model_json_schema()["properties"].items()
        if name not in leaving_out
    )
    return table(("Setting", "Default", "Meaning"), rows)


def network_table(model):
    shared = NetworkSettings.model_fields
    alike = [
        n for n, each in shared.items() if model.model_fields[n].description == each.description
    ]
    lines = {"Shared": {name: model.model_fields[name].default for name in alike}}
    lines |= {f"`preset={name}` sets": values for name, values in model.presets.items()}
    listed = (
        f"{title}: {', '.join(f'`{n}={shown(v)}`' for n, v in values.items())}."
        for title, values in lines.items()
    )
    return settings_table(model, alike) + "".join(
        f"\n{textwrap.fill(each, 100, break_on_hyphens=False)}\n" for each in listed
    )


def generated(name):
    if name == "keys":
        return table(("Key", "Does"), key_reference())
    if name == "band-fits":
        return settings_table(BandFitSettings)
    if name == "networks":
        fields = NetworkSettings.model_json_schema()["properties"].items()
        return table(("Setting", "Meaning"), ((f"`{n}`", meaning(each)) for n, each in fields))
    model = RECIPES[name].settings
    if issubclass(model, NetworkSettings):
        return network_table(model)
    return settings_table(
        model, BandFitSettings.model_fields if issubclass(model, BandFitSettings) else ()
    )


def refreshed(text):
    return MARKED.sub(lambda match: match[1] + generated(match[2]) + match[3], text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
