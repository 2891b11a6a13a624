"""Objects made of several files."""

import numpy as np
import pytest

import astroclf_core as ac
from tests.samples import blob, labels_of, write_fits, write_png

SHARP = "hmi.sharp_720s.377.20110215_020000_TAI"


def write(folder, *names):
    writers = {"fits": lambda path, n: write_fits(path, blob(n) + 5), "png": write_png}
    return [
        writers[name.rpartition(".")[2].lower()](folder / name, n) for n, name in enumerate(names)
    ]


def bands_of(project):
    return {each.id: project.image(each.key).bands for each in project.records(project.select())}


@pytest.mark.parametrize(
    ("names", "pattern", "expected"),
    [
        ("a.continuum.fits a.Br.fits", None, {"a": ("continuum", "magnetogram")}),
        ("white/a.continuum.png los/a.magnetogram.png", None, {"a": ("continuum", "magnetogram")}),
        ("continuum/a.png magnetogram/a.png", None, {"a": ("continuum", "magnetogram")}),
        ("img-i/a_i.fits img-g/a_g.fits img-r/A_R.FITS", None, {"a": ("g", "r", "i")}),
        ("a_g.fits a_r.fits", "none", {"a_g": ("1",), "a_r": ("1",)}),
        ("F606W-a.fits F814W-a.fits", "{channel}-{id}.fits", {"a": ("F606W", "F814W")}),
        ("one/a.fits two/a.fits", "{channel}/{id}", {"a": ("one", "two")}),
        ("a_r.fits", None, {"a_r": ("1",)}),
        ("a_f.fits a_g.fits a_i.fits", None, {"a_f": ("1",), "a_g": ("1",), "a_i": ("1",)}),
        (
            "des/a_g.fits des/a_r.fits hsc/a_g.fits hsc/a_r.fits",
            None,
            {"des/a": ("g", "r"), "hsc/a": ("g", "r")},
        ),
    ],
)
def test_files_join_by_their_names(project, tmp_path, names, pattern, expected):
    write(tmp_path / "data", *names.split())
    assert ac.import_files(project, tmp_path / "data", channels=pattern).added == len(expected)
    assert bands_of(project) == expected
    again = ac.import_files(project, tmp_path / "data", channels=pattern)
    assert (again.unchanged, again.read) == (len(expected), len(expected))


@pytest.mark.parametrize(("first", "second"), [("a.continuum", "a.magnetogram"), ("a_r", "a_g")])
def test_a_partner_that_comes_later_joins_and_the_label_stays(project, tmp_path, first, second):
    early, late = write(tmp_path, f"{first}.fits", f"{second}.fits")
    ac.import_files(project, early)
    project.label(project.select(), "beta")
    assert ac.import_files(project, late).updated == 1
    assert (labels_of(project), len(bands_of(project)["a"])) == ({"a": "beta"}, 2)


def test_a_missing_partner_is_reported(project, tmp_path):
    paths = write(tmp_path, "a.continuum.fits", "b_g.fits", "b_r.fits", "c_g.fits")
    assert ac.import_files(project, paths).incomplete == {
        paths[0]: ("magnetogram",),
        paths[3]: ("r",),
    }


def test_partners_of_different_sizes_are_refused(project, tmp_path):
    paths = [
        write_fits(tmp_path / "a_g.fits"),
        write_fits(tmp_path / "a_r.fits", blob(shape=(9, 9))),
    ]
    assert (
        "9 × 9 pixels, and its partner has 32 × 32"
        in ac.import_files(project, paths).skipped[0].cause
    )


@pytest.mark.parametrize("layout", ["{0}/beta/{1}.{0}.png", "beta/{0}/{1}.{0}.png"])
def test_folders_give_the_label_and_the_name_gives_region_and_time(project, tmp_path, layout):
    write(
        tmp_path / "data",
        *(layout.format(channel, SHARP) for channel in ("continuum", "magnetogram")),
    )
    ac.import_files(project, tmp_path / "data", labels_from="folders")
    assert labels_of(project) == {SHARP: "beta"}
    assert list(project.values(1).values()) == ["377", "2011-02-15T02:00:00"]


def test_pixels_beyond_the_limb_are_blank_and_an_umbra_is_not(project, tmp_path):
    continuum = np.full((20, 40), 5e4, "f4")
    continuum[:, 30:], continuum[9:11, 9:11] = 30, 900
    ac.import_files(
        project,
        [write_fits(tmp_path / f"a.{name}.fits", continuum) for name in ("continuum", "Br")],
    )
    assert np.isnan(project.image(1).pixels).sum(axis=(1, 2)).tolist() == [200, 200]
