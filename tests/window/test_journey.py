import os

import pytest

from tests.window.journey import make_the_journey


@pytest.mark.skipif("ASTROCLF_TEST_DATA" in os.environ, reason="it runs on the real sets instead")
@pytest.mark.parametrize("kind", ["galaxies", "supernovae"])
def test_the_whole_journey_on_simulated_data(user, built_demos, tmp_path, kind):
    data = built_demos(kind) / "simulated"
    scores, rows = make_the_journey(user, tmp_path, data / "objects", data / "labels.csv")
    assert scores["accuracy"] > 0.6
    assert len(rows) == 160
