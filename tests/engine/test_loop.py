"""Train, predict, review and export, on the demo's simulated projects."""

import shutil
import zipfile

import george
import numpy as np
import pytest
from astropy.table import Table

import astroclf_core as ac
from astroclf_core import AstroclfError, Flag, Query, Queue
from astroclf_core.domain.runs import RunStatus
from astroclf_core.recipes import estimator_file, steps
from astroclf_core.store.runs import labels_of_run
from tests.samples import add_images, blob, catalogue, labels_of, read_csv, write_fits, write_text


def forbidden(*arguments):
    raise AssertionError("the expensive step ran again")


@pytest.mark.parametrize("kind", ["galaxies", "supernovae"])
def test_the_demos_planted_errors_lead_the_likely_wrong_queue(demo, kind):
    project = demo(kind)
    truth = {r["id"]: r["true_class"] for r in read_csv(project.folder / "simulated" / "truth.csv")}
    planted = {id_ for id_, label in labels_of(project).items() if label not in ("", truth[id_])}
    leading = project.records(project.select(Query(Queue.LIKELY_WRONG))[: 3 * len(planted)])
    assert len(planted & {record.id for record in leading}) > len(planted) / 2
    assert project.summary().unlabelled > 20


@pytest.mark.parametrize("kind", ["galaxies", "supernovae"])
def test_retraining_after_corrections_fits_no_gp_and_decodes_no_image(demo, kind, monkeypatch):
    project = demo(kind)
    monkeypatch.setattr(steps, "read_parts", forbidden)
    monkeypatch.setattr(george.BasicSolver, "compute", forbidden)
    project.label(project.select(Query(Queue.CLASS, project.classes[0]))[:10], project.classes[1])
    assert project.changes_since(project.run()) == 10
    run = ac.retrain(project)
    assert (ac.predict(project).predicted, project.changes_since(run)) == (160, 0)


def test_the_cache_can_be_deleted(demo):
    project = demo()
    shutil.rmtree(project.folder / "cache")
    assert ac.retrain(project).scores == project.run(1).scores


def test_the_catalogue_agrees_with_the_scores_and_changes_no_label(demo):
    project = demo()
    before = labels_of(project)
    ac.predict(project)
    rows = [row for row in catalogue(project).values() if row["label"]]
    accuracy = np.mean([row["label"] == row["predicted"] for row in rows])
    assert accuracy == pytest.approx(ac.evaluate(project)["accuracy"])
    assert {row["held_out"] for row in rows} == {"True"}
    assert labels_of(project) == before


def test_objects_that_no_fold_tested_are_not_called_held_out(demo):
    project = demo()
    run = ac.train(project, split="holdout-25")
    ac.predict(project)
    labelled = [row for row in catalogue(project).values() if row["label"]]
    assert sum(row["held_out"] == "True" for row in labelled) == run.scores["objects"] < 35
    assert all(row["doubt"] for row in labelled)  # the second opinion holds every one out


def test_accepted_predictions_are_trained_on_and_never_scored(demo):
    project = demo()
    project.accept(project.select(Query(Queue.UNLABELLED)))
    run = ac.retrain(project)
    assert sum(run.class_counts.values()) == 160
    assert run.scores["objects"] == project.run(1).scores["objects"]


def test_a_confirmed_label_leaves_the_likely_wrong_queue(demo):
    project = demo()
    first, *rest = project.select(Query(Queue.LIKELY_WRONG))
    edit = project.label([first], project.records([first])[0].label.class_name)
    assert project.select(Query(Queue.LIKELY_WRONG)) == rest
    project.revert(edit)
    assert project.select(Query(Queue.LIKELY_WRONG))[0] == first


def test_least_certain_starts_with_the_closest_call(demo):
    project = demo()
    records = project.records(project.select(Query(Queue.LEAST_CERTAIN)))
    margins = [np.diff(sorted(r.prediction.probabilities.values()))[-1] for r in records]
    assert margins == sorted(margins)
    assert len(records) == project.summary().unlabelled


def test_each_confusion_cell_lists_its_objects(demo):
    project = demo()
    scores = ac.evaluate(project)
    counts = [
        [
            len(project.select(Query(Queue.CONFUSION, row, column, 1)))
            for column in scores["classes"]
        ]
        for row in scores["classes"]
    ]
    assert counts == scores["confusion"]


def test_groups_and_duplicates_stay_in_one_fold(demo):
    project = demo()
    folder = project.folder / "simulated" / "objects"
    ac.import_files(
        project, [shutil.copy(folder / "SIMG0001.fits", folder / f"copy{n}.fits") for n in range(6)]
    )
    twins = project.keys_of(["SIMG0001", *(f"copy{n}" for n in range(6))])
    project.label(twins, "spiral")
    rows = "".join(f"SIMG{n:04},field{n // 10}\n" for n in range(1, 161))
    ac.join_table(project, write_text(project.folder / "t.csv", "id,field\n" + rows))
    snapshot = labels_of_run(project.database, ac.train(project, group="field").id)
    assert len({snapshot[key].fold for key in twins}) == 1
    for field in range(16):
        members = project.select(Query(where=f"field == 'field{field}' and label != ''"))
        assert len({snapshot[key].fold for key in members}) == 1


def test_runs_under_different_filters_fill_one_catalogue(demo):
    project = demo()
    ac.predict(project, ac.train(project, where="r < 16").id, where="r < 16")
    ac.predict(project, ac.train(project).id, where="r >= 16")
    assert {(float(r["r"]) < 16, r["run"]) for r in catalogue(project).values()} == {
        (True, "2"),
        (False, "3"),
    }


def test_a_pinned_run_stays_current(demo):
    project = demo()
    project.pin(1)
    ac.train(project, seed=1)
    assert project.run().id == 1
    project.pin(None)
    assert project.run().id == 2


def test_a_cancelled_run_is_recorded_and_not_current(demo):
    project = demo()
    job = ac.Job(lambda progress: progress.stage == "Training" and job.cancel())
    with pytest.raises(ac.Cancelled):
        ac.train(project, job=job)
    assert [run.status for run in project.runs()] == [RunStatus.DONE, RunStatus.CANCELLED]
    assert (project.run().id, project.summary().runs) == (1, 1)


def test_training_needs_two_classes(project):
    project.label(add_images(project, "a", "b"), "spiral")
    with pytest.raises(AstroclfError, match="only 'spiral'"):
        ac.train(project)


def test_a_missing_file_is_a_status_until_it_comes_back(demo):
    project = demo()
    path = write_fits(project.folder / "late.fits", np.stack([blob()] * 3))
    ac.import_files(project, path)
    hidden = path.rename(path.with_suffix(".away"))
    ac.predict(project)
    assert catalogue(project)["late"]["status"].startswith("file cannot be read")
    hidden.rename(path)
    ac.predict(project)
    assert catalogue(project)["late"]["status"] == "ok"


def test_junk_teaches_the_model_what_is_an_outlier(demo):
    project = demo()
    for n in range(6):
        stripes = np.random.default_rng(n).normal(0, 0.05, (3, 80, 80)) + (np.arange(80) % 16 < 3)
        ac.import_files(project, write_fits(project.folder / f"stripes{n}.fits", stripes))
    ac.predict(project)
    before = float(catalogue(project)["stripes5"]["outlier"])
    project.flag(project.keys_of([f"stripes{n}" for n in range(3)]), Flag.JUNK)
    ac.predict(project, ac.retrain(project).id)
    rows = catalogue(project)
    assert float(rows["stripes5"]["outlier"]) > before > 0.5
    assert np.median([float(row["outlier"]) for row in rows.values()]) < 0.5
    assert (rows["stripes0"]["flag"], rows["stripes0"]["final_class"]) == ("junk", "")


def test_a_model_file_predicts_in_another_project(demo, project):
    source = demo()
    ac.import_files(project, source.folder / "simulated" / "objects")
    for _ in range(2):
        ac.predict(project, source.model_path(1))
    theirs, ours = catalogue(source), catalogue(project)
    assert len(project.runs()) == 1
    for id_, row in theirs.items():
        assert ours[id_]["held_out"] == str(not row["label"])
        assert row["label"] or ours[id_]["predicted"] == row["predicted"]
    with pytest.raises(AstroclfError, match="is for light curves"):
        ac.predict(project, demo("supernovae").model_path(1))


def test_a_damaged_model_file_gives_an_error(demo, tmp_path):
    project = demo()
    (tmp_path / "cut").write_bytes(project.model_path(1).read_bytes()[:5000])
    with pytest.raises(AstroclfError, match="not a usable model"):
        ac.predict(project, tmp_path / "cut")


def test_estimators_that_could_do_harm_are_refused(demo):
    with pytest.raises(TypeError, match="Untrusted"):
        estimator_file.load_estimators(estimator_file.dump_estimators([shutil.rmtree]))
    with zipfile.ZipFile(demo("supernovae").model_path(1)) as archive:
        estimators = estimator_file.load_estimators(archive.read("estimators.skops"))
    boosted = next(each for each in estimators if hasattr(each, "_predictors"))
    boosted._predictors[0][0].nodes["left"][0] = 10**6
    with pytest.raises(ValueError, match="points outside"):
        estimator_file.load_estimators(estimator_file.dump_estimators(estimators))


@pytest.mark.parametrize("suffix", ["csv", "ecsv", "fits", "vot"])
def test_every_export_format_holds_the_same_catalogue(demo, suffix):
    project = demo()
    project.threshold = 0.9
    project.add_classes(["unused"])
    table = Table.read(ac.export(project, project.folder / f"c.{suffix}").path)
    chances = [f"p_{name}" for name in project.classes]
    assert table.colnames == [
        *("id", "ra", "dec", "label", "label_source", "predicted", *chances, "final_class", "run"),
        *("held_out", "doubt", "outlier", "status", "flag", "r", "g_r"),
    ]
    best = np.max([table[name] for name in chances], axis=0)
    label, predicted, final = (
        np.ma.filled(table[name], "").astype(str) for name in ("label", "predicted", "final_class")
    )
    assert list(final) == list(np.where(label != "", label, np.where(best >= 0.9, predicted, "")))
    assert "" in list(final)


def test_a_header_records_the_run_and_whether_labels_changed(demo):
    project = demo()
    project.label(project.select(Query(Queue.UNLABELLED))[:1], "spiral")
    meta = Table.read(ac.export(project, project.folder / "c.ecsv").path).meta
    assert (meta["runs"][0]["recipe"], meta["lblchang"]) == ("quick", True)
    assert (
        '"flexibility": 30'
        in Table.read(ac.export(project, project.folder / "c.fits").path).meta["RUNS"]
    )


def test_formulas_stay_text_and_come_back_whole(project):
    keys = add_images(project, "=1+1")
    project.label(keys, "@SUM(A1)")
    assert catalogue(project)["'=1+1"]["label"] == "'@SUM(A1)"
    report = ac.join_table(project, project.folder / "out.csv")
    assert (report.matched, project.classes) == (1, ["@SUM(A1)"])


def test_fits_says_why_it_cannot_hold_a_script_and_spoils_no_file(project):
    project.label(add_images(project, "a"), "螺旋")
    old = write_text(project.folder / "c.fits", "old")
    with pytest.raises(AstroclfError, match="only ASCII"):
        ac.export(project, old)
    assert old.read_text() == "old"
    for name in ("c.ecsv", "c.vot"):
        assert Table.read(ac.export(project, project.folder / name).path)["label"][0] == "螺旋"


def test_an_export_cannot_overwrite_an_imported_image(demo):
    project = demo()
    with pytest.raises(AstroclfError, match="data files"):
        ac.export(project, project.folder / "simulated" / "objects" / "SIMG0001.fits")


def test_the_demo_keeps_an_earlier_demo_and_refuses_other_folders(demo, project):
    earlier = demo()
    earlier.label(earlier.select()[:1], "mine")
    ac.build_demo(earlier.folder)
    assert "mine" in earlier.classes
    with pytest.raises(AstroclfError, match="not empty"):
        ac.build_demo(project.folder)
