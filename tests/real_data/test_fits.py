import pytest

from astroclf_core.formats.readers import read_file
from astroclf_core.lightcurves.band_gp import Method
from astroclf_core.lightcurves.bands import BandTable
from astroclf_core.lightcurves.points import fitted_points
from tests.collapse import collapses_by_band, collapses_jointly
from tests.samples import real_data


@pytest.mark.parametrize(("name", "step"), [("snpcc", 50), ("ztf", 4)])
def test_no_fit_of_a_sample_collapses(name, step, is_whole):
    bands, method = BandTable.load(), Method((4800, 6250, 7600, 8900))
    for path in sorted((real_data(name) / "curves").iterdir())[:: step if is_whole else 2 * step]:
        curve = read_file(path)[0].curve
        if len(curve) > 5:
            points = fitted_points(curve, bands)
            assert not collapses_by_band(points, method), path.name
            assert not collapses_jointly(points), path.name
