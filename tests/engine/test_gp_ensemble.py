import numpy as np
import pytest

import astroclf_core as ac
from astroclf_core import AstroclfError, Job, Query, Queue
from astroclf_core.evaluation.calibration import calibrate, calibration_error
from astroclf_core.evaluation.selection import by_threshold, by_value
from astroclf_core.lightcurves.augment import Donor, Survey, copies_of
from astroclf_core.lightcurves.cosmology import distance_modulus
from astroclf_core.lightcurves.gp import fit_points
from astroclf_core.lightcurves.points import Points
from astroclf_core.recipes.registry import RECIPES, checked_settings
from astroclf_core.workflows.project_objects import ProjectObjects
from tests.samples import catalogue, labels_of, snana_text, write_text

RECIPE = RECIPES["gp-ensemble"]
QUICK = {"copies": 3, "boosting_rounds": 10}


def bell(peak, error):
    days = np.arange(-80.0, 100, 2)
    flux = peak * np.exp(-((days / 15) ** 2))
    return Points(days, np.resize([4800.0, 6400, 7800], 90), flux, np.full(90, error))


def copies(parent_redshift, donor_redshift, count=12, donor=None):
    survey = Survey([Donor(donor or bell(1, 0.1), donor_redshift)])
    parent = fit_points(bell(100, 0.5))
    return list(copies_of(parent, parent_redshift, survey, count, np.random.default_rng(0)))


def test_distances_agree_with_astropy():
    from astropy.cosmology import FlatLambdaCDM

    redshifts = np.array([0.01, 0.3, 1.5])
    expected = FlatLambdaCDM(70, 0.3).distmod(redshifts).value
    np.testing.assert_allclose(distance_modulus(redshifts), expected, atol=0.003)


def test_a_farther_copy_is_dimmer_and_slower_and_some_are_young():
    made = copies(0.1, 0.43)
    whole = [copy.points for copy in made if copy.points.mjd[-1] > 60]
    assert (len(made), len(whole)) == (12, 10)
    red = [points.select(points.wavelength == 7800) for points in whole]
    gain = 1.3 * 10 ** (-0.4 * (distance_modulus(0.43) - distance_modulus(0.1)))
    assert np.median([points.flux.max() for points in red]) == pytest.approx(100 * gain, rel=0.15)
    widths = [6 * points.flux.sum() / points.flux.max() for points in red]
    assert np.median(widths) == pytest.approx(1.3 * 15 * np.pi**0.5, rel=0.1)


def test_a_copy_that_the_survey_would_miss_is_dropped():
    assert copies(0.1, 0.5, donor=bell(1000, 100)) == []


def test_without_redshifts_copies_only_change_cadence_and_depth():
    assert [np.isnan(copy.redshift) for copy in copies(np.nan, np.nan, 3)] == [True] * 3


def features_of(project, tmp_path, text):
    ac.import_files(project, write_text(tmp_path / f"{hash(text)}.dat", text))
    newest = ProjectObjects(project, project.select()[-1:])
    return RECIPE.features(newest, RECIPE.settings(), Job()).values[0]


def test_milky_way_dust_is_removed(project, tmp_path):
    dimming = 10 ** (-0.4 * 3.1 * 0.2)  # in the V band, where A = 3.1 E(B−V)
    clear = features_of(project, tmp_path, snana_text("a", bands="V", peak=1000))
    dusty = snana_text("b", bands="V", peak=1000 * dimming, header="MWEBV: 0.2")
    dusty = features_of(project, tmp_path, dusty.replace(" 2.0\n", f" {2 * dimming}\n"))
    np.testing.assert_allclose(dusty, clear, atol=0.01)


def with_column(project, name, values):
    rows = "".join(f"{id_},{value}\n" for id_, value in values.items())
    ac.join_table(project, write_text(project.folder / "z.csv", f"id,{name}\n{rows}"))


def test_a_redshift_that_only_labelled_objects_have_does_not_leak(demo):
    project = demo("supernovae")
    rng = np.random.default_rng(0)
    for key in project.select(Query(where="label != ''")):
        project.label([key], str(rng.choice(["Ia", "II"])))  # so that only a leak could score
    telling = {"Ia": 0.5, "II": 0.2, "": -9}
    with_column(project, "zs", {id_: telling[label] for id_, label in labels_of(project).items()})
    run = ac.train(project, settings={**QUICK, "redshift_column": "zs"}, split="2-fold")
    assert run.plan.settings["redshift"] == "host"
    assert run.scores["per_class"]["Ia"]["auc"] < 0.7


def test_a_redshift_that_everything_has_is_used_only_when_asked_for(demo):
    project = demo("supernovae")
    objects = ProjectObjects(project, project.select()[:5])
    without, host = (
        RECIPE.features(objects, checked_settings(RECIPE, {"redshift": choice}), Job()).values
        for choice in ("none", "host")
    )
    np.testing.assert_array_equal(host[:, :-2], without)
    np.testing.assert_allclose(host[:, -2], objects.numbers("host_photoz"), rtol=1e-6)


def test_asking_for_a_redshift_that_is_not_there_names_the_setting(project, tmp_path):
    for name in "ab":
        ac.import_files(
            project, write_text(tmp_path / f"{name}.dat", snana_text(name, peak=ord(name)))
        )
        project.label(project.keys_of([name]), name)
    with pytest.raises(AstroclfError, match="redshift_column"):
        ac.train(project, settings={"redshift": "host"})


def test_a_masked_outlier_is_left_out_of_the_next_fit(demo):
    project = demo("supernovae")
    spiked = snana_text("spiked", range(0, 60, 2)).replace("END:", "OBS: 56020.01 r 900 2.0")
    ac.import_files(project, write_text(project.folder / "spiked.dat", spiked))
    ac.import_files(project, write_text(project.folder / "few.dat", snana_text("few", [1])))
    ac.predict(project)
    few, key = project.keys_of(["few", "spiked"])
    assert project.select(Query(Queue.POOR_FITS))[:2] == [few, key]
    rows = catalogue(project)
    assert (rows["few"]["fit_status"], rows["few"]["status"]) == (
        "not fitted",
        "fewer than 3 usable points",
    )
    assert rows["spiked"]["fit_status"] == "poor"
    project.mask(key, (56020.01, "r"))
    ac.predict(project)
    assert float(catalogue(project)["spiked"]["reduced_chi2"]) < 1
    assert key not in project.select(Query(Queue.POOR_FITS))


def test_young_objects_score_lower_than_whole_curves(demo):
    scores = ac.evaluate(demo("supernovae"))
    assert list(scores["by_age"]) == ["0", "3", "7", "14", "28"]
    assert scores["by_age"]["0"]["accuracy"] < scores["accuracy"]


def test_calibration_tempers_overconfidence_and_finds_the_populations_shares():
    rng = np.random.default_rng(0)

    def sample(share):
        is_member = rng.random(20_000) < share
        logit = 2 * (2 * rng.normal(2 * is_member - 1.0))  # twice as sure as it should be
        return is_member, np.column_stack([1 / (1 + np.exp(logit)), 1 / (1 + np.exp(-logit))])

    (targets, held_out), (is_member, population) = sample(0.5), sample(0.15)
    calibration = calibrate(held_out, targets.astype(int), len(targets), population)
    assert calibration.sharpness == pytest.approx(0.5, abs=0.03)
    assert calibration_error(is_member, population[:, 1]) > 0.1
    assert calibration_error(is_member, calibration.apply(population)[:, 1]) < 0.015


def test_purity_efficiency_and_figure_of_merit():
    is_member, probability = np.array([1, 1, 1, 0, 0], bool), np.array([0.9, 0.7, 0.2, 0.6, 0.1])
    expected = pytest.approx([2 / 3, 2 / 3, 2 / 3 * 2 / (2 + 3)])
    assert [curve[50] for curve in by_threshold(is_member, probability)[1:]] == expected
    assert [
        curve[0] for curve in by_value(is_member, probability > 0.5, probability)[1:]
    ] == expected


def test_held_out_predictions_agree_with_the_runs_scores(demo):
    project = demo("supernovae")
    ia = ac.evaluate(project)["per_class"]["Ia"]
    held_out = ac.held_out_predictions(project)
    is_called = held_out.probabilities.argmax(axis=1) == held_out.classes.index("Ia")
    assert is_called[held_out.of_class("ia")[0]].mean() == pytest.approx(ia["recall"])
    groups = ac.compare_populations(project)
    assert groups["labelled"].size + len(groups["unlabelled"].redshifts) == 160


def test_labels_picked_as_close_calls_are_not_taken_for_other_class_shares():
    rng = np.random.default_rng(0)
    odds = np.exp(rng.normal(-4, 3, 4000))
    population = np.column_stack([1 / (1 + odds), odds / (1 + odds)])
    close = population[np.argsort(population.max(axis=1))[:400]]
    targets = (rng.random(400) < close[:, 1]).astype(int)
    assert calibrate(close, targets, 400, population).weights == pytest.approx(1)
