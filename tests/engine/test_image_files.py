import gzip

import numpy as np
import PIL.ExifTags
import PIL.Image
import pytest
from astropy.io import fits
from astropy.wcs import WCS

from astroclf_core import AstroclfError, import_files, inspect_file
from astroclf_core.formats.names import split_name
from astroclf_core.formats.readers import read_image
from astroclf_core.imaging.display import Stretch, render
from astroclf_core.imaging.thumbnails import from_thumbnail, picture_thumbnail, thumbnail
from tests.samples import blob, write_fits, write_png


@pytest.mark.parametrize(
    ("name", "id_"),
    [
        ("a.b.fits.gz", "a.b"),
        ("A.FITS", "A"),
        ("007.jpeg", "007"),
        ("x.fits.fz", "x"),
        ("x.fz", "x"),
        ("J1234+56.7.tif", "J1234+56.7"),
    ],
)
def test_an_id_is_the_name_without_format_and_compression(name, id_):
    assert split_name(name)[0] == id_


def test_fits_and_png_are_the_same_way_up(tmp_path):
    top_first = np.arange(12, dtype="u1").reshape(3, 4)
    PIL.Image.fromarray(top_first).save(tmp_path / "a.png")
    write_fits(tmp_path / "a.fits", top_first[::-1])
    for name in ("a.png", "a.fits"):
        np.testing.assert_array_equal(read_image(tmp_path / name).pixels[0], top_first)


def test_a_colour_picture_is_shown_in_its_own_colours(tmp_path):
    rgb = np.random.default_rng(0).integers(0, 255, (5, 6, 3), "u1")
    PIL.Image.fromarray(rgb).save(tmp_path / "a.png")
    np.testing.assert_array_equal(render(read_image(tmp_path / "a.png"), Stretch.LINEAR), rgb)


def test_the_science_extension_is_chosen_over_its_errors(tmp_path):
    planes = [
        fits.ImageHDU(np.full((4, 4), n, "f4"), name=name) for n, name in enumerate(("ERR", "SCI"))
    ]
    fits.HDUList([fits.PrimaryHDU(), *planes]).writeto(tmp_path / "a.fits")
    assert inspect_file(tmp_path / "a.fits")["mean"] == 1


@pytest.mark.parametrize(("scale", "zero"), [(0.5, 100), (1, 32768), (1, 0)])
def test_blank_pixels_are_counted_and_scaling_is_applied(tmp_path, scale, zero):
    unit = fits.PrimaryHDU(np.array([[-32768, 2], [4, 6]], "i2"))
    unit.header.update(BSCALE=scale, BZERO=zero, BLANK=-32768)
    unit.writeto(tmp_path / "a.fits")
    facts = inspect_file(tmp_path / "a.fits")
    assert (facts["blank"], facts["mean"]) == (1, 4 * scale + zero)


def test_a_galactic_centre_is_given_in_icrs(tmp_path):
    cards = {"CTYPE1": "GLON-TAN", "CTYPE2": "GLAT-TAN", "CRPIX1": 16.5, "CRPIX2": 16.5}
    facts = inspect_file(write_fits(tmp_path / "a.fits", CRVAL1=0, CRVAL2=0, **cards))
    assert (facts["ra"], facts["dec"]) == pytest.approx((266.405, -28.936), abs=1e-3)


def test_a_compressed_cube_keeps_its_bands(tmp_path):
    plain = write_fits(tmp_path / "a.fits", np.stack([blob()] * 3), BANDS="grz")
    (tmp_path / "a.fits.gz").write_bytes(gzip.compress(plain.read_bytes()))
    assert read_image(tmp_path / "a.fits.gz").bands == ("g", "r", "z")


@pytest.mark.parametrize("name", ["a.fits", "a.png"])
@pytest.mark.parametrize("share", [0, 0.1, 0.55])
def test_a_truncated_file_gives_an_error_that_names_it(tmp_path, name, share):
    path = (write_fits if name == "a.fits" else write_png)(tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(AstroclfError, match=name):
        read_image(path)


def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path):
    header = fits.PrimaryHDU(np.zeros((2, 2), "u1")).header
    header.update(NAXIS1=100_000, NAXIS2=100_000)
    (tmp_path / "a.fits").write_bytes(header.tostring().encode())
    with pytest.raises(AstroclfError, match="limit"):
        read_image(tmp_path / "a.fits")


@pytest.mark.parametrize("stretch", Stretch)
@pytest.mark.parametrize("bands", [1, 2, 3, 7])
def test_every_stretch_shows_the_object_brighter_than_the_sky(tmp_path, stretch, bands):
    pixels = np.stack([blob(band) * 1e-6 + 5e-4 for band in range(bands)])
    pixels[:, 0, 0] = np.nan
    shown = render(read_image(write_fits(tmp_path / "a.fits", pixels)), stretch)
    assert shown.shape == (32, 32, 3)
    assert shown[16, 16].min() > 200 > shown[2, 2].max()


@pytest.mark.parametrize("value", [np.nan, 0, 7])
def test_an_image_with_nothing_in_it_can_be_shown(tmp_path, value):
    image = read_image(write_fits(tmp_path / "a.fits", np.full((8, 8), value, "f4")))
    assert not render(image, Stretch.ASINH).any()


@pytest.mark.parametrize(
    "cards",
    [
        {"RADESYS": "FK5", "EQUINOX": 2000.0},
        {"RADESYS": "FK5", "EQUINOX": 1975.0},
        {"RADECSYS": "FK4"},
        {"EPOCH": 1950},
        {"CROTA2": 30.0, "CRPIX1": -4e4},
        {"CD1_1": 1e-05, "CD1_2": 2e-4, "CD2_1": 2e-4, "CD2_2": -1e-05, "CRPIX2": 900},
        {"PC1_2": 0.3, "CRPIX2": 900, "LONPOLE": 170.0},
        {"CTYPE1": "GLON-CAR", "CTYPE2": "GLAT-CAR", "CRVAL2": 0.0, "CRPIX2": 5000},
        {"CTYPE1": "DEC--SIN", "CTYPE2": "RA---SIN", "CRVAL1": -20.0},
        {"CTYPE1": "RA---NCP", "CTYPE2": "DEC--NCP", "CRPIX2": 9000},
        {"CTYPE1": "RA---SIN", "CTYPE2": "DEC--SIN", "PV2_2": 0.5, "CRPIX2": 9000},
        {"A_ORDER": 2, "B_ORDER": 2, "A_2_0": 1e-4, "CRPIX1": 900},
        {"CUNIT1": "arcsec", "CUNIT2": "arcsec", "CRPIX1": 9000},
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_an_images_position_is_the_one_that_astropy_gives(tmp_path, cards):
    path = write_fits(tmp_path / "a.fits", position=(150.0, 40.0))
    with fits.open(path, "update") as units:
        units[0].header.update(cards)
    expected = WCS(fits.getheader(path)).pixel_to_world(15.5, 15.5).icrs
    assert read_image(path).position == pytest.approx(
        (expected.ra.degree, expected.dec.degree), abs=1e-8
    )


@pytest.mark.parametrize("size", [(60, 30), (600, 300)])
@pytest.mark.parametrize(
    ("name", "mode", "turn"),
    [("a.jpg", "RGB", 1), ("a.jpg", "L", 6), ("a.jpg", "CMYK", 1), ("a.png", "RGBA", 8)],
)
def test_a_pictures_thumbnail_shows_what_its_pixels_do(tmp_path, size, name, mode, turn):
    ramp = PIL.Image.linear_gradient("L")
    picture = PIL.Image.merge("RGB", [ramp, ramp.rotate(90), ramp.rotate(180)]).resize(size)
    (exif := PIL.Image.Exif())[PIL.ExifTags.Base.Orientation] = turn
    picture.convert(mode).save(tmp_path / name, **({"exif": exif} if turn > 1 else {}))
    quick, full = picture_thumbnail(tmp_path / name), thumbnail(read_image(tmp_path / name))
    assert np.abs(from_thumbnail(quick).astype(int) - from_thumbnail(full)).mean() < 3


@pytest.mark.parametrize("side", [64, 500])
def test_a_jpeg_that_was_cut_short_is_not_imported(project, tmp_path, side):
    path = write_png(tmp_path / "a.jpg", shape=(side, side))
    path.write_bytes(path.read_bytes()[:-60])
    report = import_files(project, path)
    assert report.added == 0
    assert "truncated" in str(report.skipped[0])
