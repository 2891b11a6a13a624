"""Kills a program at a random moment of its work, and checks what is left."""

import multiprocessing
import os
import sqlite3
import time
from contextlib import closing

import astroclf_core as ac
from astroclf_core.domain.runs import RunStatus

WORK = {"label": 0.15, "import": 0.5, "train": 1.2}
"""The longest that each is left to run, in seconds."""


def _work(folder, kind, seed, acknowledgements):
    """Labels go on between the other steps, as they do in the window."""
    with ac.Project.open(folder) as project:
        keys, classes = project.select()[:160], project.classes
        acknowledgements.send(None)
        for step in range(10**6):
            key = keys[(seed * 31 + step * 7) % len(keys)]
            name = classes[(seed + step // 3) % len(classes)]
            acknowledgements.send((key, name, False))
            project.label([key], name)
            acknowledgements.send((key, name, True))
            if kind == "train":
                ac.predict(project, ac.train(project, split="2-fold").id)
            elif kind == "import":
                (batch := folder / "more" / f"{seed}-{step}").mkdir(parents=True)
                for number, source in enumerate(
                    sorted((folder / "simulated" / "objects").iterdir())[:3]
                ):
                    os.link(source, batch / f"{seed}-{step}-{number}{source.suffix}")
                ac.import_files(project, batch)


def kill_once(folder, kind, seed, rng):
    """Returns how many labels had been acknowledged."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        [
            "astroclf_core.workflows.train",
            "sklearn.ensemble",
            "sklearn.neural_network",
            "astropy.wcs",
            "skops.io",
        ]
    )
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(folder, kind, seed, theirs))
    process.start()
    theirs.close()
    ours.recv()
    time.sleep(rng.uniform(0, WORK[kind]))
    assert process.is_alive()
    process.kill()
    process.join()
    allowed, acknowledged = {}, 0
    try:
        while True:
            key, name, is_acknowledged = ours.recv()
            acknowledged += is_acknowledged
            # One that was under way may have been committed, or not.
            allowed[key] = {name} if is_acknowledged else allowed.get(key, {None}) | {name}
    except EOFError:
        pass
    with ac.Project.open(folder) as project:
        for record in project.records(list(allowed)):
            assert allowed[record.key] & {None, record.label.class_name}
        keys = project.select()
        assert len(project.thumbnails(keys)) == len(keys) == project.summary().objects
        assert {run.status for run in project.runs()} <= {RunStatus.DONE, RunStatus.INTERRUPTED}
        ac.export(project, folder / "out.csv")
    for name in ("project.sqlite", "bulk.sqlite"):
        with closing(sqlite3.connect(folder / name)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return acknowledged
