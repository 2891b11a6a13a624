"""Every wait, through the command line, Python and the window, at any number of objects.

`python -m tests.benchmarks.scale [SIZE]...` takes about ten minutes for 1,000, 10,000, 100,000 and
1,000,000. The objects are 1,000 real galaxies, 700 of them labelled, and copies of them. Up to
100,000 the copies are imported from files; beyond, they are copied within the database.
"""

import json
import subprocess
import sys

import astroclf_core as ac
from astroclf_core import Query, Queue
from tests.benchmarks.common import data, header, row, scratch, timed
from tests.samples import read_csv, write_text

ORIGINALS, MOST_FILES = 1000, 100_000
COPIED = {
    "objects (key, id, name, content_hash)": (
        "key + n, id || '-' || n, name || '-' || n, content_hash FROM objects"
    ),
    "files": "object + n, path, hash, size, modified_ns, channel FROM files",
    "thumbnails": "object + n, jpeg FROM thumbnails",
    "cells": "column_id, object + n, number + n * 1e-7, text FROM cells",
}
# A child's peak counts its parent's memory at the fork, so the parent must be a small one.
MEASURED = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(f"{time.perf_counter() - began:.2f} s, {peak / 1000:.0f} MB")
"""


def command(*arguments):
    """Seconds, and the largest process's peak megabytes."""
    line = [
        sys.executable,
        "-c",
        MEASURED,
        sys.executable,
        "-m",
        "astroclf_gui",
        *map(str, arguments),
    ]
    return subprocess.run(line, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def build(folder, size):
    originals = read_csv(data("efigi") / "labels.csv")[::3][:ORIGINALS]
    files = min(size, MOST_FILES)
    (images := folder / "images").mkdir(parents=True)
    for number in range(files):
        (images / f"{number:06}.jpg").symlink_to(
            data("efigi") / "images" / f"{originals[number % ORIGINALS]['id']}.jpg"
        )
    rows = (
        f"{n:06},{originals[n]['label'] if n < 700 else ''},{14 + n % 397 / 100},{n % 89 / 90}"
        for n in range(files)
    )
    table = write_text(folder / "table.csv", "\n".join(["id,label,r,colour", *rows]))
    results = {
        "import": command("import", folder / "project", images),
        "import again": command("import", folder / "project", images),
        "label": command("label", folder / "project", table),
    }
    with ac.Project.open(folder / "project") as project:
        for offset in range(files, size, files):
            with project.database.writing() as connection:
                for target, source in COPIED.items():
                    key = "key" if target.startswith("objects") else "object"
                    connection.exec_driver_sql(
                        f"INSERT INTO {target} SELECT {source}, (SELECT {offset} AS n) WHERE "
                        f"{key} <= {files}"
                    )
    return results if size == files else dict.fromkeys(results, "–")


def by_command(project):
    steps = {
        "status": ("status", project),
        "train": ("train", project),
        "predict": ("predict", project),
        "evaluate": ("evaluate", project),
        "export CSV": ("export", project, project / "out.csv"),
        "export FITS": ("export", project, project / "out.fits"),
        "queue likely-wrong": ("queue", project, "likely-wrong"),
        "queue most-useful-next, first time": ("queue", project, "most-useful-next"),
        "audit --draw": ("audit", project, "--draw", 200),
        "report": ("report", project, project / "out.html"),
    }
    return {name: command(*arguments) for name, arguments in steps.items()}


def by_python(folder):
    with ac.Project.open(folder) as project:
        steps = {
            "label": lambda: project.label([5], "spiral"),
            "select unlabelled": lambda: project.select(Query(Queue.UNLABELLED)),
            "select least certain": lambda: project.select(Query(Queue.LEAST_CERTAIN)),
            "filter on probability": lambda: project.select(Query(where="p_spiral < 0.1")),
            "search": lambda: ac.search(project, "000777"),
            "most useful next": lambda: ac.review_queue(project, Query(Queue.MOST_USEFUL)),
            "more like this": lambda: ac.review_queue(project, Query(Queue.SIMILAR, keys=(5,))),
            "near duplicates": lambda: ac.review_queue(project, Query(Queue.DUPLICATES)),
            "map, first time": lambda: ac.explore(project, "map x", "map y"),
        }
        return {f"Python: {name}": f"{timed(step)[0]:.3f} s" for name, step in steps.items()}


def by_window(folder):
    """What it imports meanwhile is enough to outlast the keys."""
    (more_files := folder.parent / "more").mkdir()
    for path in (data("efigi") / "images").iterdir():
        for copy in range(12):
            (more_files / f"{copy}-{path.name}").symlink_to(path)
    line = [sys.executable, "-m", "tests.benchmarks.window_waits", folder, more_files]
    return json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)


if __name__ == "__main__":
    results = {}
    for size in map(int, sys.argv[1:] or (1000, 10_000, 100_000, 1_000_000)):
        with scratch() as place:
            found = (
                build(place, size) | by_command(place / "project") | by_python(place / "project")
            )
            results[f"{size:,}"] = found | by_window(place / "project")
            print(size, results[f"{size:,}"], file=sys.stderr, flush=True)
    header("Objects", *results)
    for step in found | results[f"{size:,}"]:
        row(step, *(each[step] for each in results.values()))
