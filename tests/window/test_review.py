import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt

from astroclf_core import Query, Queue
from astroclf_core.domain.errors import ProjectError
from astroclf_core.domain.labels import Source
from astroclf_gui.state import workspace
from astroclf_gui.widgets.theme import theme
from tests.samples import add_images


@pytest.fixture
def reviewer(user, demo):
    user.open(demo())
    user.choose(Query(Queue.UNLABELLED))
    return user


def count(user, query):
    return int(user.page.sidebar.items[query].text(1))


def test_the_demo_opens_on_the_likely_wrong_queue(user, demo):
    user.open(demo())
    assert user.page.review.title.text() == "Likely wrong"
    assert len(user.place.keys) == count(user, Query(Queue.LIKELY_WRONG)) > 0


def test_each_key_labels_and_advances_and_the_list_holds_still(reviewer):
    keys = list(reviewer.place.keys)
    predicted = reviewer.project.records(keys[4:5])[0].prediction.predicted
    reviewer.press("2", "U", "J", "Space", "Return")
    assert reviewer.labels(*range(6)) == ["elliptical", "unsure", "junk", "", predicted, ""]
    assert reviewer.project.records(keys[4:5])[0].label.source is Source.ACCEPTED
    assert (reviewer.place.keys, reviewer.place.current) == (keys, 5)
    assert count(reviewer, Query(Queue.UNLABELLED)) == len(keys) - 4
    assert reviewer.page.workspace.tiles.tile_at(0).record.label.text == "elliptical"
    reviewer.press("F5")
    assert (len(reviewer.place.keys), reviewer.place.current) == (len(keys) - 4, 1)


def test_a_selection_is_labelled_undone_and_redone_in_one_step(reviewer):
    reviewer.click_tile(1)
    reviewer.click_tile(3, Qt.KeyboardModifier.ShiftModifier)
    reviewer.click_tile(2, Qt.KeyboardModifier.ControlModifier)
    reviewer.press("1")
    assert (reviewer.labels(0, 1, 2, 3), reviewer.place.current) == (
        ["", "spiral", "", "spiral"],
        4,
    )
    reviewer.choose(Query(Queue.ALL))
    reviewer.press("Ctrl+Z")
    assert (reviewer.place.query.queue, reviewer.place.selected) == (Queue.UNLABELLED, {1, 3})
    assert reviewer.labels(1, 3) == ["", ""]
    reviewer.press("Ctrl+Shift+Z")
    assert reviewer.labels(1, 3) == ["spiral", "spiral"]


def test_typing_a_filter_labels_nothing(reviewer):
    before = reviewer.project.summary()
    reviewer.press("Ctrl+F")
    reviewer.type("r < 15.5")
    reviewer.press("Return")
    assert reviewer.place.keys == reviewer.project.select(Query(Queue.UNLABELLED, where="r < 15.5"))
    assert reviewer.project.summary() == before
    assert reviewer.page.review.grid.hasFocus()


def test_a_bad_filter_is_explained_and_its_text_does_not_become_labels(reviewer):
    reviewer.press("Ctrl+F")
    reviewer.type("nope < 1")
    reviewer.press("Return")
    assert "no column is called 'nope'" in reviewer.window.banner.message.text()
    assert reviewer.page.sidebar.filter.hasFocus()


def test_digits_do_nothing_on_other_tabs(reviewer):
    reviewer.press("Ctrl+2", "1")
    assert reviewer.labels(0) == [""]


def test_a_label_that_cannot_be_saved_is_not_shown_as_saved(reviewer, monkeypatch):
    def full(*arguments):
        raise ProjectError("project.sqlite", "database or disk is full")

    monkeypatch.setattr(reviewer.project, "label", full)
    reviewer.press("1")
    assert "not saved" in reviewer.window.banner.message.text()
    assert (reviewer.place.current, reviewer.page.workspace.tiles.tile_at(0).record.label.text) == (
        0,
        "",
    )


def test_a_class_can_be_named_while_labelling_and_its_markup_stays_text(user, project):
    add_images(project, "a", "b")
    user.open(project)
    user.press("L")
    user.type("<b>R&D</b>")
    user.press("Return")
    user.press("1")
    assert user.labels(0, 1) == ["<b>R&D</b>"] * 2
    assert user.window.commands["class_0"].text() == "<b>R&&D</b>"
    assert user.window.remark.textFormat() == Qt.TextFormat.PlainText


def test_the_inspector_follows_the_cursor(reviewer):
    reviewer.press("Right", "3", "Left")
    inspector = reviewer.page.review.inspector
    (record,) = reviewer.project.records(reviewer.place.keys[1:2])
    assert inspector.title.text() == record.id
    assert {name: p for _, name, p in inspector.bars.lines} == record.prediction.probabilities
    facts = [inspector.facts.item(row, 1).text() for row in range(inspector.facts.rowCount())]
    assert facts[0] == "lenticular, by a person"
    assert len(facts) == 4  # with one change, and two catalogue values


def test_stretch_band_and_zoom_change_the_view(reviewer):
    view = reviewer.page.review.inspector.image_view
    colour, width = view.items[0].image.copy(), view.boxes[0].viewRect().width()
    reviewer.press("S")
    assert view.stretch.currentText() == "zscale"
    assert not np.array_equal(view.items[0].image, colour)
    reviewer.press("B", "+", "Right")
    assert view.band.currentText() == "g"
    assert np.ptp(view.items[0].image, axis=2).max() == 0
    assert view.boxes[0].viewRect().width() < width


def test_a_missing_file_still_shows_its_thumbnail(user, demo):
    project = demo()
    shutil.rmtree(project.folder / "simulated")
    user.open(project)
    view = user.page.review.inspector.image_view
    assert view.note.text().startswith("Thumbnail only")
    assert view.items[0].image.any()


def test_a_light_curve_shows_points_and_fit_and_reuses_its_plot_items(user, demo):
    user.open(demo("supernovae"))
    user.press("Right", "Right")
    view, key = user.page.review.inspector.curve_view, user.place.keys[2]
    assert len(view.bands) == 4
    assert sum(len(band.points.data) for band in view.bands) == len(user.project.curves([key])[key])
    assert all((band.upper.yData > band.mean.yData).all() for band in view.bands)


def test_the_night_theme_has_no_blue_light(reviewer):
    reviewer.window.commands["theme_night"].trigger()
    reviewer.wait()
    image = reviewer.page.review.grab().toImage()
    theme.apply("dark")
    pixels = np.array(image.constBits()).reshape(image.height(), -1, 4)
    assert pixels[..., 0].mean() < 2 < pixels[..., 2].mean()


def test_the_window_fits_a_small_laptop(reviewer):
    size = reviewer.window.minimumSizeHint()
    assert size.width() <= 1280
    assert size.height() <= 680


def test_a_long_list_shows_its_start_first_and_loses_no_object(user, demo, monkeypatch):
    monkeypatch.setattr(workspace, "_LISTED_IN_TWO_STEPS_FROM", 0)
    monkeypatch.setattr(workspace, "_LISTED_FIRST", 5)
    user.open(demo())
    listing, lengths = user.page.workspace.listing, []
    expected = user.project.select(Query(Queue.LEAST_CERTAIN))

    def label_at_once():
        lengths.append(len(listing))
        user.project.label(expected[:1], "spiral")

    listing.replaced.connect(label_at_once)
    user.page.workspace.show(Query(Queue.LEAST_CERTAIN))
    user.wait()
    assert (lengths, user.place.keys) == ([5], expected)
    assert user.page.review.position.text() == f"1 of {len(expected)}"
    listing.replaced.disconnect(label_at_once)
    listing.move(20)
    user.press("F5")
    assert (listing.current_key, user.place.keys) == (expected[20], expected[1:])
