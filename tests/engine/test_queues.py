"""What to look at next."""

import numpy as np
import pytest
from astropy.io import fits

import astroclf_core as ac
from astroclf_core import Query, Queue
from astroclf_core.review.doubt import reasons
from astroclf_core.store import database
from astroclf_core.store.runs import labels_of_run
from astroclf_core.workflows.explore import inside
from tests.samples import read_csv, write_fits, write_text


def truth_of(project):
    rows = read_csv(project.folder / "simulated" / "truth.csv")
    return dict(
        zip(
            project.keys_of(row["id"] for row in rows),
            (row["true_class"] for row in rows),
            strict=True,
        )
    )


@pytest.mark.parametrize("kind", ["galaxies", "supernovae"])
def test_a_doubted_label_says_why_and_leaves_once_confirmed(demo, kind):
    project = demo(kind)
    keys = project.select(Query(Queue.LIKELY_WRONG))
    records = project.records(keys)
    assert [each.doubt.value for each in records] == sorted(
        (each.doubt.value for each in records), reverse=True
    )
    neighbours = project.records(records[0].doubt.neighbours)
    assert [bool(each.label.class_name) and each.key != keys[0] for each in neighbours] == [
        True
    ] * 5
    assert f"nearest labelled are {records[0].doubt.rival}" in reasons(records[0], neighbours)
    project.label(keys[:1], records[0].label.class_name)
    ac.predict(project, ac.retrain(project).id)
    assert keys[0] not in project.select(Query(Queue.LIKELY_WRONG))


@pytest.mark.parametrize("kind", ["galaxies", "supernovae"])
def test_with_no_labels_the_useful_queue_spreads_over_every_class(demo, project, kind):
    data = demo(kind).folder / "simulated"
    ac.import_files(project, data / "objects")
    truth = {row["id"]: row["true_class"] for row in read_csv(data / "truth.csv")}
    first = project.records(ac.review_queue(project, Query(Queue.MOST_USEFUL)))
    assert len(first) == 30
    assert {truth[each.id] for each in first} == set(truth.values())


def test_with_a_model_the_useful_queue_holds_close_calls(demo):
    project = demo()
    project.label(project.select()[60:], None)
    ac.predict(project, ac.retrain(project).id)
    batch, unlabelled = (
        ac.review_queue(project, Query(each)) for each in (Queue.MOST_USEFUL, Queue.UNLABELLED)
    )
    sureness = [
        np.mean([r.prediction.confidence for r in project.records(each)])
        for each in (batch, unlabelled)
    ]
    assert set(batch) < set(unlabelled)
    assert sureness[0] < sureness[1] - 0.05


def test_more_like_this_finds_its_class(demo):
    project = demo()
    truth = truth_of(project)
    examples = tuple(key for key, name in truth.items() if name == "irregular")[:2]
    found = ac.review_queue(project, Query(Queue.SIMILAR, keys=examples))
    assert tuple(found[:2]) == examples
    by_chance = 8 * list(truth.values()).count("irregular") / len(truth)
    assert [truth[key] for key in found[2:10]].count("irregular") >= 3 * by_chance


def test_a_rotated_noisy_copy_is_a_near_duplicate_and_shares_a_fold(demo, tmp_path):
    project, rng = demo(), np.random.default_rng(0)
    originals = project.records(project.select(Query(Queue.CLASS, "spiral"))[:6])
    assert ac.review_queue(project, Query(Queue.DUPLICATES)) == []
    for each in originals:
        pixels, header = fits.getdata(
            project.image_files([each.key])[each.key][0][0].path, header=True
        )
        copy = 3 * np.rot90(pixels, 2, (1, 2)) + rng.normal(0, 0.002, pixels.shape)
        write_fits(
            tmp_path / "spiral" / f"copy-{each.id}.fits", copy.astype("f4"), BANDS=header["BANDS"]
        )
    ac.import_files(project, tmp_path / "spiral", labels_from="folders")
    pairs = [(each.key, *project.keys_of([f"copy-{each.id}"])) for each in originals]
    assert ac.review_queue(project, Query(Queue.DUPLICATES)) == [
        key for pair in pairs for key in pair
    ]
    snapshot = labels_of_run(project.database, ac.train(project).id)
    assert all(snapshot[first].fold == snapshot[second].fold for first, second in pairs)


def test_something_unlike_any_galaxy_leads_the_outliers(demo, tmp_path):
    project, stripes = demo(), np.sin(np.arange(80) / 2) * np.ones((3, 80, 1))
    ac.import_files(project, write_fits(tmp_path / "stripes.fits", stripes.astype("f4")))
    ac.predict(project)
    assert project.select(Query(Queue.OUTLIERS))[:1] == project.keys_of(["stripes"])


def test_changed_lists_where_two_runs_differ(demo):
    project = demo()
    before = [each.prediction.predicted for each in project.records(project.select())]
    ac.predict(project, ac.train(project, settings={"flexibility": 0.1}).id)
    after = project.records(project.select())
    expected = [
        each.key
        for each, old in zip(after, before, strict=True)
        if each.prediction.predicted != old
    ]
    assert project.select(Query(Queue.CHANGED)) == expected != []


def test_a_filter_takes_class_probability_and_columns(demo):
    project = demo()
    expected = [
        each.key
        for each in project.records(project.select())
        if each.prediction.probabilities["spiral"] > 0.4
        and each.label.text != "spiral"
        and project.column("r", [each.key])[each.key] < 16.5
    ]
    assert (
        project.select(Query(where="p_Spiral > 0.4 and label != 'spiral' and r < 16.5"))
        == expected
        != []
    )


def test_search_by_id_or_position(demo):
    project = demo()
    (record,) = project.records(project.keys_of(["SIMG0042"]))
    ra, dec = record.position
    assert ac.search(project, "simg0042") == [record.key]
    assert len(ac.search(project, "G004")) == 10
    sexagesimal = f"{int(ra / 15)}:{ra % 15 * 4:.3f} +{int(dec)}:{dec % 1 * 60:.2f}"
    assert [ac.search(project, text)[0] for text in (f"{ra + 1e-3}, {dec}", sexagesimal)] == [
        record.key
    ] * 2
    assert ac.search(project, "%") == []


def test_explore_takes_differences_and_leaves_out_missing_values(demo, tmp_path):
    project = demo()
    ac.join_table(
        project,
        write_text(
            tmp_path / "t.csv", "id,u,g\nSIMG0001,18.5,17\nSIMG0002,99,17\nSIMG0003,19,18.75"
        ),
    )
    points = ac.explore(project, "u - g", "map x")
    assert (points.keys.tolist(), points.values[0].tolist()) == ([1, 3], [1.5, 0.25])
    names, places, _ = ac.explore(project).colourings["label"]
    assert [names[n] if n >= 0 else "" for n in places] == [
        each.label.text for each in project.records(project.select())
    ]


def test_a_lasso_may_be_concave():
    horseshoe = np.array([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], float)
    x, y = np.array([(0.5, 2), (1.5, 2), (2.5, 2), (1.5, 0.5), (4, 1)]).T
    assert inside(horseshoe, x, y).tolist() == [0, 2, 3]


@pytest.mark.parametrize(
    "query",
    [
        Query(Queue.LEAST_CERTAIN),
        Query(Queue.LEAST_CERTAIN, where="margin > 0.5"),
        Query(Queue.LIKELY_WRONG),
        Query(Queue.UNLABELLED, where="confidence > 0.5"),
        Query(Queue.CONFUSION, "spiral", "spiral", 1),
        Query(where="p_spiral < 0.5"),
    ],
)
def test_a_queue_is_the_same_in_small_pages_and_starts_the_same_when_cut(demo, query, monkeypatch):
    project = demo()
    whole = project.select(query)
    monkeypatch.setattr(database, "PAGE_ROWS", 3)
    assert len(whole) == project.count(query) > 3
    assert (project.select(query), project.select(query, 3)) == (whole, whole[:3])
