import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

CHECKOUT = Path(__file__).parents[1]

SCRIPT = """
import astroclf_core
from PySide6.QtWidgets import QApplication
from astroclf_core.domain.assets import resource_path
from astroclf_core.domain.presets import class_presets
from astroclf_gui.window import MainWindow

application = QApplication([])
window = MainWindow()
window.open_project(astroclf_core.build_demo("demo", count=40))
assert window.page.workspace.overview.current_run and class_presets()
assert not window.windowIcon().isNull()
window.close()
print(resource_path())
"""


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(CHECKOUT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    packages = {path.name for path in (tmp_path / "site").iterdir() if "dist-info" not in path.name}
    assert packages == {"astroclf_core", "astroclf_gui"}
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path / "site"),
        "XDG_CONFIG_HOME": str(tmp_path),
    }
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert Path(done.stdout.strip()) == tmp_path / "site" / "astroclf_core" / "resources"
