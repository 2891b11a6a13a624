"""The parts of the manual that derive from the code. `python -m tests.reference` rewrites them."""

import re
from pathlib import Path

from astroclf_core.recipes.band_fits import BandFitSettings
from astroclf_core.recipes.registry import RECIPES
from astroclf_gui.actions import key_reference

DOCS = Path(__file__).parents[1] / "docs"
MARKED = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(header, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def settings_table(model, leaving_out=()):
    rows = []
    for name, field in model.model_json_schema()["properties"].items():
        choices = (
            f" One of {', '.join(f'`{each}`' for each in field['enum'])}."
            if "enum" in field
            else ""
        )
        default = str(field["default"]).lower() if field["type"] == "boolean" else field["default"]
        if name not in leaving_out:
            rows.append(
                (
                    f"`{name}`",
                    f"`{default}`" if default != "" else "",
                    field["description"] + choices,
                )
            )
    return table(("Setting", "Default", "Meaning"), rows)


def generated(name):
    if name == "keys":
        return table(("Key", "Does"), key_reference())
    if name == "band-fits":
        return settings_table(BandFitSettings)
    model = RECIPES[name].settings
    return settings_table(
        model, BandFitSettings.model_fields if issubclass(model, BandFitSettings) else ()
    )


def refreshed(text):
    return MARKED.sub(lambda match: match[1] + generated(match[2]) + match[3], text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
