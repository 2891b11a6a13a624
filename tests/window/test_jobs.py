import threading

import pytest
from PySide6.QtWidgets import QFileDialog

from astroclf_core import Query, Queue
from astroclf_core.domain.runs import RunStatus
from astroclf_core.recipes.quick import Quick
from astroclf_gui.actions import COMMANDS
from astroclf_gui.bridge.loader import Loader
from tests.samples import add_images, labels_of, write_png, write_text


@pytest.fixture
def endless_training(monkeypatch):
    """Makes training last until it is cancelled."""

    def train(self, task, settings, job):
        job.begin("Training", 10)
        while not threading.Event().wait(0.01):
            job.advance(0)

    monkeypatch.setattr(Quick, "train", train)


def test_labelling_goes_on_during_a_job_that_can_be_cancelled(user, demo, endless_training):
    user.open(demo())
    user.press("Ctrl+R", wait=False)
    user.qtbot.waitUntil(lambda: user.window.progress.bar.maximum() == 10, timeout=30_000)
    user.press("4", wait=False)
    assert (user.labels(0), user.window.jobs.is_busy) == (["irregular"], True)
    user.click(user.window.progress.cancel)
    assert user.window.remark.text() == "Training was cancelled."
    assert user.project.runs()[-1].status is RunStatus.CANCELLED
    assert user.window.commands["retrain"].isEnabled()


def test_closing_the_project_stops_its_job(user, demo, endless_training):
    user.open(demo())
    user.press("Ctrl+R", "Ctrl+W")
    assert user.window.start_page.isVisible()
    assert not user.window.jobs.is_busy


def test_a_failed_job_says_why(user, project):
    project.label(add_images(project, "a"), "spiral")
    user.open(project)
    user.press("Ctrl+R")
    assert "needs labels in two classes" in user.window.banner.message.text()


def test_a_fault_in_a_job_keeps_its_traceback(user, demo, monkeypatch):
    def train(*arguments):
        raise RuntimeError("out of memory")

    monkeypatch.setattr(Quick, "train", train)
    user.open(demo())
    user.press("Ctrl+R")
    assert user.window.banner.message.text().endswith("RuntimeError: out of memory")
    assert "Traceback" in user.window.banner.details.toPlainText()
    assert user.project.runs()[-1].error == "out of memory"


def test_the_form_sets_the_run_and_refuses_a_bad_value(user, demo):
    user.open(demo())
    user.press("Ctrl+4")
    panel = user.page.panel("train")
    panel.form.settings.editors["flexibility"].setText("-1")
    user.click(panel.start)
    assert "flexibility=-1" in user.window.banner.message.text()
    panel.form.settings.editors["flexibility"].setText("3")
    panel.form.split.setCurrentText("holdout-25")
    user.click(panel.start)
    user.press("Ctrl+R")
    plan = user.project.run(3).plan
    assert (plan.settings["flexibility"], plan.split) == (3, "holdout-25")
    assert (panel.runs.rowCount(), user.window.banner.isVisible()) == (3, False)


def test_the_matrix_shows_counts_or_fractions(user, demo):
    user.open(demo())
    user.press("Ctrl+2")
    panel = user.page.panel("evaluate").tabs.currentWidget()
    first_row = user.project.run().scores["confusion"][0]
    assert panel.matrix.item(0, 0).text() == str(first_row[0])
    user.click(panel.fractions.second)
    assert panel.matrix.item(0, 0).text() == f"{first_row[0] / sum(first_row):.2f}"
    user.click_item(panel.per_class, panel.per_class.item(1, 1))
    assert user.place.query == Query(Queue.CLASS, "elliptical")


def test_the_import_dialog_labels_by_folder_and_lists_what_it_skipped(
    user, project, tmp_path, monkeypatch
):
    write_png(tmp_path / "data" / "spiral" / "a.png")
    write_text(tmp_path / "data" / "bad.png", "no")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "data"))
    user.open(project)
    user.click(user.page.review.empty.button)
    user.click(user.dialog.add_folder)
    user.dialog.labels_from.setCurrentIndex(1)
    user.click(user.dialog.confirm)
    assert labels_of(project) == {"a": "spiral"}
    assert "bad.png" in user.window.banner.details.toPlainText()


def test_files_dropped_on_the_start_page_begin_a_project_with_a_preset(user, tmp_path):
    user.drop(write_png(tmp_path / "a.png"))
    user.dialog.location.setText(str(tmp_path))
    user.dialog.classes.preset.setCurrentText("Spiral or elliptical")
    user.click(user.dialog.confirm)
    user.press("2")
    assert labels_of(user.project) == {"a": "elliptical"}


def test_a_folder_that_is_no_project_is_explained(user, tmp_path):
    user.window.open_project(tmp_path)
    assert "not a project" in user.window.banner.message.text()


def test_a_late_reply_is_dropped(user):
    loader, release, received = Loader(user.window), threading.Event(), []
    loader.request(lambda: release.wait() and "old", received.append)
    loader.request(lambda: "new", received.append)
    release.set()
    user.wait()
    loader.close()
    assert received == ["new"]


def test_every_command_has_a_handler_and_no_key_is_used_twice(user, project):
    user.open(project)
    assert set(user.window.handlers()) == set(COMMANDS)
    keys = [key for command in COMMANDS.values() for key in command.keys]
    assert len(keys) == len(set(keys))
    user.press("?")
    assert user.dialog.tables[0].rowCount() > 10
    user.press("Escape")
