import shutil

import pytest

from astroclf_core import Project, import_files, join_table
from astroclf_core.domain.objects import Kind
from astroclf_core.workflows import arrivals
from tests.samples import labels_of, snana_text, write_fits, write_png, write_text


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def test_bad_files_are_listed_and_the_rest_go_in(project, data):
    write_png(data / "a.png")
    write_fits(data / "deep" / "b.c.fits")
    write_text(data / "broken.fits", "not FITS")
    write_text(data / "sn.dat", snana_text())
    write_text(data / ".DS_Store", "clutter")
    report = import_files(project, [data, data / "absent.png"])
    assert labels_of(project) == {"a": "", "b.c": ""}
    causes = {error.path.name: error.cause for error in report.skipped}
    assert set(causes) == {"broken.fits", "sn.dat", "absent.png"}
    assert causes["sn.dat"] == "this project holds only images"


def test_a_stray_plot_does_not_make_an_image_project(project, data):
    write_png(data / "a_plot.png")
    for name in "12":
        write_text(data / f"sn{name}.dat", snana_text(name))
    import_files(project, data)
    assert (project.kind, project.summary().objects) == (Kind.LIGHTCURVE, 2)


def test_importing_again_reads_only_what_is_new(project, data, monkeypatch):
    write_png(data / "a.png")
    import_files(project, data)
    new, read, plain = write_png(data / "b.png", 1), [], arrivals.file_hash
    monkeypatch.setattr(arrivals, "file_hash", lambda path: read.append(path) or plain(path))
    report = import_files(project, data)
    assert (report.added, report.unchanged, read) == (1, 1, [new])


def test_a_changed_image_keeps_its_label_and_gets_a_new_thumbnail(project, data):
    import_files(project, write_png(data / "a.png"))
    keys = project.select()
    project.label(keys, "spiral")
    before = project.thumbnails(keys)
    report = import_files(project, write_png(data / "a.png", width=9))
    assert (report.updated, labels_of(project)) == (1, {"a": "spiral"})
    assert project.thumbnails(keys) != before


def test_moved_images_are_found_again_by_importing(project, data):
    import_files(project, write_png(data / "a.png"))
    report = import_files(project, data.rename(data.with_name("moved")))
    assert (report.added, project.image(project.select()[0]).pixels.shape) == (0, (1, 32, 32))


def test_a_project_moves_with_its_images(tmp_path):
    with Project.create(tmp_path / "here" / "project") as project:
        import_files(project, write_png(tmp_path / "here" / "images" / "a.png"))
    with Project.open((tmp_path / "here").rename(tmp_path / "there") / "project") as moved:
        assert moved.image(moved.select()[0]).pixels.any()


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["x/1.png", "y/1.png"], ["x/1", "y/1"]),
        (["x/img/1.png", "y/img/1.png"], ["x/img/1", "y/img/1"]),
        (["x/1.png", "x/1.tif"], ["x/1.png", "x/1.tif"]),
    ],
)
def test_different_files_with_one_name_are_both_kept(project, data, names, ids):
    for seed, name in enumerate(names):
        write_png(data / name, seed)
    assert sorted(import_files(project, data).renamed.values()) == ids
    assert import_files(project, data, labels_from="header").added == 0
    assert list(labels_of(project)) == ids


def test_a_copy_of_a_file_is_not_a_new_object(project, data):
    shutil.copytree(write_png(data / "x" / "1.png").parent, data / "y")
    assert (import_files(project, data).added, list(labels_of(project))) == (1, ["1"])


def test_one_file_in_two_class_folders_gets_neither_label(project, data):
    shutil.copytree(write_png(data / "spiral" / "1.png").parent, data / "merger")
    report = import_files(project, data, labels_from="folders")
    assert labels_of(project) == {"1": ""}
    assert "merger" in report.conflicts[0]


@pytest.mark.parametrize("second_name", ["night1.dat", "night2.dat"])
def test_new_photometry_extends_its_object_and_keeps_its_label(project, data, second_name):
    import_files(project, write_text(data / "night1.dat", snana_text(days=range(0, 30, 5))))
    (key,) = project.select()
    project.label([key], "Ia")
    report = import_files(
        project, write_text(data / second_name, snana_text(days=range(20, 60, 5)))
    )
    assert (report.added, report.updated, labels_of(project)) == (0, 1, {"1": "Ia"})
    assert len(project.curves([key])[key]) == 24


@pytest.mark.parametrize("difference", [{"header": "RA: 200\nDEC: 3"}, {"peak": 300}])
def test_another_transient_with_the_same_id_is_kept_apart(project, data, difference):
    write_text(data / "des" / "sn.dat", snana_text())
    write_text(data / "sdss" / "sn.dat", snana_text(**difference))
    import_files(project, data)
    assert list(labels_of(project)) == ["des/1", "sdss/1"]


def test_labels_come_only_when_asked_for(project, data):
    write_fits(data / "spiral" / "a.fits", CLASS="merger")
    for source, label in ((None, ""), ("folders", "spiral"), ("header", "merger")):
        import_files(project, data, labels_from=source)
        assert labels_of(project) == {"a": label}


def test_an_import_replaces_no_label_from_a_table_or_a_person(project, data):
    for seed, name in enumerate("ab"):
        write_png(data / "spiral" / f"{name}.png", seed)
    import_files(project, data)
    project.label(project.keys_of(["a"]), "merger")
    join_table(project, write_text(data.parent / "t.csv", "id,label\nb,ring\n"))
    assert import_files(project, data, labels_from="folders").protected == 2
    assert labels_of(project) == {"a": "merger", "b": "ring"}
