import numpy as np
import pytest
from astropy.table import Table

from astroclf_core import AstroclfError, import_files, inspect_file
from astroclf_core.formats.readers import is_catalogue, read_file
from astroclf_core.lightcurves.bands import BandTable
from tests.samples import labels_of, write_text


def entries(tmp_path, text, **columns):
    return read_file(write_text(tmp_path / "sn.csv", text), columns)


# Magnitude 18.9 is 100 µJy, and 0.10857 mag is 10%.
@pytest.mark.parametrize(
    "text",
    [
        "mjd,band,mag,magerr\n60000.5,g,18.9,0.10857",
        "JD;Filter;Mag;Mag Err\n2460001,0;g;18,9;0,10857",
        "date,band,mag,e_mag\n2023-02-25T12:00:00,g,18.9,0.10857",
        "date,band,mag,e_mag\n2023/2/25 14:00+02:00,g,18.9,0.10857",
        "time band flux fluxerr zp zpsys\n60000.5 g 1000 100 26.4 ab",
        "# zp: 26.4\nmjd,band,flux,flux_err\n60000.5,g,1000,100",
        "mjd,band,flux (mJy),flux_err\n60000.5,g,0.1,0.01",
        "###MJD m dm uJy duJy F\n60000.5 1 1 100 10 g",
        "mjd,band,flux,flux_err,mag,magerr\n60000.5,g,7,1,18.9,0.10857",
        "mjd,band,mag,magerr,magsys\n60000.5,g,18.98,0.10857,Vega",
    ],
)
def test_any_spelling_of_one_point_gives_the_same_flux(tmp_path, text):
    (entry,) = entries(tmp_path, text)
    curve = entry.curve
    assert (curve.mjd[0], curve.flux[0], curve.error[0]) == pytest.approx(
        (60000.5, 100, 10), rel=1e-4
    )
    assert curve.mjd[0] == pytest.approx(60000.5, abs=1e-6)


def test_a_unit_in_a_typed_table_sets_the_scale(tmp_path):
    columns = {"mjd": [60000.0], "band": ["g"], "flux": [1e5], "fluxerr": [1e4]}
    Table(columns, units={"flux": "nJy"}).write(tmp_path / "sn.fits")
    assert inspect_file(tmp_path / "sn.fits")["max_flux_ujy"] == pytest.approx(100)


@pytest.mark.parametrize(
    "text",
    [
        "mjd,band,mag,magerr\n1,g,>18.9,99.99",
        "mjd,band,mag,magerr,upper_limit\n1,g,18.9,,True",
        "mjd,fid,magpsf,sigmapsf,diffmaglim\n1,1,,,18.9",
        "mjd,band,uJy,duJy,is_limit\n1,g,100,,1",
    ],
)
def test_a_limit_is_zero_flux_with_a_fifth_of_it_as_error(tmp_path, text):
    curve = entries(tmp_path, text)[0].curve
    assert (curve.flux[0], curve.error[0], curve.is_limit[0]) == (0, pytest.approx(20), True)
    assert inspect_file(tmp_path / "sn.csv")["max_flux_ujy"] is None


def test_sentinels_and_flagged_rows_are_counted_and_not_used(tmp_path):
    text = "mjd,band,mag,magerr,catflags\n1,g,99,1,0\n2,g,18,0.1,32768\n3,g,18,,0\n4,g,18,0.1,0"
    assert entries(tmp_path, text)[0].curve.is_usable.tolist() == [False, False, False, True]


def test_flux_without_a_zero_point_has_no_microjansky(tmp_path):
    entries(tmp_path, "mjd,passband,flux,flux_err\n1,2,50,1")
    assert inspect_file(tmp_path / "sn.csv")["max_flux_ujy"] is None


def test_band_numbers_follow_their_survey(tmp_path):
    ztf, lsst = (
        entries(tmp_path, f"mjd,{column},mag,magerr\n1,3,18,0.1")[0].curve
        for column in ("fid", "passband")
    )
    assert [BandTable.load().of_bands(curve)[0] for curve in (ztf, lsst)] == [7850, 7550]


def test_one_file_may_hold_many_objects_in_any_order(project, tmp_path):
    rows = [f"{id_},{day},g,18,0.1,0.03" for day in (3, 1, 2) for id_ in ("007", "8")]
    text = "\n".join(["object_id,mjd,band,mag,magerr,mwebv", *rows])
    import_files(project, write_text(tmp_path / "all.csv", text))
    assert list(labels_of(project)) == ["007", "8"]
    np.testing.assert_array_equal(project.curves([1])[1].mjd, [1, 2, 3])
    assert list(project.values(1).values()) == [0.03]


def test_an_id_column_that_numbers_the_rows_does_not_split_the_curve(tmp_path):
    (entry,) = entries(tmp_path, "id,mjd,band,mag,magerr\n1,1,g,18,0.1\n2,2,g,18,0.1")
    assert (entry.name, len(entry.curve)) == (None, 2)


def test_an_unfamiliar_column_is_asked_for_and_can_be_named(tmp_path):
    text = "epoch_d,band,mag,magerr\n1,g,18,0.1"
    with pytest.raises(AstroclfError, match="--column time=NAME"):
        entries(tmp_path, text)
    assert is_catalogue(tmp_path / "sn.csv")
    assert entries(tmp_path, text, time="epoch_d")[0].curve.mjd[0] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,band,mag,magerr\n01/02/2024,g,18,0.1", "line 2: date '01/02/2024'"),
        ("mjd,band,mag,magerr\n1,g,bright,0.1", "line 2: mag 'bright'"),
        ("mjd,band,mag\n1,g,18", "no magnitude_error"),
        ("mjd,band,mag,magerr,magsys\n1,W1,18,0.1,vega", "unknown offset"),
    ],
)
def test_nothing_is_guessed(tmp_path, text, cause):
    with pytest.raises(AstroclfError, match=cause):
        entries(tmp_path, text)
