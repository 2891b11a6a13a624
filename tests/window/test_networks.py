"""Image networks and sunspots in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

import astroclf_core as ac
from astroclf_gui.panels.evaluate.members import MembersPage
from astroclf_gui.panels.evaluate.ranking import RankingPage

TINY = {"encoder": "tiny", "side": 32, "epochs": 2, "views": 1}


def choose_recipe(user, name):
    user.press("Ctrl+4")
    form = user.page.panel("train").form
    form.recipe.setCurrentText(name)
    form.recipe.textActivated.emit(name)
    return form


def test_a_preset_fills_the_form_and_the_input_can_be_previewed(user, demo):
    user.open(demo())
    form = choose_recipe(user, "dual-model")
    form.settings.editors["preset"].setFocus()
    user.press("Down")
    assert (form.plan().settings["side"], form.plan().split) == (64, "holdout-20")
    user.click(user.page.panel("train").preview)
    assert len(user.dialog.pictures) == 3 * 6
    user.press("Escape")


def test_a_sweep_draws_its_curves_live_and_lists_its_runs(user, demo, tiny_encoder):
    user.open(demo())
    form, panel, live = choose_recipe(user, "finetune"), user.page.panel("train"), []
    form.settings.editors["encoder"].setText(str(tiny_encoder()))
    form.settings.editors["side"].setValue(32)
    form.sweep.setText("epochs=1,3")
    user.window.jobs.epoch_ended.connect(lambda _: live.append(panel.curves.network.currentText()))
    user.click(panel.start)
    assert live == ["network"] * 4
    assert list(panel.curves.loss.series[0].x) == [1, 2, 3]
    assert "epochs=3" in panel.runs.item(0, 3).text()
    assert panel.runs.item(0, 7).text().endswith(" M")


def test_grad_cam_feature_maps_and_curves_of_several_runs(user, demo, tiny_encoder):
    project = demo()
    ac.predict(project, ac.train(project, "finetune", TINY | {"encoder": str(tiny_encoder())}).id)
    user.open(project)
    inspector = user.page.review.inspector
    user.press("G")
    assert inspector.image_view.heat.image.shape == (32, 32, 4)
    inspector.attention.layer.setCurrentIndex(0)
    user.press("Shift+G")
    assert inspector.image_view.items[0].image.shape == (396, 496, 3)
    assert inspector.attention.layer.currentIndex() == 0
    user.press("Shift+G", "Ctrl+2")
    assert inspector.image_view.heat.image is None
    page = user.evaluate(RankingPage)
    page.others.item(0).setCheckState(Qt.CheckState.Checked)
    user.wait()
    assert [each.name.split(" (")[0] for each in page.roc.series] == [
        "run 2",
        "network",
        "polar features",
        "run 1",
    ]
    assert user.evaluate(MembersPage).table.rowCount() == 6


def test_grad_cam_says_when_the_run_has_no_network(user, demo):
    user.open(demo())
    user.press("G")
    assert "has no image network" in user.page.review.inspector.attention.note.text()


def test_a_pair_shows_both_channels_and_a_stretch_of_frames_takes_one_key(user, demo):
    project = demo("sunspots")
    user.open(project)
    user.choose(ac.Query())
    view, strip = user.page.review.inspector.image_view, user.page.review.inspector.strip
    field = project.image(1).pixels[1]
    strongest = np.unravel_index(np.abs(field).argmax(), field.shape)
    red, _, blue = view.items[1].image[strongest]
    assert (red > blue) == (field[strongest] > 0)
    assert view.contours.image[..., 3].any()
    user.press("+", "C")
    assert view.contours.image is None
    assert view.boxes[0].viewRect().width() == pytest.approx(
        view.boxes[1].viewRect().width(), rel=0.02
    )
    before = user.labels(0, 1, 2, 3, 4)
    user.click_item(strip, strip.item(1))
    user.press("]", "]", "J")
    assert user.labels(0, 1, 2, 3, 4) == [before[0], "junk", "junk", "junk", before[4]]
    user.press("Ctrl+Z")
    assert user.labels(0, 1, 2, 3, 4) == before


def test_rules_are_checked_before_they_label(user, demo):
    user.open(demo())
    user.window.commands["rules"].trigger()
    user.dialog.lines.setPlainText("bright: mag < 15")
    user.click(user.dialog.confirm)
    assert "no column is called 'mag'" in user.dialog.complaint.text()
    user.dialog.lines.setPlainText("bright: r < 15")
    user.click(user.dialog.confirm)
    assert user.project.summary().classes["bright"] == len(
        user.project.select(ac.Query(where="r < 15"))
    )


@pytest.mark.parametrize("suffix", ["png", "svg"])
def test_a_plot_is_saved(user, demo, tmp_path, monkeypatch, suffix):
    path = tmp_path / f"plot.{suffix}"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    user.open(demo())
    user.evaluate(RankingPage)
    user.press("Ctrl+S")
    assert (
        "false positive rate" in path.read_text()
        if suffix == "svg"
        else QImage(str(path)).width() > 400
    )
