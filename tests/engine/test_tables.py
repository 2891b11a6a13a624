import re

import numpy as np
import pytest
from astropy.table import MaskedColumn, Table

from astroclf_core import AstroclfError
from astroclf_core.formats.catalogue_columns import positions, typed_column
from astroclf_core.formats.tables import read_table
from tests.samples import write_text

CLEAN = "id,label,r\n007,spiral,16.5\n587722953303916935,edge on,17.25\n"
SAVED_OTHERWISE = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'id,label,r\n007,spiral,"16,5"\n587722953303916935,edge on,"17,25"\n',
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": 'id   label  r\n007  spiral 16.5\n587722953303916935 "edge on"\t17.25\n',
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "padded cells": CLEAN.replace(",", " , "),
    "title": "Galaxy labels\n\n" + CLEAN,
    "title with commas": "Galaxies, second pass, May\n,,\n" + CLEAN,
    "empty rows and a column": CLEAN.replace("\n", ",\n,,,\n\n"),
    "comments": '# one " mark\n#id,label,r\n' + CLEAN.split("\n", 1)[1] + "# end",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "markdown": "| id | label | r |\n|---|---|---|\n"
    + re.sub("^|,|$", "|", CLEAN[11:-1], flags=re.M),
    "a row of units": CLEAN.replace("r\n", "r\n,,[mag]\n"),
    "VizieR": "#RESOURCE=x\n" + CLEAN.replace("r\n", "r\n , ,mag\n---,-,--\n").replace(",", "\t"),
    "header twice": CLEAN.replace("587", "id,label,r\n587"),
}


def table_of(tmp_path, text):
    return read_table(write_text(tmp_path / "table.csv", text))


def values_of(table):
    return {name: typed_column(table, name)[1] for name in table.columns}


EXPECTED = {"id": ["007", "587722953303916935"], "label": ["spiral", "edge on"], "r": [16.5, 17.25]}


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way):
    assert values_of(table_of(tmp_path, SAVED_OTHERWISE[way])) == EXPECTED


@pytest.mark.parametrize("name", ["t.fits", "t.ecsv", "t.vot"])
def test_typed_formats_read_like_text(tmp_path, name):
    table = Table({**EXPECTED, "z": MaskedColumn([0.5, 0], mask=[False, True], unit="km")})
    table.write(tmp_path / name, format="votable" if name == "t.vot" else None)
    read = read_table(tmp_path / name)
    assert values_of(read) == {**EXPECTED, "z": [0.5, None]}
    assert read.units["z"] == "km"


@pytest.mark.parametrize("cell", ["1,234,567.5", "1.234.567,5", "1 234 567,5", "1234567,5"])
def test_thousands_are_read_where_they_leave_no_doubt(tmp_path, cell):
    assert table_of(tmp_path, f"id\tflux\na\t{cell}\n").numbers("flux") == [1234567.5]


def test_99_is_a_missing_magnitude_and_a_real_count(tmp_path):
    values = values_of(table_of(tmp_path, "id,petroMag_r,votes\na,99.0,99\nb,-99,12\nc,17.1,30\n"))
    assert (values["petroMag_r"], values["votes"]) == ([None, None, 17.1], [99, 12, 30])


@pytest.mark.parametrize("text", ['id,flux\na,"1,234"\n', "id;flux;z\na;1.234;0,5\n"])
def test_a_number_that_may_be_grouped_is_not_guessed(tmp_path, text):
    with pytest.raises(AstroclfError, match=r"line 2.*decimals or thousands"):
        table_of(tmp_path, text).numbers("flux")


@pytest.mark.parametrize(
    "row", ["187.5,-0.5", "12:30:00,-00:30:00", "12 30 00.0,−0 30 00", "12h30m00s,-0d30m00s"]
)
def test_positions_in_degrees_or_sexagesimal(tmp_path, row):
    table = table_of(tmp_path, f"ra,dec\n{row}\n")
    np.testing.assert_allclose(positions(table, "ra", "dec"), [[187.5, -0.5]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"id,label\na,x\nb,y\nc,y,extra\n", "line 4 has 3 values"),
        (b'id,label\na,"x\nb,y\nc,z\n', "quotation mark"),
        ("id,label\na,é\n".encode("latin-1"), "UTF-8"),
        ("id,label\n".encode("utf-16"), "UTF-8"),
        (b"\n\n", "no table"),
    ],
)
def test_a_bad_table_names_its_cause(tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(AstroclfError, match=cause):
        read_table(tmp_path / "t.csv")


def test_a_row_of_units_is_told_from_a_row_of_values(tmp_path):
    table = table_of(tmp_path, "id,ra,dec,flux\n,h,deg,mJy\na,2,30,1\n")
    assert table.units == {"ra": "h", "dec": "deg", "flux": "mJy"}
    assert positions(table, "ra", "dec").tolist() == [[30, 30]]
    assert table_of(tmp_path, "id,label\nd,s\ne,s\n").columns["id"] == ["d", "e"]
