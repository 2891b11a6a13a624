import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import astroclf_core as ac
from astroclf_core.domain.runs import RunStatus
from astroclf_core.recipes.model_file import FORMAT
from astroclf_core.store import backups, upgrade
from tests.killing import WORK, kill_once
from tests.samples import add_images, blob, catalogue, labels_of, read_csv, write_fits

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX processes and limits")


@posix
@pytest.mark.loopback
def test_kills_lose_no_acknowledged_label(demo):
    project, rng = demo(), np.random.default_rng(0)
    assert (
        sum(kill_once(project.folder, kind, seed, rng) for seed, kind in enumerate([*WORK] * 2)) > 6
    )


def test_a_run_shows_as_interrupted_only_once_its_program_has_gone(demo):
    project = demo()
    script = f"""
import time, astroclf_core as ac
from astroclf_core.recipes.quick import Quick
Quick.train = lambda *_: print(flush=True) or time.sleep(99)
ac.train(ac.Project.open({str(project.folder)!r}))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        status = project.runs()[-1].status
        process.kill()
    assert (status, project.runs()[-1].status) == (RunStatus.UNFINISHED, RunStatus.INTERRUPTED)
    assert project.current_run_id == 1


@posix
@pytest.mark.parametrize("trouble", ["full", "read-only"])
def test_a_disk_that_takes_no_more_gives_a_message_and_no_false_label(demo, trouble):
    script = """
import resource, signal, sys, astroclf_core as ac
if sys.argv[2] == "full":
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
project = ac.Project.open(sys.argv[1])
out = project.folder / "out.csv"
for work in (lambda p: p.label([1], "new"), lambda p: ac.export(p, out), ac.train):
    try:
        work(project)
    except ac.AstroclfError as error:
        print(error)
print(project.records([1])[0].label.text)
"""
    project, line = demo(), [sys.executable, "-c", script]
    before = labels_of(project)
    if trouble == "read-only":
        for path in (project.folder, *project.folder.rglob("*")):
            path.chmod(0o555)
        if os.geteuid() == 0:  # root must give up its right to write anyway
            line = ["setpriv", "--bounding-set=-dac_override", *line]
    done = subprocess.run([*line, project.folder, trouble], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    *messages, label = done.stdout.splitlines()
    assert len(messages) == 3
    assert ("disk is full" if trouble == "full" else "read-only") in messages[0]
    assert (label, labels_of(project)) == (before["SIMG0001"], before)


def test_moved_files_lose_no_label_and_are_found_by_hash(demo, tmp_path):
    project = demo()
    labels = labels_of(project)
    moved = shutil.move(project.folder / "simulated" / "objects", tmp_path / "moved")
    (moved / "SIMG0001.fits").rename(moved / "other name.fits")
    (moved / "SIMG0002.fits").unlink()
    ac.predict(project, ac.retrain(project).id)
    assert (labels_of(project), len(project.thumbnails(project.select()))) == (labels, 160)
    report = ac.relink(project, tmp_path / "moved")
    assert (report.found, [each.name for each in report.missing]) == (159, ["SIMG0002.fits"])
    assert project.image(1).pixels.shape == (3, 80, 80)


def test_a_changed_file_invalidates_what_was_cached_from_it(demo):
    project = demo()
    before = catalogue(project)
    thumbnail = project.thumbnails([1])
    objects = project.folder / "simulated" / "objects"
    other = next(
        row
        for row in before.values()
        if not row["label"] and row["predicted"] != before["SIMG0001"]["predicted"]
    )
    shutil.copy(objects / f"{other['id']}.fits", objects / "SIMG0001.fits")
    ac.predict(project)
    after = catalogue(project)["SIMG0001"]
    assert (after["label"], after["predicted"]) == (before["SIMG0001"]["label"], other["predicted"])
    assert project.thumbnails([1]) != thumbnail


def test_backups_roll_and_restore_labels_without_erasing_history(project, monkeypatch):
    keys = add_images(project, "a", "b")
    project.label(keys, "old")
    for day in range(1, 21):
        (project.folder / "backups").mkdir(exist_ok=True)
        (path := project.folder / "backups" / f"2001-01-{day:02}T000000Z.sqlite").touch()
        os.utime(path, (day, day))
    ac.Project.open(project.folder).close()
    ac.Project.open(project.folder).close()
    assert len(ac.list_backups(project.folder)) == 7
    project.label(keys[:1], "mistake")
    assert ac.restore_backup(project.folder, "latest").startswith("1 labels")
    assert [each.new.text for each in project.history(keys[0])] == ["old", "mistake", "old"]


def test_a_damaged_project_gives_an_error_and_comes_back_from_its_backup(demo, tmp_path):
    project = demo()
    project.back_up()
    before = catalogue(project)
    ac.import_files(project, write_fits(tmp_path / "later.fits", np.stack([blob()] * 3)))
    ac.predict(project, ac.retrain(project).id, where="r < 16")
    project.close()
    (project.folder / "project.sqlite").write_bytes(b"SQLite format 3\0" + bytes(range(256)) * 50)
    with pytest.raises(ac.AstroclfError, match="astroclf restore"):
        ac.Project.open(project.folder)
    ac.restore_backup(project.folder, "latest")
    with ac.Project.open(project.folder) as restored:
        ac.predict(restored)
        assert catalogue(restored) == before
        assert ac.retrain(restored).id == 2


def test_a_backup_comes_before_a_migration(project, monkeypatch):
    monkeypatch.setattr(upgrade, "REVISION", "0002")
    monkeypatch.setattr(upgrade, "_migrate", lambda _: seen.extend(ac.list_backups(project.folder)))
    seen = []
    ac.Project.open(project.folder).close()
    assert [each.stem.endswith("format-0001") and backups.is_sound(each) for each in seen] == [True]


@posix
@pytest.mark.parametrize("name", ["cache", "models/run-2.astroclf", "bulk.sqlite-journal"])
def test_a_project_whose_links_lead_outside_is_refused(demo, tmp_path, name):
    project = demo()
    shutil.rmtree(project.folder / "cache")
    (project.folder / name).symlink_to(tmp_path / "outside")
    with pytest.raises(ac.AstroclfError, match="leads out of the project"):
        ac.Project.open(project.folder)
    assert not (tmp_path / "outside").exists()


def test_a_model_file_cannot_name_an_encoder_to_fetch(demo, tmp_path, tiny_encoder):
    project = demo()
    run = ac.train(
        project, "finetune", {"encoder": str(tiny_encoder()), "side": 32, "epochs": 1, "views": 1}
    )
    with (
        zipfile.ZipFile(project.model_path(run.id)) as old,
        zipfile.ZipFile(tmp_path / "m.astroclf", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(
                name, old.read(name).replace(b'"test_resnet"', b'"hf-hub:some/repository"')
            )
    with pytest.raises(ac.AstroclfError, match="timm has no architecture"):
        ac.predict(project, tmp_path / "m.astroclf")


def unpacked(name, folder):
    """These files must never be made again: every later version has to open them as they are."""
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats" / f"{name}.zip") as archive:
        archive.extractall(folder)
    return {row["id"]: row for row in read_csv(folder / "expected.csv")}


@pytest.mark.parametrize("model_format", range(1, FORMAT + 1))
def test_a_stored_network_of_each_format_predicts_as_it_did(tmp_path, model_format):
    unpacked("1-galaxies", tmp_path / "project")
    expected = unpacked(f"{model_format}-finetune", tmp_path)
    with ac.Project.open(tmp_path / "project") as project:
        ac.predict(project, tmp_path / "model.astroclf")
        found = catalogue(project)
    for id_, row in expected.items():
        for name in row.keys() - {"id"}:
            assert float(found[id_][name]) == pytest.approx(float(row[name]), abs=0.02)


@pytest.mark.parametrize("kind", ["galaxies", "supernovae"])
def test_stored_projects_and_models_of_format_1_open_whole(tmp_path, kind):
    expected = unpacked(f"1-{kind}", tmp_path)
    with ac.Project.open(tmp_path) as project:
        exported = catalogue(project)
        assert all(row.items() <= exported[id_].items() for id_, row in expected.items())
        assert (project.history(1)[-1].who, project.run_details(1).curves.keys()) == (
            "reviewer",
            {""},
        )
        ac.predict(project, 1)
        for id_, row in catalogue(project).items():
            for name in project.classes:
                assert float(row[f"p_{name}"]) == pytest.approx(
                    float(expected[id_][f"p_{name}"]), abs=0.05
                )
