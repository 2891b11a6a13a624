import json

import pytest

from astroclf_core import import_files, inspect_file, join_table
from tests.samples import real_data


@pytest.mark.parametrize("group", ["images/", "curves/"])
def test_archive_files_give_their_known_values(group):
    folder = real_data("formats")
    expectations = json.loads((folder / "expected.json").read_text())
    names = [name for name in expectations if name.startswith(group)]
    assert names
    for name in names:
        facts = inspect_file(folder / name)
        for key, expected in expectations[name].items():
            tolerance = {"abs": 1e-3} if key in ("ra", "dec", "mjd_min") else {"rel": 1e-5}
            if key == "max_flux_ujy":
                tolerance = {"rel": 1e-2}
            if isinstance(expected, float):
                expected = pytest.approx(expected, **tolerance)
            assert key == "note" or facts[key] == expected, (name, key)


def test_radio_galaxies_are_labelled_by_position(project):
    folder = real_data("mirabest")
    import_files(project, folder / "images")
    report = join_table(project, folder / "labels.csv")
    assert (report.id_column, report.labelled) == (None, 420)


def test_an_snana_pair_imports_each_object_once(project):
    report = import_files(project, real_data("formats") / "curves" / "snana_fits")
    assert report.added == 187
    assert all("through its HEAD" in error.cause for error in report.skipped)
