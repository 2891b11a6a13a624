"""Away from home. Like every test, these fail if anything tries the network."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import astroclf_core as ac
from astroclf_core import Query, Queue
from astroclf_gui.__main__ import main
from tests.samples import LIGHT_ENSEMBLE, catalogue, snana_text, write_text


def test_weights_are_added_listed_and_seen_by_the_doctor(
    tiny_encoder, tmp_path, monkeypatch, capsys
):
    source = tiny_encoder()
    monkeypatch.setenv("ASTROCLF_WEIGHTS", str(tmp_path / "weights"))
    assert main(["weights", "add", str(tmp_path)]) == main(["weights", "fetch", "test_resnet"]) == 1
    assert "could not be fetched" in capsys.readouterr().err
    assert main(["weights", "add", str(source), "--name", "timm/resnet18.a1_in1k"]) == 0
    assert capsys.readouterr().out.startswith("resnet18.a1_in1k")
    assert main(["doctor", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["weights"], facts["missing_packages"]) == (["resnet18.a1_in1k"], [])
    assert "with torch" in facts["device"]


def test_a_packed_project_trains_with_nothing_else_at_hand(
    demo, project, tmp_path, tiny_encoder, monkeypatch
):
    data = demo().folder / "simulated"
    encoder = shutil.copytree(tiny_encoder(), tmp_path / "encoder")
    ac.import_files(project, data / "objects")
    ac.join_table(project, data / "labels.csv")
    run = ac.train(project, settings={"encoder": str(encoder)}, split="2-fold")
    ac.predict(project, run.id)
    before = catalogue(project)
    assert ac.pack(project, tmp_path / "packed").images == 160
    with pytest.raises(ac.AstroclfError, match="new or empty folder"):
        ac.pack(project, tmp_path / "packed")
    monkeypatch.setenv("ASTROCLF_WEIGHTS", str(tmp_path / "none"))
    for gone in (data, encoder, tmp_path / "packed" / "cache"):
        shutil.rmtree(gone)
    with ac.Project.open(shutil.move(tmp_path / "packed", tmp_path / "far away")) as packed:
        assert catalogue(packed) == before
        assert ac.retrain(packed).scores == run.scores


def test_a_watched_folder_waits_for_whole_files_and_feeds_a_queue(demo, tmp_path):
    project, path = demo("supernovae"), tmp_path / "night" / "new.dat"
    text = snana_text("new").removesuffix("END:\n")
    write_text(path, text[:-3])
    watcher = ac.Watcher(project, path.parent)
    assert [watcher.poll() for _ in range(3)] == [None] * 3
    write_text(path, text)
    assert watcher.poll() is None
    assert watcher.poll().predicted.predicted == 1
    (record,) = project.records(project.select(Query(Queue.NEW)))
    assert (record.id, record.prediction.status, watcher.poll()) == ("new", "ok", None)
    write_text(tmp_path / "night" / "more.dat", snana_text("new", days=range(60, 90, 5)))
    assert (watcher.poll() or watcher.poll()).imported.updated == 1
    assert (
        project.records([record.key])[0].prediction.probabilities != record.prediction.probabilities
    )
    project.label([record.key], "Ia")
    assert project.select(Query(Queue.NEW)) == []


def test_a_watched_image_that_was_cut_short_is_taken_once_it_is_whole(demo, tmp_path):
    project, path = demo(), tmp_path / "night" / "new.fits"
    whole = (project.folder / "simulated" / "objects" / "SIMG0001.fits").read_bytes()
    path.parent.mkdir()
    watcher = ac.Watcher(project, path.parent)
    for content, added in ((whole[:-9000], 0), (whole, 1)):
        path.write_bytes(content)
        assert (watcher.poll() or watcher.poll()).imported.added == added


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers on loopback. Yields its address and the workers."""

    def start(*arguments):
        line = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--scheduler-file",
            file,
        ]
        line += ["--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(
            line, stderr=subprocess.DEVNULL, cwd=tmp_path, env=os.environ | {"OMP_NUM_THREADS": "1"}
        )

    from distributed import Client

    file = tmp_path / "scheduler.json"
    processes = [
        start("scheduler", "--port", "0"),
        *(start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)),
    ]
    try:
        with Client(scheduler_file=file, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.loopback
def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(cluster, demo, tiny_encoder):
    (address, workers), local, remote = cluster, demo("supernovae"), demo("supernovae")
    shutil.rmtree(remote.folder / "cache")
    job = ac.Job(lambda now: now.stage == "Making copies" and now.done and workers[0].kill())
    ac.predict(
        remote,
        ac.train(remote, None, LIGHT_ENSEMBLE, scheduler=address, job=job).id,
        scheduler=address,
    )
    ac.predict(local, ac.train(local, None, LIGHT_ENSEMBLE).id)
    assert workers[0].poll() is not None
    assert catalogue(remote) == catalogue(local)

    project = demo()
    settings = {
        "preset": "laptop",
        "members": str(tiny_encoder()),
        "side": 32,
        "epochs": 1,
        "folds": 2,
        "meta_steps": 20,
    }
    results = []
    for scheduler in (address, None):
        ac.predict(
            project,
            ac.train(project, "splus-stack", settings, scheduler=scheduler).id,
            scheduler=scheduler,
        )
        results.append(
            [
                list(each.prediction.probabilities.values())
                for each in project.records(project.select())
            ]
        )
    np.testing.assert_allclose(*results, atol=0.02)  # threads add up in another order
