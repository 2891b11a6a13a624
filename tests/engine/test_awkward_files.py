"""Files that are ordinary to their owners, and easy to misread."""

import struct
import zlib

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table

import astroclf_core as ac
from astroclf_core.formats.readers import read_file, read_image
from tests.samples import add_images, blob, labels_of, write_fits, write_text

HEADER = "mjd,band,mag,magerr"


def test_curves_that_share_only_a_file_name_stay_apart(project, tmp_path):
    for name, mjd in (("SN2019a", 58500), ("SN2023b", 60100)):
        write_text(tmp_path / "data" / name / "phot.csv", f"{HEADER}\n{mjd},g,19,0.1")
    ac.import_files(project, tmp_path / "data")
    assert list(labels_of(project)) == ["SN2019a/phot", "SN2023b/phot"]


def test_a_point_removed_from_within_a_file_goes_and_older_ones_stay(project, tmp_path):
    for days in ((1, 2, 3, 4), (2, 4, 5)):
        ac.import_files(
            project,
            write_text(
                tmp_path / "a.csv", "\n".join([HEADER, *(f"{day},g,19,0.1" for day in days)])
            ),
        )
    assert project.curves([1])[1].mjd.tolist() == [1, 2, 4, 5]


@pytest.mark.parametrize(
    "names", ["id,object_id", "row,ZTFID", "image,diaObjectId", "image,my_target_id"]
)
def test_the_column_that_repeats_names_the_objects(tmp_path, names):
    rows = (f"{n},{'a b' if n % 2 else 'c'},{58000 + n},g,19,0.1" for n in range(4))
    path = write_text(
        tmp_path / "a.csv",
        "\n".join([f"{names},{HEADER}", *rows, "9,a\xa0b,58009,g,19,0.1", ",Total,,,,"]),
    )
    assert {entry.name: len(entry.curve) for entry in read_file(path)} == {"a b": 3, "c": 2}


def test_a_sexagesimal_position_above_the_header(tmp_path):
    path = write_text(
        tmp_path / "a.csv", f"# RA: 12 30 00\n# DEC: -05 30 00\n{HEADER}\n58000,g,19,0.1"
    )
    assert read_file(path)[0].position == (187.5, -5.5)


@pytest.mark.parametrize(
    ("rows", "cause"), [("", "no rows"), ("20240301,g,19,0.1", "write a date as")]
)
def test_a_table_without_usable_times_says_so(tmp_path, rows, cause):
    with pytest.raises(ac.AstroclfError, match=cause):
        read_file(write_text(tmp_path / "a.csv", f"{HEADER}\n{rows}"))


def test_rows_that_end_in_a_separator_keep_their_header(project, tmp_path):
    add_images(project, "a", "@b", "c")
    ac.join_table(project, write_text(tmp_path / "t.csv", "id,label\na,A,\n@b,B,\nc,B,"))
    assert labels_of(project) == {"a": "A", "@b": "B", "c": "B"}


def test_importing_again_for_labels_keeps_the_objects_as_they_are(project, tmp_path):
    folder = tmp_path / "spiral"
    for number, name in enumerate(("g-a", "r-a", "b")):
        write_fits(folder / f"{name}.fits", blob(number))
    ac.import_files(project, folder, channels="{channel}-{id}")
    (folder / "b.fits").rename(folder / "renamed.fits")
    ac.relink(project, folder)
    ac.import_files(project, folder, labels_from="folders")
    assert labels_of(project) == {"a": "spiral", "b": "spiral"}


def test_class_folders_are_not_taken_for_band_folders(project, tmp_path):
    for number, name in enumerate(f"{kind}/1_{band}" for kind in ("FRI", "FRII") for band in "BVI"):
        write_fits(tmp_path / "data" / f"{name}.fits", blob(number))
    ac.import_files(project, tmp_path / "data", labels_from="folders")
    assert (labels_of(project), project.image(1).bands) == (
        {"FRI/1": "FRI", "FRII/1": "FRII"},
        ("b", "v", "i"),
    )


@pytest.mark.parametrize(
    ("colour_type", "expected"), [(2, [3, 40_000, 258]), (6, [3, 40_000, 258]), (4, [258])]
)
def test_16_bit_colour_and_alpha_keep_every_bit(tmp_path, colour_type, expected):
    def chunk(name, body):
        return (
            struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        )

    samples = np.array([258, 40_000, 3, 9][: {2: 3, 6: 4, 4: 2}[colour_type]], ">u2")
    parts = (
        (b"IHDR", struct.pack(">IIBBBBB", 1, 1, 16, colour_type, 0, 0, 0)),
        (b"IDAT", zlib.compress(b"\0" + samples.tobytes())),
        (b"IEND", b""),
    )
    (tmp_path / "a.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in parts)
    )
    assert read_image(tmp_path / "a.png").pixels.ravel().tolist() == expected


def test_a_header_that_bends_the_standard_still_gives_its_position(tmp_path):
    cards = {
        "CTYPE1": "RA---TAN",
        "CTYPE2": "DEC--TAN",
        "CRVAL1": "150.0",
        "CRVAL2": "2.0",
        "RADESYS": "J2000",
    }
    cards |= {
        "CUNIT1": "degree",
        "CUNIT2": "DEGREES",
        "CDELT1": -1e-5,
        "CDELT2": 1e-5,
        "EXTNAME": "SCI",
    }
    path = write_fits(tmp_path / "a.fits", **cards)
    path.write_bytes(path.read_bytes().replace(b"'SCI     '", b"SCI       "))
    assert read_image(path).position == pytest.approx((150, 2), abs=1e-3)


def test_a_light_curve_with_an_aperture_image_is_a_light_curve(tmp_path):
    table = fits.table_to_hdu(Table({"TIME": [1.0, 2], "FLUX": [5.0, 6], "FLUX_ERR": [1.0, 1]}))
    fits.HDUList(
        [fits.PrimaryHDU(), table, fits.ImageHDU(np.ones((5, 5)), name="APERTURE")]
    ).writeto(tmp_path / "a.fits")
    assert ac.inspect_file(tmp_path / "a.fits")["kind"] == "lightcurve"


def test_a_spectrum_among_images_does_not_stop_the_import(project, tmp_path):
    assert (
        ac.import_files(project, write_fits(tmp_path / "a.fits", blob(shape=(4, 1000)))).added == 1
    )


def test_awkward_cells_and_names_in_an_export(project, tmp_path):
    project.set_note(add_images(project, "007")[0], "see\n#2 too")
    ac.join_table(project, write_text(tmp_path / "t.csv", f"id,{'long' * 20}\n007,1"))
    assert Table.read(ac.export(project, tmp_path / "a.ecsv").path)["note"][0] == "see #2 too"
    assert "leading zeros" in ac.export(project, tmp_path / "a.csv").caution
    with pytest.raises(ac.AstroclfError, match="too long for FITS"):
        ac.export(project, tmp_path / "a.fits")


def test_restoring_a_backup_undoes_a_merge_of_classes(project):
    for key, name in zip(add_images(project, "a", "b"), "AB", strict=True):
        project.label([key], name)
    project.back_up()
    project.merge_classes("A", "B")
    ac.restore_backup(project.folder, "latest")
    assert (labels_of(project), project.classes) == ({"a": "A", "b": "B"}, ["A", "B"])
