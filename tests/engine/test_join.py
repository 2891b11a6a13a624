import pytest

from astroclf_core import AstroclfError, import_files, join_table
from tests.samples import (
    add_images,
    blob,
    catalogue,
    labels_of,
    write_fits,
    write_png,
    write_text,
)


def join(project, text, **options):
    return join_table(project, write_text(project.folder.parent / "t.csv", text), **options)


def test_ids_are_text(project):
    add_images(project, "007", "7", "587722953303916935", "587722953303916936", "NGC1")
    report = join(project, "OBJID,Class\n007,a\n587722953303916935,b\nngc1,c\nNGC2,d\n")
    assert list(labels_of(project).values()) == ["a", "", "b", "", "c"]
    assert (report.matched, report.unmatched) == (3, ["line 5: NGC2"])


def test_file_names_serve_as_ids(project):
    add_images(project, "a", "b")
    join(project, "picture,label\nimages/a.png,x\nimages\\B.PNG,y\n")
    assert labels_of(project) == {"a": "x", "b": "y"}


def test_row_numbers_are_not_taken_for_ids(project):
    add_images(project, "0", "1")
    with pytest.raises(AstroclfError, match="no row matches"):
        join(project, ",snid,label\n0,17,x\n1,19,y\n")


def test_ids_that_a_spreadsheet_rounded_are_named_as_the_cause(project):
    add_images(project, "587722953303916935")
    with pytest.raises(AstroclfError, match="lost digits"):
        join(project, "id,label\n5.87723E+17,x\n")


def test_labels_that_differ_in_case_or_spaces_are_one_class(project):
    add_images(project, *"abcd")
    join(project, "id,label\na,SN Ia\nb, sn  ia \nc,SNIa\nd,\n")
    assert project.summary().classes == {"SN Ia": 3}


def test_conflicting_rows_are_listed_and_not_guessed(project):
    add_images(project, *"abc")
    report = join(project, "id,label\na,x\na,y\nb,x\nb,X\nc,y\n")
    assert labels_of(project) == {"a": "", "b": "x", "c": "y"}
    assert (len(report.ambiguous), len(report.repeated)) == (1, 1)


def test_a_name_that_two_objects_share_is_ambiguous(project, tmp_path):
    import_files(project, [write_png(tmp_path / n / "1.png", s) for s, n in enumerate("xy")])
    assert join(project, "id,label\n1,a\ny/1,b\n").ambiguous == ["line 2: x/1 or y/1"]
    assert labels_of(project) == {"x/1": "", "y/1": "b"}


def test_a_table_never_replaces_a_persons_label(project):
    project.label(add_images(project, "a", "b")[:1], "mine")
    assert join(project, "id,label\na,theirs\nb,theirs\n").protected == 1
    assert labels_of(project) == {"a": "mine", "b": "theirs"}


def test_a_type_column_of_codes_does_not_replace_labels(project):
    add_images(project, "a")
    join(project, "id,type\na,spiral\n")
    report = join(project, "id,type,r\na,3,16.5\n")
    assert (labels_of(project), report.columns) == ({"a": "spiral"}, ["type", "r"])


def test_two_possible_label_columns_need_a_choice(project):
    add_images(project, "a")
    with pytest.raises(AstroclfError, match="--label-column"):
        join(project, "id,type,morphology\na,x,y\n")
    join(project, "id,type,morphology\na,x,y\n", label_column="Morphology")
    assert labels_of(project) == {"a": "y"}


def test_positions_match_one_to_one(project, tmp_path):
    second = 1 / 3600
    places = {
        "wraps": (0, 0),
        "twin1": (20, 0),
        "twin2": (20, second),
        "sought": (30, 0),
        "far": (40, 0),
    }
    for seed, (name, place) in enumerate(places.items()):
        write_fits(tmp_path / "sky" / f"{name}.fits", blob(seed), place)
    import_files(project, tmp_path / "sky")
    rows = [
        (360 - second / 2, 0),
        (20, second / 2),
        (30, second / 2),
        (30, -second / 2),
        (40, 2 * second),
    ]
    text = "RA,Dec,label\n" + "".join(f"{ra},{dec},x\n" for ra, dec in rows)
    report = join(project, text)
    assert [id_ for id_, label in labels_of(project).items() if label] == ["wraps"]
    assert (len(report.ambiguous), len(report.unmatched)) == (3, 1)
    assert join(project, text, radius=3).matched == 2


def test_a_table_gives_positions_and_columns_without_labels(project):
    add_images(project, "a")
    join(project, "id,ra,dec,r,status\na,01:00:00,-10:30:00,16.5,odd\n")
    row = catalogue(project)["a"]
    assert [row[name] for name in ("ra", "dec", "r", "user_status")] == [
        "15.0",
        "-10.5",
        "16.5",
        "odd",
    ]


def test_an_id_that_starts_like_a_comment_is_matched(project):
    add_images(project, "#1", "#2", "3", "4")
    join(project, 'id,label,note\n#1,a,"x, y"\n"#2",b,\n3,c,\n#4,d,\n')
    assert labels_of(project) == {"#1": "a", "#2": "b", "3": "c", "4": ""}
    assert project.column("note", project.select()) == {1: "x, y"}
