"""Every wait of the review loop, through the command line, Python and the window.

`python -m tests.benchmarks.loop [efigi] [snpcc]` takes about five minutes.
"""

import os
import subprocess
import sys
import time

import numpy as np

import astroclf_core as ac
from tests.benchmarks.common import data, header, label_table, row, scratch, snpcc_labels, timed

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def command(*arguments):
    line = [sys.executable, "-m", "astroclf_gui", *map(str, arguments)]
    return timed(subprocess.run, line, check=True, capture_output=True)[0]


def correct_ten(project):
    records = project.records(project.select(ac.Query(ac.Queue.LIKELY_WRONG))[:10])
    for record in records:
        project.label([record.key], record.prediction.predicted)


def by_command(folder, objects, table):
    seconds = {
        "import": command("import", folder, objects),
        "import again": command("import", folder, objects),
        "join the labels": command("label", folder, table),
        "first train and predict": command("train", folder) + command("predict", folder),
        "export": command("export", folder, folder / "out.csv"),
        "status": command("status", folder),
    }
    with ac.Project.open(folder) as project:
        correct_ten(project)
    seconds["retrain and predict: commands"] = command("train", folder) + command("predict", folder)
    return seconds


def by_python(folder):
    with ac.Project.open(folder) as project:
        for _ in range(2):  # the first pays for importing the libraries
            correct_ten(project)
            seconds = timed(lambda: ac.predict(project, ac.retrain(project).id))[0]
    return {"retrain and predict: Python": seconds}


def by_window(folder):
    from PySide6.QtCore import QSettings, Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from astroclf_gui.bridge.interpreter import share_interpreter
    from astroclf_gui.window import MainWindow

    application = QApplication.instance() or QApplication([])
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    window = MainWindow()
    share_interpreter(window)
    window.resize(1366, 740)
    window.show()

    def until(is_done):
        while application.processEvents() or not is_done():
            time.sleep(0.0005)
        application.processEvents()

    def is_showing():
        details = window.page.review.inspector.details
        return details and details.record.key == window.page.workspace.listing.current_key

    def key_press():
        """From Enter to the next object painted, with the label committed."""
        seconds = timed(
            lambda: QTest.keyClick(window.page.review.grid, Qt.Key.Key_Return) or until(is_showing)
        )[0]
        pause = time.monotonic() + 0.1
        until(lambda: time.monotonic() > pause)
        return seconds

    seconds = {
        "open in the window": timed(lambda: window.open_project(folder) or until(is_showing))[0]
    }
    window.page.workspace.show(ac.Query(ac.Queue.CLASS, window.page.workspace.overview.classes[0]))
    until(lambda: window.page.workspace.is_settled)
    seconds["key to next object, 95th percentile"] = np.percentile(
        [key_press() for _ in range(40)], 95
    )
    window.commands["retrain"].trigger()
    seconds["retrain and predict: window"] = timed(until, lambda: not window.jobs.is_busy)[0]
    window.commands["retrain"].trigger()
    during = []
    while window.jobs.is_busy:
        during.append(key_press())
    seconds["the same key during training"] = np.percentile(during, 95)
    window.close()
    return seconds


def main(names):
    results = {}
    with scratch() as folder:
        inputs = {
            "efigi": (data("efigi") / "images", data("efigi") / "labels.csv"),
            "snpcc": (
                data("snpcc") / "curves",
                label_table(folder / "labels.csv", snpcc_labels(0)),
            ),
        }
        for name in names:
            project = folder / name
            results[name] = (
                by_command(project, *inputs[name]) | by_python(project) | by_window(project)
            )
        header("Seconds to", *results)
        for step in results[names[0]]:
            row(step, *(f"{seconds[step]:.3g}" for seconds in results.values()))
        header("Demo", "Seconds to build")
        for kind in ("galaxies", "supernovae"):
            row(kind, f"{command('demo', folder / kind, '--kind', kind, '--no-window'):.1f}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["efigi", "snpcc"])
