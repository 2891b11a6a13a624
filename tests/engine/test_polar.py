import numpy as np
import pytest

from astroclf_core.domain.image import Image
from astroclf_core.imaging.polar import polar_features
from astroclf_core.recipes.quick import FEATURE_COUNT
from tests.samples import blob


def features(pixels):
    return polar_features(Image(np.ascontiguousarray(pixels, "f4"), ("",) * len(pixels)))


@pytest.fixture
def spiral():
    y, x = np.indices((64, 64)) - 31.5
    arms = 1 + 0.8 * np.cos(2 * np.arctan2(y, x) - 6 * np.log(np.hypot(x, y)))
    return (np.exp(-np.hypot(x, 1.4 * y) / 6) * arms + blob(shape=(64, 64)) / 5)[None]


def test_rotation_flux_scale_and_sky_level_change_nothing(spiral):
    for same in (np.rot90(spiral, axes=(1, 2)), spiral * 1e-6, spiral * 500 + 100):
        np.testing.assert_allclose(features(same), features(spiral), atol=0.02)


def test_a_mirror_image_is_told_apart(spiral):
    assert np.abs(features(spiral[:, ::-1]) - features(spiral)).max() > 0.2


@pytest.mark.parametrize("bands", [1, 2, 3, 12])
@pytest.mark.parametrize("shape", [(8, 8), (40, 90), (500, 333)])
def test_any_size_and_number_of_bands_give_the_same_features(bands, shape):
    pixels = np.stack([blob(band, shape) for band in range(bands)])
    pixels[0, :2] = np.nan
    assert np.isfinite(features(pixels)).sum() == FEATURE_COUNT


def test_a_constant_image_has_finite_features():
    assert np.isfinite(features(np.ones((1, 20, 20)))).all()
