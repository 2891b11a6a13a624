"""What the benchmarks share. Run one as `python -m tests.benchmarks.NAME`."""

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import astroclf_core as ac
from tests.samples import read_csv, write_text


def data(name):
    if "ASTROCLF_TEST_DATA" not in os.environ:
        raise SystemExit("Set ASTROCLF_TEST_DATA to the folder that holds the unpacked data sets.")
    return Path(os.environ["ASTROCLF_TEST_DATA"], name)


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def timed(work, *arguments, **options):
    began = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - began, result


def row(*cells):
    shown = (f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def header(*titles):
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def imported(folder, objects, table=None, **options):
    project = ac.Project.create(folder)
    ac.import_files(project, objects)
    if table:
        ac.join_table(project, table, **options)
    return project


def label_table(path, labels):
    return write_text(path, "id,label\n" + "".join(f"{i},{label}\n" for i, label in labels.items()))


def snpcc_truth():
    return {each["id"]: each for each in read_csv(data("snpcc") / "truth.csv")}


def snpcc_labels(draw):
    """The spectroscopic objects' labels, or 1,100 random ones for a numbered draw."""
    truth = snpcc_truth()
    if draw == "spectroscopic":
        ids = [id_ for id_, each in truth.items() if each["spectroscopic"] == "1"]
    else:
        ids = np.random.default_rng(draw).choice(list(truth), 1100, replace=False)
    return {id_: truth[id_]["label"] for id_ in ids}


def resident_mb(pid=None):
    """Of a process and all that it has started."""
    folder = Path("/proc", str(pid or os.getpid()))
    try:
        pages = int((folder / "statm").read_text().split()[1])
        children = [c for each in folder.glob("task/*/children") for c in each.read_text().split()]
    except OSError:  # it has just ended
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(map(resident_mb, children))
