"""Cut-outs, limits, unclear columns, and catalogues that span several pages."""

import gzip

import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import BarycentricMeanEcliptic, SkyCoord
from astropy.io import fits
from astropy.table import Table

import astroclf_core as ac
from astroclf_core.formats import limits
from astroclf_core.formats.catalogue_writers import Field, write_catalogue
from astroclf_core.lightcurves.gp import fit_points
from astroclf_core.lightcurves.points import fitted_points
from tests.samples import labels_of, write_fits, write_text


@pytest.mark.parametrize(
    ("axes", "frame"),
    [("RA-- DEC-", "icrs"), ("GLON GLAT", "galactic"), ("ELON ELAT", BarycentricMeanEcliptic())],
)
def test_cutouts_are_centred_on_the_catalogue_in_any_frame(project, tmp_path, axes, frame):
    pixels = np.zeros((201, 301), "f4")
    cards = {"CDELT1": -1e-3, "CDELT2": 1e-3, "CRPIX1": 151, "CRPIX2": 101}
    pixels[100, 150], pixels[198, 150] = 1, 2
    cards |= {f"CTYPE{n}": f"{name}-TAN" for n, name in enumerate(axes.split(), start=1)} | {
        "CRVAL1": 40,
        "CRVAL2": 30,
    }
    image = write_fits(tmp_path / "large.fits", pixels, **cards)
    sky = SkyCoord([40, 40, 41], [30, 30.098, 30], unit="deg", frame=frame).icrs
    rows = (
        f"{name},{each.ra.degree},{each.dec.degree},x"
        for name, each in zip(("007", "a/b", "off"), sky, strict=True)
    )
    report = ac.import_cutouts(
        project,
        image,
        write_text(tmp_path / "t.csv", "\n".join(["id,ra,dec,label", *rows])),
        "75.6arcsec",
        with_labels=True,
    )
    assert labels_of(project) == {"007": "x", "a_b": "x"}
    assert "off is not on large.fits" in report.skipped[0].cause
    for key, value in ((1, 1), (2, 2)):
        assert project.image(key).pixels[0, 10, 10] == value
        assert project.image(key).position == pytest.approx(
            (sky[key - 1].ra.degree, sky[key - 1].dec.degree), abs=1e-5
        )
    assert np.isnan(project.image(2).pixels[0, :8]).all()


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        (
            {"XTENSION": "IMAGE", "BITPIX": 8, "NAXIS": 2, "NAXIS1": 10**5, "NAXIS2": 10**5},
            "pixels is more than",
        ),
        (
            {"XTENSION": "BINTABLE", "BITPIX": 8, "NAXIS": 2, "NAXIS1": 8, "NAXIS2": 10**9},
            "rows is more than",
        ),
    ],
)
def test_a_huge_fits_file_is_refused_by_its_header(tmp_path, cards, cause):
    header = fits.Header(cards | {"PCOUNT": 0, "GCOUNT": 1, "TFIELDS": 1, "TFORM1": "D"})
    (tmp_path / "a.fits.gz").write_bytes(
        gzip.compress(
            (fits.PrimaryHDU().header.tostring() + header.tostring()).encode() + bytes(2880)
        )
    )
    with pytest.raises(ac.AstroclfError, match=cause):
        ac.inspect_file(tmp_path / "a.fits.gz")


@pytest.mark.parametrize("suffix", ["csv", "ecsv", "vot"])
def test_a_small_file_that_unpacks_to_too_many_rows_is_refused(tmp_path, suffix):
    (path := tmp_path / f"a.{suffix}.gz").write_bytes(
        gzip.compress(b"1\n" * (limits.MAX_ROWS + 1), 1)
    )
    with pytest.raises(ac.AstroclfError, match="rows is more than the limit"):
        ac.inspect_file(path)


def test_a_curve_of_20000_points_is_kept_whole_and_fitted_in_bins(project, tmp_path):
    days = np.linspace(0, 3000, 20_000)
    rows = (
        f"{58000 + t},{'gr'[n % 2]},{100 * np.exp(-(((t - 900) / 20) ** 2))},1"
        for n, t in enumerate(days)
    )
    ac.import_files(
        project, write_text(tmp_path / "a.csv", "\n".join(["mjd,band,flux_ujy,flux_err", *rows]))
    )
    curve = project.curves([1])[1]
    points = fitted_points(curve, project.band_table())
    assert len(curve) == 20_000 > 600 >= len(points.mjd)
    assert fit_points(points).mean(58900, points.wavelength[0]) == pytest.approx(100, rel=0.03)


def test_columns_that_are_equally_likely_are_never_guessed(tmp_path):
    path = write_text(tmp_path / "a.csv", "mjd,mag,Magnitude,magerr\n58000,19,21.4,0.1")
    with pytest.raises(ac.AstroclfError, match="--column magnitude=NAME"):
        ac.inspect_file(path)
    assert ac.inspect_file(path, {"magnitude": "Magnitude"})["max_flux_ujy"] == pytest.approx(10)


@pytest.mark.parametrize("labels_from", [None, "header"])
def test_a_metadata_table_beside_photometry_is_joined(project, tmp_path, labels_from):
    write_text(
        tmp_path / "data" / "set.csv",
        "object_id,mjd,passband,flux,flux_err\n615,59000,1,5,1\n615,59001,2,6,1",
    )
    write_text(
        tmp_path / "data" / "set_metadata.csv", "object_id,hostgal_photoz,target\n615,0.3,90"
    )
    assert ac.import_files(project, tmp_path / "data", labels_from=labels_from).skipped == []
    assert (project.column("hostgal_photoz", [1]), labels_of(project)) == (
        {1: 0.3},
        {"615": "90" if labels_from else ""},
    )


@pytest.mark.parametrize("suffix", ["csv", "ecsv", "vot", "fits"])
@pytest.mark.parametrize("page_count", [0, 2])
def test_pages_are_spliced_into_one_table(tmp_path, suffix, page_count):
    fields = [
        Field("id", str),
        Field("ra", float, "deg"),
        Field("run", int),
        Field("held_out", bool),
        Field("label", str),
    ]
    last = "spiral" if suffix == "fits" else "渦 巻"
    pages = [
        [["007", "#1"], [1.5, None], [1, 2], [True, False], [None, None]],
        [["587722953303916935"], [2.5], [None], [True], [last]],
    ]
    write_catalogue(path := tmp_path / f"a.{suffix}", fields, pages[:page_count], {"thresh": 0.5})
    if suffix == "csv":
        table = Table.from_pandas(pd.read_csv(path, dtype={"id": str}))
    else:
        table = Table.read(path, **{"character_as_bytes": False} if suffix == "fits" else {})
        assert table["ra"].unit == "deg"
    rows = [
        tuple(None if cell is np.ma.masked or cell == "" else cell for cell in row) for row in table
    ]
    assert rows == [row for page in pages[:page_count] for row in zip(*page, strict=True)]


def test_cutouts_of_another_catalogue_with_the_same_ids_leave_the_first_alone(project, tmp_path):
    image = write_fits(
        tmp_path / "large.fits", np.random.default_rng(0).random((99, 99), "f4"), (40, 0)
    )
    for dec, label in ((0, "first"), (0.003, "second"), (0, "first")):
        table = write_text(tmp_path / "t.csv", f"id,ra,dec,label\n1,40,{dec},{label}")
        ac.import_cutouts(project, image, table, 9, with_labels=True)
    found = [
        (each.label.text, round(each.position.dec, 4)) for each in project.records(project.select())
    ]
    assert found == [("first", 0), ("second", 0.003)]


def test_a_fits_file_is_unpacked_no_further_than_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("astroclf_core.formats.fits_images.MAX_UNPACKED_FITS_BYTES", 2**20)
    fits.writeto(tmp_path / "a.fits.gz", np.zeros((600, 600), "f4"))
    with pytest.raises(ac.AstroclfError, match="limit of 1 MB"):
        ac.inspect_file(tmp_path / "a.fits.gz")


def test_an_overlong_curve_is_refused_before_its_table_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_POINTS_PER_CURVE", 15_000)
    rows = "a,59000,g,1,0.1\nb,59000,g,1,0.1\n" * 50_000
    (tmp_path / "a.csv").write_text(f"id,mjd,band,flux,fluxerr\n{rows}")
    with pytest.raises(ac.AstroclfError, match="curve of 20,000 points"):
        ac.inspect_file(tmp_path / "a.csv")
