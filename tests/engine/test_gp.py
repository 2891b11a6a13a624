import george
import numpy as np
import pytest

from astroclf_core import AstroclfError
from astroclf_core.domain.lightcurve import LightCurve
from astroclf_core.lightcurves import gp
from astroclf_core.lightcurves.bands import BandTable
from astroclf_core.lightcurves.features import curve_features, peak_time
from astroclf_core.lightcurves.points import MAX_POINTS, fitted_points

BANDS = BandTable.load()


def explosion(mjd):
    return 50 * np.exp(-(mjd - 56030) / 25 - np.logaddexp(0, -(mjd - 56030) / 3))


def curve_at(mjd, bands="griz", scale=1.0):
    rng = np.random.default_rng(0)
    flux = scale * rng.normal(explosion(mjd), 1)
    return LightCurve.from_columns(mjd, np.resize(list(bands), len(mjd)), flux, scale)


def fit_of(curve):
    return gp.fit_points(fitted_points(curve, BANDS))


def test_the_fast_path_agrees_with_a_plain_george_gp():
    fit = fit_of(curve_at(np.linspace(56000, 56120, 80)))
    metric = [fit.time_scale**2, gp.WAVELENGTH_SCALE**2]
    plain = george.GP(fit.amplitude**2 * george.kernels.Matern32Kernel(metric, ndim=2))
    plain.compute(np.column_stack(fit.points[:2]), np.hypot(1, 0.01 * fit.points.flux))
    mjd, wavelength = np.linspace(55990, 56130, 30), np.full(30, 7000.0)
    mean, variance = plain.predict(
        fit.points.flux, np.column_stack([mjd, wavelength]), return_var=True
    )
    np.testing.assert_allclose(fit.mean(mjd, wavelength), mean, atol=0.01)
    np.testing.assert_allclose(fit.uncertainty(mjd, wavelength), np.sqrt(variance), rtol=0.01)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_the_peak_is_found_at_any_flux_scale_and_among_many_seasons(scale):
    mjd = np.concatenate([np.arange(start, start + 130, 2.0) for start in (55250, 56000, 56730)])
    fit = fit_of(curve_at(mjd, scale=scale))
    assert peak_time(fit) == pytest.approx(56036, abs=4)
    assert fit.mean(np.array([56036.0]), np.array([6250.0])) / scale == pytest.approx(34.6, abs=3)


def test_a_very_long_curve_is_averaged_down():
    fit = fit_of(curve_at(np.linspace(55000, 57000, 20_000)))
    assert len(fit.points.mjd) <= MAX_POINTS
    assert peak_time(fit) == pytest.approx(56036, abs=10)


def test_repeated_rows_count_once():
    once = curve_at(np.linspace(56000, 56120, 40))
    twice = LightCurve(once.points.repeat(2), once.bands)
    np.testing.assert_array_equal(curve_features(fit_of(twice)), curve_features(fit_of(once)))


@pytest.mark.parametrize("mjd", [[56030, 56030, 56030.0], [55000, 55001, 55002.0]])
def test_three_points_give_finite_features(mjd):
    assert np.isfinite(curve_features(fit_of(curve_at(np.array(mjd), "g")))).all()


def test_unknown_bands_are_named_and_a_project_can_add_them(project):
    curve = curve_at(np.linspace(56000, 56120, 40), "ab")
    with pytest.raises(AstroclfError, match=r"unknown bands \(a, b\)"):
        fitted_points(curve, project.band_table())
    (project.folder / "bands.toml").write_text("[any]\na = 3600\nb = 4400\n")
    assert set(fitted_points(curve, project.band_table()).wavelength) == {3600, 4400}


@pytest.mark.parametrize(
    ("survey", "band", "wavelength"),
    [
        ("DES", "z", 9150),
        ("", "z", 8900),
        ("", "sdssr", 6150),
        ("", "cyan-ATLAS", 5350),
        ("", "ZTF_g", 4750),
    ],
)
def test_bands_resolve_by_survey(survey, band, wavelength):
    assert BANDS.wavelength(survey, band) == wavelength
