"""Every wait of the review loop, through the command line, Python and the window.

`python -m tests.benchmarks.loop [efigi] [snpcc]` takes about five minutes.
"""

import subprocess
import sys

import astroclf_core as ac
from tests.benchmarks.common import data, header, label_table, row, scratch, snpcc_labels, timed
from tests.benchmarks.driven import DrivenWindow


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
    driven = DrivenWindow(folder)
    seconds = {"open in the window": driven.open(folder)}
    workspace, retrain = driven.workspace, driven.window.commands["retrain"].trigger
    driven.switch(lambda: workspace.show(ac.Query(ac.Queue.CLASS, workspace.overview.classes[0])))
    seconds["key to next object, 95th percentile"] = driven.key_waits("1")
    retrain()
    seconds["retrain and predict: window"] = timed(
        driven.until, lambda: not workspace.jobs.is_busy
    )[0]
    seconds["the same key during training"] = driven.key_waits("1", during=retrain)
    driven.window.close()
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
