"""The review workbench, by keys and clicks."""

import subprocess
import sys

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

import astroclf_core as ac
from astroclf_core import Query, Queue
from astroclf_gui.panels.evaluate.audit import AuditPage
from astroclf_gui.panels.evaluate.compare import ComparePage
from astroclf_gui.panels.evaluate.reliability import ReliabilityPage
from tests.engine.test_queues import truth_of
from tests.samples import labels_of, snana_text, write_text


def answer(user, text):
    user.type(text)
    user.press("Return")


@pytest.mark.parametrize("kind", ["galaxies", "supernovae"])
def test_a_doubted_label_shows_its_reasons_and_neighbours(user, demo, kind):
    user.open(demo(kind))
    evidence, key = user.page.review.evidence, user.place.keys[0]
    assert evidence.why.text().startswith("Doubted: held out, it is")
    user.click(evidence.neighbours)
    assert user.place.keys == [key, *user.project.records([key])[0].doubt.neighbours]
    user.press("T")
    assert (user.place.query.queue, user.place.keys[0], len(user.place.keys)) == (
        Queue.SIMILAR,
        key,
        160,
    )


def test_the_useful_queue_starts_cold_refreshes_its_model_and_goes_on(user, demo, project):
    source = demo()
    truth = truth_of(source)
    ac.import_files(project, source.folder / "simulated" / "objects")
    project.add_classes(source.classes)
    user.open(project)
    user.choose(Query(Queue.MOST_USEFUL))
    batch = user.place.keys
    user.press(*(project.class_keys[truth[key]] for key in batch[:20]))
    assert (project.current_run_id, user.place.keys is batch) == (1, True)
    user.press(*(project.class_keys[truth[key]] for key in batch[20:]))
    assert len(set(user.place.keys) - set(batch)) == 30


def test_the_audit_is_labelled_blind_and_scored_with_intervals(user, demo):
    user.open(demo())
    user.choose(Query(Queue.AUDIT))
    user.click(user.page.review.empty.button)
    answer(user, "20")
    truth, inspector = truth_of(user.project), user.page.review.inspector
    assert {(user.page.workspace.tiles.tile_at(row).record.prediction) for row in range(8)} == {
        None
    }
    assert {probability for _, _, probability in inspector.bars.lines} == {None}
    assert inspector.facts.item(0, 1).text() == "no label"
    user.press(*(user.project.class_keys[truth[key]] for key in user.place.keys), "Ctrl+R")
    assert (
        str(ac.audit_predictions(user.project).accuracy())
        in user.evaluate(AuditPage).headline.text()
    )
    assert "20 of the audit sample" in user.evaluate(ComparePage).basis.text()
    page = user.evaluate(ReliabilityPage)
    assert len(page.bins.series[0].x) > 1
    user.click(page.source.second)
    assert "20 of the audit sample" in page.basis.text()


def test_a_lasso_opens_its_objects(user, demo):
    user.open(demo())
    user.press("Ctrl+3")
    panel = user.page.panel("explore")
    assert sum(len(item.data) for item in panel.scatters[0].items) == 160
    for choice, text in ((panel.across, "r"), (panel.up, "r + g_r - r")):
        choice.setFocus()
        user.press("Ctrl+A")
        answer(user, text)
    plot, viewport = panel.scatters[0], panel.scatters[0].canvas.viewport()
    corners = [
        plot.canvas.mapFromScene(plot.box.mapViewToScene(pg.Point(x, y)))
        for x, y in ((15, 0.3), (16, 0.3), (16, 0.6), (15, 0.6))
    ]
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=corners[0])
    for corner in corners[1:]:
        QTest.qWait(30)
        QTest.mouseMove(viewport, corner)
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=corners[-1])
    user.wait()
    surely, maybe = (
        set(
            user.project.select(
                Query(where=f"15 + {d} < r < 16 - {d} and 0.3 + {d} < g_r < 0.6 - {d}")
            )
        )
        for d in (0.005, -0.005)
    )
    assert user.page.review.isVisible()
    assert set() < surely <= set(user.place.keys) <= maybe


def test_explore_draws_histograms_and_names_a_mistake(user, demo):
    user.open(demo("supernovae"))
    user.press("Ctrl+3")
    panel = user.page.panel("explore")
    panel.up.setCurrentText("(histogram)")
    panel.across.setFocus()
    user.press("Ctrl+A")
    answer(user, "host_photoz")
    assert sum(np.sum(each.y) for each in panel.histogram.series) == 160
    answer(user, " - u")
    assert "no column is called 'u'" in panel.note.text()


def test_go_to_a_row_an_id_or_a_position_and_leave_a_note(user, demo):
    user.open(demo())
    user.choose(Query())
    ra, dec = user.project.records([77])[0].position
    for text, key in (("#120", 120), ("simg0009", 9), (f"{ra} {dec}", 77)):
        user.press("Ctrl+G")
        answer(user, text)
        assert user.page.workspace.listing.current_key == key
    user.press("N")
    answer(user, "<b>ring</b>")
    assert user.page.review.inspector.facts.item(1, 1).text() == "<b>ring</b>"
    user.press("Ctrl+Z")
    assert user.project.note(77) == ""


def test_classes_take_letters_are_merged_and_come_back(user, demo):
    user.open(demo())
    before = labels_of(user.project)
    user.window.commands["edit_classes"].trigger()
    user.dialog.key.setText("s")
    user.dialog.name.setText("disc")
    user.click(user.dialog.confirm)
    user.press("S")
    assert user.labels(0) == ["disc"]
    user.window.commands["edit_classes"].trigger()
    user.dialog.into.setCurrentText("irregular")
    user.click(user.dialog.confirm)
    assert user.page.workspace.overview.classes == ["elliptical", "lenticular", "irregular"]
    user.press("Ctrl+2", "Ctrl+1", *["Ctrl+Z"] * 4)
    assert (labels_of(user.project), user.project.class_keys["spiral"]) == (before, "1")


def test_a_merge_opens_its_conflicts_under_the_reviewers_names(user, demo, monkeypatch):
    theirs = demo()
    theirs.reviewer = "second"
    theirs.label([1], "irregular")
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(theirs.folder / "project.sqlite"), "")
    )
    user.open(demo())
    user.window.commands["reviewer"].trigger()
    user.wait()
    answer(user, "first")
    user.choose(Query())
    user.press("2")
    user.window.commands["merge"].trigger()
    user.wait()
    assert (user.place.query.queue, user.place.keys) == (Queue.CONFLICTS, [1])
    assert user.page.review.inspector.details.remarks == [("second", "says irregular")]
    assert user.project.history(1)[-1].who == "first"


def test_unclear_columns_are_previewed_and_asked_for(user, project, tmp_path):
    user.open(project)
    user.drop(write_text(tmp_path / "a.csv", "epoch,mag,magerr\n58000,19,0.1\n58001,19.1,0.1"))
    assert user.dialog.preview.item(1, 0).text() == "58001"
    user.dialog.roles["time"].setCurrentText("epoch")
    user.click(user.dialog.confirm)
    assert project.curves([1])[1].mjd.tolist() == [58000, 58001]


def test_a_watched_folder_fills_new_arrivals(user, demo, tmp_path, monkeypatch):
    write_text(tmp_path / "night" / "a.dat", snana_text("tonight"))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "night"))
    user.open(demo("supernovae"))
    user.page.watch.timer.setInterval(20)
    user.window.commands["watch"].trigger()
    user.qtbot.waitUntil(
        lambda: not user.page.sidebar.items[Query(Queue.NEW)].isHidden(), timeout=60_000
    )
    user.window.commands["watch"].trigger()
    user.choose(Query(Queue.NEW))
    assert user.page.review.inspector.details.record.prediction.status == "ok"


def test_the_window_and_commands_share_a_project_and_lose_no_write(user, demo, tmp_path):
    project = demo()
    user.open(project)
    user.choose(Query())
    rows = (f"SIMG{n:04},ring,{n}" for n in range(101, 161))
    table = write_text(tmp_path / "t.csv", "\n".join(["id,label,n", *rows]))
    folder = str(project.folder)
    commands = [
        ["label", folder, str(table)],
        ["train", folder],
        ["predict", folder],
        ["export", folder, f"{folder}.csv"],
    ]
    script = f"from astroclf_gui.__main__ import main\nraise SystemExit(sum(map(main, {commands})))"
    given = {}
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while process.poll() is None:
            given[user.place.current] = name = project.classes[sum(map(len, given.values())) % 4]
            user.press(project.class_keys[name], *["Home"] * (user.place.current == 99), wait=False)
            QTest.qWait(10)
    assert (process.returncode, user.window.banner.isVisible()) == (0, False)
    assert user.labels(*given) == list(given.values())
    assert project.summary().classes["ring"] == 60
