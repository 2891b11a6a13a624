"""The window's part of `scale`, in a program of its own so that its memory is its own."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from astroclf_core import Query, Queue
from tests.benchmarks.common import resident_mb, timed
from tests.benchmarks.driven import DrivenWindow

IMPORTS = "import PySide6.QtWidgets, pyqtgraph, os; os._exit(0)"
# The real command, ended once the project's page has been painted.
OPENING = """
import os, sys
from astroclf_gui.__main__ import main
from astroclf_gui.bridge import interpreter

def end_once_painted(owner, share=interpreter.share_interpreter):
    from astroclf_gui.widgets.tile_grid import TileGrid
    paint = TileGrid.paintEvent
    TileGrid.paintEvent = lambda grid, event: paint(grid, event) or (grid._count and os._exit(0))
    share(owner)

interpreter.share_interpreter = end_once_painted
main(["open", sys.argv[1]])
"""


def opening_ratio(folder, settings):
    def fastest(script):
        line = [sys.executable, "-c", script, folder]
        environment = os.environ | {"XDG_CONFIG_HOME": settings, "PYTHONDONTWRITEBYTECODE": ""}
        return min(
            timed(subprocess.run, line, env=environment, check=True, capture_output=True)[0]
            for _ in range(5)
        )

    ours, imports = fastest(OPENING), fastest(IMPORTS)
    return f"{ours:.2f} s, {ours / imports:.1f}× the imports"


def main(folder, more_files, settings):
    results, driven = {"open": opening_ratio(folder, settings)}, DrivenWindow(settings)
    from astroclf_gui.bridge.loader import Loader
    from astroclf_gui.state import operations

    driven.open(Path(folder))
    workspace, commands = driven.workspace, driven.window.commands
    driven.until(lambda: workspace.counts.sizes)
    driven.longest_stall = 0
    for name, change in {
        "a confusion cell": partial(workspace.show, Query(Queue.CONFUSION, "spiral", "spiral", 1)),
        "likely wrong": partial(workspace.show, Query(Queue.LIKELY_WRONG)),
        "least certain": partial(workspace.show, Query(Queue.LEAST_CERTAIN)),
        "unlabelled": partial(workspace.show, Query(Queue.UNLABELLED)),
        "a filter": partial(workspace.filter, "r < 15"),
        "no filter": partial(workspace.filter, ""),
    }.items():
        shown = driven.switch(change)
        whole = shown + timed(driven.until, lambda: workspace.is_settled)[0]
        results[f"{name}: on screen, and whole"] = f"{1e3 * shown:.0f} and {1e3 * whole:.0f} ms"
    results["longest stall in those"] = f"{1e3 * driven.longest_stall:.0f} ms"
    results["key, 95th percentile"] = f"{1e3 * driven.key_waits('1'):.0f} ms"
    sizes = []
    for count in (200, *(5000, 5000) * (len(workspace.listing) > 500_000)):
        for _ in range(count):
            driven.press("1", pause=0)
        sizes.append(f"{resident_mb():.0f} MB")
    results["memory, and after each 5,000 keys"] = ", ".join(sizes)
    driven.switch(partial(workspace.show, Query()))
    for name, job in {
        "training": commands["retrain"].trigger,
        "prediction": commands["predict"].trigger,
        "import": partial(operations.import_files, workspace, [Path(more_files)], channels="none"),
    }.items():
        workspace.listing.move(0)
        results[f"key during {name}"] = f"{1e3 * driven.key_waits('1', during=job):.0f} ms"
    driven.until(lambda: not any(each.is_busy for each in workspace.findChildren(Loader)))
    driven.until(lambda: workspace.is_settled)
    panel = driven.window.page.panel("explore")
    panel.across.setEditText("r")
    panel.up.setEditText("colour")
    commands["tab_explore"].trigger()
    results["a scatter plot"] = f"{1e3 * timed(driven.until, lambda: panel.points)[0]:.0f} ms"
    plot = panel.scatters[0]
    zoom = timed(
        lambda: [
            plot.box.scaleBy((0.9, 0.9)) or plot.canvas.viewport().repaint() for _ in range(10)
        ]
    )[0]
    results["a step of zoom in it"] = f"{100 * zoom:.0f} ms"
    driven.window.close()
    print(json.dumps({f"window: {name}": value for name, value in results.items()}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as settings_folder:
        main(*sys.argv[1:], settings_folder)
