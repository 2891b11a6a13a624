from dataclasses import replace

import numpy as np
import pytest

from astroclf_core.domain.errors import UnusableObject
from astroclf_core.domain.image import Image
from astroclf_core.formats.readers import read_image
from astroclf_core.imaging.cropping import object_window
from astroclf_core.imaging.denoise import denoised
from astroclf_core.imaging.preparation import Preparation
from tests.samples import blob, write_fits

PIXELS = np.stack([blob(n, (64, 64), 6) * (n + 1) for n in range(3)])
GRI = Image(PIXELS, ("g", "r", "i"), unit="nanomaggy", pixel_scale=0.4)
PREPARED = Preparation(32, "centre", 48).suited_to([GRI])


def test_the_flux_scale_and_the_band_order_change_nothing():
    other = Image(1e-5 * PIXELS[[2, 0, 1, 1]] + 3e-4, ("I", "G", "R", "z"), unit="Jy")
    np.testing.assert_allclose(PREPARED(other), PREPARED(GRI), atol=1e-3)


def test_another_pixel_scale_is_resampled_to_the_same_field():
    finer = replace(GRI, pixels=PIXELS.repeat(2, 1).repeat(2, 2), pixel_scale=0.2)
    assert np.abs(PREPARED(finer) - PREPARED(GRI)).mean() < 0.01


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"is_stretched": True}, "trained on linear data"),
        ({"bands": ("g", "r", "z")}, "needs g, r, i"),
        ({"pixels": PIXELS[:1], "bands": ("1",)}, "needs g, r, i"),
        ({"pixel_scale": 5.0}, "pixels are 5″"),
    ],
)
def test_what_cannot_be_converted_is_refused_with_the_reason(change, cause):
    with pytest.raises(UnusableObject, match=cause):
        PREPARED(replace(GRI, **change))


def test_the_crop_follows_the_objects_size():
    small, large = (object_window(blob(0, (200, 200), width)[None]).side for width in (10, 20))
    assert large / small == pytest.approx(2, rel=0.2)


def test_denoising_smooths_the_sky_and_keeps_an_edge():
    step = np.zeros((1, 48, 48), "f4")
    step[:, 16:32, 16:32] = 1
    noisy = step + np.random.default_rng(0).normal(0, 0.05, step.shape).astype("f4")
    assert np.std(denoised(noisy) - step) < 0.6 * np.std(noisy - step)


def test_files_of_either_parity_give_the_same_image(tmp_path):
    pixels = np.random.default_rng(0).random((3, 8, 8), "f4")
    sky = {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CDELT2": 1e-4}
    usual = write_fits(tmp_path / "a.fits", pixels, CDELT1=-1e-4, BANDS="gri", **sky)
    mirrored = write_fits(
        tmp_path / "b.fits", pixels[::-1, :, ::-1], CDELT1=1e-4, BANDS="irg", **sky
    )
    np.testing.assert_array_equal(read_image(usual).pixels, pixels[:, ::-1])
    np.testing.assert_array_equal(read_image(mirrored).pixels, pixels[:, ::-1])
    assert read_image(mirrored).pixel_scale == pytest.approx(0.36)
