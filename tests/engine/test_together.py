"""Working with others: merges, classes, notes, SAMP and the report."""

import queue
import shutil
from html.parser import HTMLParser
from urllib.request import url2pathname

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table

import astroclf_core as ac
from astroclf_core import Query, Queue
from astroclf_core.workflows import train as training
from tests.samples import add_images, catalogue, write_text


@pytest.mark.parametrize("is_exported", [False, True])
def test_a_merge_shows_agreement_and_queues_conflicts(demo, tmp_path, is_exported):
    ours, theirs = demo(), demo()
    theirs.reviewer = "second"
    for project, names in (
        (ours, ["spiral", "spiral", "irregular"]),
        (theirs, ["SPIRAL", "elliptical", "irregular", "ring"]),
    ):
        for key, name in enumerate(names, start=1):
            project.label([key], name)
    theirs.accept([5])
    other = ac.export(theirs, tmp_path / "second.csv").path if is_exported else theirs.folder
    report = ac.merge_labels(ours, other)
    assert (report.adopted, report.conflicts, report.agreement) == (1, 1, pytest.approx(2 / 3))
    assert report.kappa == pytest.approx(0.5)
    assert [each.label.text for each in ours.records([2, 4])] == ["spiral", "ring"]
    assert (ours.history(4)[-1].who, ours.conflicts(2)) == ("second", {"second": "elliptical"})
    assert ours.select(Query(Queue.CONFLICTS)) == [2]
    settled = ours.label([2], "spiral")
    assert (ac.merge_labels(ours, other).conflicts, ours.select(Query(Queue.CONFLICTS))) == (0, [])
    ours.revert(settled)
    assert ours.select(Query(Queue.CONFLICTS)) == [2]


def test_undoing_a_merge_takes_its_conflicts_away(project, tmp_path):
    project.label(keys := add_images(project, "#1", "2"), "spiral")
    other = write_text(tmp_path / "second.csv", "id,label\n#1,ring\n2,spiral\n")
    undone = project.revert(ac.merge_labels(project, other).edit)
    assert (project.select(Query(Queue.CONFLICTS)), project.conflicts(keys[0])) == ([], {})
    project.revert(undone)
    assert project.select(Query(Queue.CONFLICTS)) == keys[:1]
    assert project.conflicts(keys[0]) == {"second": "ring"}


def test_a_renamed_class_is_renamed_everywhere_and_old_tables_still_mean_it(demo, tmp_path):
    project, other = demo(), demo()
    before, count = catalogue(project), project.summary().classes["spiral"]
    edit = project.rename_class("SPIRAL", "渦巻")
    assert list(project.run().scores["folds"][0]["per_class"]) == project.classes
    ac.predict(project)
    assert [row["p_渦巻"] for row in catalogue(project).values()] == [
        row["p_spiral"] for row in before.values()
    ]
    assert ac.join_table(project, project.folder / "simulated" / "labels.csv").labelled == 0
    assert project.summary().classes["渦巻"] == count
    ac.predict(other, ac.export_model(project, tmp_path / "m.astroclf"))
    assert "渦巻" in other.classes
    with pytest.raises(ac.AstroclfError, match="merge the two"):
        project.rename_class("irregular", "Elliptical")
    project.revert(edit)
    assert catalogue(project) == before


def test_merged_classes_share_labels_and_probabilities_until_undone(demo):
    project = demo()
    before, keys = catalogue(project), project.class_keys
    edit = project.merge_classes("lenticular", "elliptical")
    assert project.class_keys == {"spiral": "1", "elliptical": "2", "irregular": "4"}
    for id_, row in catalogue(project).items():
        old = before[id_]
        assert (row["label"], row["label_source"]) == (
            old["label"].replace("lenticular", "elliptical"),
            old["label_source"],
        )
        assert float(row["p_elliptical"]) == pytest.approx(
            float(old["p_elliptical"]) + float(old["p_lenticular"]), abs=1e-5
        )
    assert all(
        each.doubt.rival != each.label.text
        for each in project.records(project.select(Query(Queue.LIKELY_WRONG)))
    )
    assert ac.held_out_predictions(project).classes == project.classes
    redo = project.revert(edit)
    assert (catalogue(project), project.class_keys) == (before, keys)
    project.revert(redo)
    assert ac.retrain(project).classes == project.classes


def test_a_merge_counts_only_what_was_done_after_the_copy(demo, tmp_path):
    ours = demo()
    ours.flag(range(1, 161), ac.Flag.UNSURE)
    drawn = ac.draw_audit_sample(ours, 20)
    own = min(set(range(1, 161)) - set(drawn))
    with ac.Project.open(shutil.copytree(ours.folder, tmp_path / "copy")) as theirs:
        theirs.label([*drawn, own], "elliptical")
    report = ac.merge_labels(ours, tmp_path / "copy")
    assert (report.adopted, report.pairs) == (20, {("unsure", "elliptical"): 1})
    assert len(ac.audit_predictions(ours).keys) == 20


def test_classes_may_be_merged_while_a_run_trains(demo, monkeypatch):
    project, plan_run = demo(), training.plan_run

    def plan_then_merge(*args, **choices):
        planned = plan_run(*args, **choices)
        project.merge_classes("elliptical", "spiral")
        return planned

    monkeypatch.setattr(training, "plan_run", plan_then_merge)
    assert len(ac.retrain(project).classes) == 4
    assert ac.predict(project).predicted == 160


def test_an_old_name_can_be_given_again(demo, tmp_path):
    project = demo()
    project.merge_classes("spiral", "elliptical")
    project.rename_class("elliptical", "spiral")
    assert len(set(project.run().classes)) == 4
    assert ac.predict(demo(), ac.export_model(project, tmp_path / "m.astroclf")).predicted == 160
    project.label([1], "elliptical")
    assert project.summary().classes["elliptical"] == 1


def test_filters_and_lists_follow_renames_and_merges(demo):
    project = demo()
    project.merge_classes("elliptical", "spiral")
    project.rename_class("spiral", "disc")
    records = project.records(project.select())
    predicted = [each.key for each in records if each.prediction.predicted == "disc"]
    assert project.select(Query(where='predicted == "spiral"')) == predicted
    assert project.count(Query(Queue.CLASS, "spiral")) == project.summary().classes["disc"]


def test_a_redone_merge_takes_the_members_that_came_since(project):
    first, second, third = add_images(project, "a", "b", "c")
    project.label([first], "one")
    project.label([second], "two")
    undone = project.revert(project.merge_classes("one", "two"))
    project.label([third], "one")
    project.revert(undone)
    assert project.summary().classes == {"two": 3}


def test_keys_are_swapped_and_some_are_reserved(project):
    project.add_classes(["a", "b"])
    project.set_class_key("a", "s")
    edit = project.set_class_key("b", "S")
    assert project.class_keys == {"a": "2", "b": "S"}
    project.revert(edit)
    assert project.class_keys == {"a": "S", "b": "2"}
    with pytest.raises(ac.AstroclfError, match="cannot be a class's key"):
        project.set_class_key("a", "j")


def test_a_note_is_exported_as_text(project):
    project.set_note(add_images(project, "a", "b")[0], "=ring?")
    assert [row["note"] for row in catalogue(project).values()] == ["'=ring?", ""]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data)


def test_the_report_is_self_contained_and_keeps_markup_as_text(demo, tmp_path):
    project, markup = demo(), '<script src="x">&amp;'
    project.reviewer = markup
    project.rename_class("spiral", markup)
    project.label(ac.draw_audit_sample(project, 20), markup)
    page = Page(ac.write_report(project, tmp_path / "r.html").read_text(encoding="utf-8"))
    assert page.tags.count("svg") == 4
    assert "script" not in page.tags
    assert not page.attributes & {"src", "href"}
    assert {markup, "flexibility", "Scores on the audit sample"} < set(page.texts)
    assert f"{project.run().scores['accuracy']:.3f}" in "".join(page.texts)


def test_an_empty_project_has_a_report(project, tmp_path):
    assert "0 objects" in ac.write_report(project, tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.fixture
def viewer(tmp_path, monkeypatch):
    """A real hub on loopback, and what a program that listens to it receives."""
    from pyvo import samp

    monkeypatch.setenv("SAMP_HUB", f"std-lockurl:file://{tmp_path / 'hub'}")
    monkeypatch.setattr(samp.conf, "use_internet", False)
    hub = samp.SAMPHubServer(
        web_profile=False, lockfile=str(tmp_path / "hub"), addr="127.0.0.1", pool_size=1
    )
    hub.start()
    client, received = samp.SAMPIntegratedClient(name="viewer", addr="127.0.0.1"), queue.Queue()
    client.connect()
    for kind in ("image.load.fits", "table.load.votable"):
        client.bind_receive_notification(
            kind, lambda key, sender, kind, values, extra: received.put(values["url"])
        )
    yield lambda: url2pathname(received.get(timeout=20).removeprefix("file://"))
    client.disconnect()
    hub.stop()


@pytest.mark.loopback
def test_objects_and_selections_arrive_over_samp(viewer, project, demo):
    (key,) = add_images(project, "a b")
    assert ac.send_object(project, key) == ["viewer"]
    np.testing.assert_array_equal(fits.getdata(viewer())[::-1], project.image(key).pixels[0])
    curves = demo("supernovae")
    ac.send_object(curves, 3)
    assert len(Table.read(viewer())) == len(curves.curves([3])[3])
    ac.send_selection(curves, [7, 2])
    assert list(Table.read(viewer())["id"]) == ["SIMSN0007", "SIMSN0002"]


def test_no_hub_is_explained(project, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMP_HUB", f"std-lockurl:file://{tmp_path / 'none'}")
    with pytest.raises(ac.AstroclfError, match="no SAMP hub"):
        ac.send_object(project, add_images(project, "a")[0])
