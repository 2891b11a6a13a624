import re
import shutil

import pytest

from astroclf_core.recipes.registry import RECIPES
from astroclf_gui.commands import app
from tests.reference import DOCS, refreshed

PAGES = {path.name: path.read_text(encoding="utf-8") for path in DOCS.glob("*.md")}


@pytest.mark.parametrize("name", PAGES)
def test_generated_tables_are_current(name):
    assert PAGES[name] == refreshed(PAGES[name]), "run python -m tests.reference"


def test_every_recipe_and_command_is_in_the_manual():
    for name in RECIPES:
        assert f"<!-- generated: {name} -->" in PAGES["recipes.md"]
    for command in app.registered_commands:
        assert f"`astroclf {command.name or command.callback.__name__}" in PAGES["commands.md"]


def test_the_python_example_runs(built_demos, tmp_path, monkeypatch):
    data = built_demos("galaxies") / "simulated"
    shutil.copytree(data / "objects", tmp_path / "cutouts")
    shutil.copy(data / "labels.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", PAGES["python.md"], re.DOTALL)[1], {})
    assert (tmp_path / "catalogue.ecsv").exists()
