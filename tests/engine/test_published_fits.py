import george
import numpy as np
import pytest
import pywt
from scipy.optimize import approx_fprime

import astroclf_core as ac
from astroclf_core.domain.fits import KERNEL_NAMES
from astroclf_core.lightcurves import band_gp
from astroclf_core.lightcurves.band_gp import Method, fit_bands
from astroclf_core.lightcurves.cuts import Cuts
from astroclf_core.lightcurves.drawings import drawings
from astroclf_core.lightcurves.kernels import unit_kernel
from astroclf_core.lightcurves.points import Points
from astroclf_core.lightcurves.wavelets import wavelet_coefficients
from tests.collapse import collapses_by_band
from tests.samples import catalogue


def points_of(seed=0, count=25, peak=10.0):
    rng = np.random.default_rng(seed)
    days = np.sort(rng.uniform(0, 120, count))
    flux = peak * np.exp(-(days - 40) / 20 - np.logaddexp(0, -(days - 40) / 3))
    return Points(days, np.full(count, 6400.0), rng.normal(flux, 0.2), np.full(count, 0.2))


def test_the_cost_is_georges_likelihood():
    points, logs = points_of(), np.log([3.0, 15.0])
    plain = george.GP(3.0**2 * george.kernels.ExpSquaredKernel(15.0**2))
    plain.compute(points.mjd, points.error)
    cost, _ = band_gp._cost(logs, points, unit_kernel("squared-exponential", 1))
    assert cost + 25 / 2 * np.log(2 * np.pi) == pytest.approx(-plain.log_likelihood(points.flux))


@pytest.mark.parametrize("name", KERNEL_NAMES)
def test_each_kernel_has_the_right_gradient_and_finds_the_peak(name):
    points, logs, kernel = points_of(), np.log([3.0, 15.0]), unit_kernel(name, 1)
    numeric = approx_fprime(logs, lambda at: band_gp._cost(at, points, kernel)[0], 1e-6)
    np.testing.assert_allclose(band_gp._cost(logs, points, kernel)[1], numeric, rtol=1e-3)
    fits = fit_bands(points, Method((4800, 6250), name))
    assert (fits.mean.shape, fits.mean[0].any()) == ((2, 100), False)
    assert fits.mean[1].max() == pytest.approx(6.5, abs=1)
    assert 0.2 < fits.reduced_chi2 < 3


def test_the_bounds_prevent_the_collapses_that_occur_without_them():
    curves = [points_of(seed, count=6, peak=4) for seed in range(40)]
    free, bounded = (Method((6400,), is_bounded=each) for each in (False, True))
    assert any(collapses_by_band(points, free) for points in curves)
    assert not any(collapses_by_band(points, bounded) for points in curves)


def test_the_non_negative_fit_lifts_only_what_was_near_zero():
    plain, lifted = (
        fit_bands(points_of(), Method((6400,), is_non_negative=n)).mean for n in (0, 1)
    )
    assert plain.min() < 0 <= lifted.min()
    assert lifted.max() == pytest.approx(plain.max())


@pytest.mark.parametrize(
    ("cuts", "kept"),
    [
        (Cuts(), [0, 1, 2, 3]),
        (Cuts(negative=True), [1, 2, 3]),
        (Cuts(deviation=True), [0, 1, 2]),
        (Cuts(peak_share=0.7), [0, 1]),
    ],
)
def test_cuts(cuts, kept):
    points = Points(
        np.arange(4.0), np.ones(4), np.array([-1.0, 10, 3, 4]), np.array([1.0, 1, 8, 30])
    )
    assert cuts.apply(points).mjd.tolist() == kept


def test_four_bands_give_1600_wavelet_values():
    fits = np.random.default_rng(0).normal(size=(3, 4, 100))
    values = wavelet_coefficients(fits, "sym2", 2)
    assert values.shape == (3, 1600)
    np.testing.assert_allclose(values[1, 400:800], np.ravel(pywt.swt(fits[1, 1], "sym2", 2)))


def test_a_drawing_is_an_unbroken_line_with_its_peak_at_the_top():
    (picture,) = drawings(np.exp(-(((np.arange(100) - 25) / 4) ** 2))[None, None].astype("f4"))[0]
    assert picture.shape == (30, 46)
    assert picture.any(axis=0).all() and picture.any(axis=1).all()
    assert picture[0].argmax() in (10, 11, 12)


def test_one_class_can_be_trained_against_the_rest(demo):
    project = demo("supernovae")
    settings = {"target_class": "ia", "classifier": "boosted", "trees": 20}
    run = ac.train(project, "wavelet-forest", settings, split="reversed-3")
    ac.predict(project)
    rows = [row for row in catalogue(project).values() if not row["label"]]
    ratio = run.class_counts["II"] / run.class_counts["Ibc"]
    assert [float(r["p_II"]) / float(r["p_Ibc"]) for r in rows] == pytest.approx(
        [ratio] * len(rows), rel=1e-4
    )
    assert sum(fold["objects"] for fold in run.scores["folds"]) == 2 * run.scores["objects"]


def test_a_device_that_is_not_there_is_refused(demo):
    with pytest.raises(ac.AstroclfError, match="cuda:99"):
        ac.train(demo("supernovae"), "curve-cnn", device="cuda:99")
