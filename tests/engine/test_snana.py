import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from astroclf_core import AstroclfError, inspect_file
from astroclf_core.formats.readers import read_file
from tests.samples import snana_text, write_text


def read(tmp_path, text):
    return read_file(write_text(tmp_path / "sn.dat", text))[0]


def test_fluxcal_becomes_microjansky(tmp_path):
    facts = inspect_file(write_text(tmp_path / "sn.dat", snana_text(peak=1000)))
    assert facts["max_flux_ujy"] == pytest.approx(36.31, rel=1e-3)  # magnitude 20
    assert (facts["rows"], facts["bands"], facts["mjd_min"]) == (24, {"g": 12, "r": 12}, 56000)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace("\n", "  # remark\n\n"),
        lambda text: text.replace("FLT", "BAND"),
        lambda text: text.lower().replace("des", "DES"),
        lambda text: text.replace("END:", "# OBS: 1 g 1 1"),
        lambda text: "\n".join(text.split("\n")[:5] + text.split("\n")[:4:-1]),
    ],
)
def test_spelling_and_row_order_change_nothing(tmp_path, rewrite):
    clean, other = read(tmp_path, snana_text()), read(tmp_path, rewrite(snana_text()))
    assert other.curve.fingerprint == clean.curve.fingerprint
    assert (other.name, other.position) == ("1", (10, -5))


def test_the_answers_of_a_simulation_are_left_out(tmp_path):
    header = "SIM_REDSHIFT: 0.4\nSEARCH_PEAKMJD: 56020\nREDSHIFT_SPEC: -9.0 +- 9\nMWEBV: 0.02 MW"
    assert read(tmp_path, snana_text(header=header)).values == {"survey": "DES", "mwebv": 0.02}


@pytest.mark.parametrize(
    ("code", "label"), [(1, "Ia"), (22, "II"), (3, "Ibc"), (-9, None), (0, None), (120, "type 120")]
)
def test_type_codes(tmp_path, code, label):
    assert read(tmp_path, snana_text(header=f"SNTYPE: {code}")).header_label == label


def test_a_row_without_a_flux_is_counted_and_not_used(tmp_path):
    curve = read(tmp_path, snana_text().replace("END:", "OBS: 56100 g NULL 2")).curve
    assert (len(curve), np.sum(curve.is_usable)) == (25, 24)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("END:", "OBS: 56100 g", "row 25 has 2 values"),
        ("END:", "OBS: 56100 g bright 2", "FLUXCAL.*bright"),
        ("FLUXCALERR", "SNR", "no FLUXCALERR"),
        ("OBS:", "#", "no OBS"),
        ("SNID: 1", "SNID: 1\nNOBS: 30", "24 of its 30"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, old, new, cause):
    text = snana_text().replace(old, new)
    with pytest.raises(AstroclfError, match=cause):
        read(tmp_path, text.replace("END:", ""))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 700), st.integers(0, 30), st.text("OBS: \n-.e9#é", max_size=6))
def test_an_altered_file_gives_a_curve_or_a_named_error(tmp_path_factory, start, length, insert):
    text = snana_text()
    try:
        entry = read(tmp_path_factory.getbasetemp(), text[:start] + insert + text[start + length :])
    except AstroclfError as error:
        assert error.__cause__ is None or "column" in error.cause or "UTF-8" in error.cause
    else:
        assert 0 < len(entry.curve) <= 25
