import json
import subprocess
import sys

import pytest

from astroclf_gui.__main__ import main
from tests.samples import read_csv, write_text


@pytest.fixture
def astroclf(capsys):
    def run(*arguments):
        status = main([str(each) for each in arguments])
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out) if "--json" in arguments else out

    return run


@pytest.mark.parametrize(
    ("demo_kind", "kind"), [("galaxies", "image"), ("supernovae", "lightcurve")]
)
def test_the_whole_loop(astroclf, built_demos, tmp_path, demo_kind, kind):
    data, project = built_demos(demo_kind) / "simulated", tmp_path / "new" / "project"
    assert astroclf("inspect", next((data / "objects").iterdir()), "--json")["kind"] == kind
    assert astroclf("import", project, data / "objects").startswith("160 added")
    assert astroclf("status", project, "--json")["labelled"] == 0
    labelled = astroclf("label", project, data / "labels.csv", "--json")["labelled"]
    light = ("--set", "copies=4", "--set", "boosting_rounds=10") if kind == "lightcurve" else ()
    assert "macro-F1" in astroclf("train", project, "--split", "3-fold", "--seed", 2, *light)
    astroclf("predict", project, "--model", 1)
    scores = astroclf("evaluate", project, "--json")
    assert sum(map(sum, scores["confusion"])) == labelled
    assert {"precision", "recall", "f1", "auc", "average_precision"} < set(
        scores["per_class"][scores["classes"][0]]
    )
    assert len(scores["folds"]) == 3
    assert scores["classes"][0] in astroclf("evaluate", project)
    astroclf("export", project, tmp_path / "out.csv")
    assert {row["status"] for row in read_csv(tmp_path / "out.csv")} == {"ok"}
    status = astroclf("status", project, "--json")
    assert (status["kind"], status["objects"], status["runs"]) == (kind, 160, 1)
    assert sum(status["classes"].values()) == labelled


def test_settings_reach_the_run_record(astroclf, demo):
    folder = demo().folder
    astroclf("train", folder, "--set", "flexibility=5", "--set", "balance_classes=no")
    settings = astroclf("runs", folder, "--pin", 1, "--json")[1]["plan"]["settings"]
    assert (settings["flexibility"], settings["balance_classes"]) == (5, False)
    assert astroclf("runs", folder).startswith("* Run 1")
    assert set(settings) == set(astroclf("recipes", "--json")["quick"]["properties"])


def test_classes_come_from_a_preset_or_by_name(astroclf, project):
    listed = astroclf("classes", project.folder, "[bold]SLSN", "--preset", "supernovae")
    assert listed.split() == ["Ia", "II", "Ibc", "[bold]SLSN"]
    assert "[bold]SLSN" in astroclf("status", project.folder)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("status nowhere", "nowhere: not a project"),
        ("open nowhere", "nowhere: not a project"),
        ("inspect bad.fits", "bad.fits: "),
        ("import fresh nowhere", "nowhere: no such file"),
        ("import fresh bad.fits", "bad.fits: "),
        ("import bad.fits bad.fits", "bad.fits: cannot be made a folder"),
        ("label . nowhere.csv", "nowhere.csv: No such file"),
        ("label . simulated/labels.csv --label-column nope", "no column 'nope'"),
        ("train . --recipe gp-ensemble", "not a recipe for images"),
        ("train . --set nope=1", "no setting 'nope'"),
        ("train . --set flexibility=soft", "flexibility=soft"),
        ("train . --set flexibility", "KEY=VALUE"),
        ("train . --where r<0", "pass the filter"),
        ("train . --group nope", "no column"),
        ("train . --seed many", "--seed"),
        ("train . --nope", "--nope"),
        ("predict . --model 9", "no run 9"),
        ("predict . --model bad.fits", "bad.fits: not a usable model"),
        ("export . out.xlsx", "out.xlsx: the name must end in"),
        ("export . bad.fits/out.csv", "cannot be written"),
        ("demo . --kind comets --no-window", "galaxies, supernovae, sunspots"),
    ],
)
def test_a_mistake_gives_one_line_that_names_the_cause(demo, monkeypatch, capsys, command, cause):
    monkeypatch.chdir(write_text(demo().folder / "bad.fits", "not FITS").parent)
    assert main(command.split()) != 0
    out, err = capsys.readouterr()
    assert (out, len(err.splitlines())) == ("", 1)
    assert cause in err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_explained_before_qt_can_abort(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 1
    assert "no display" in capsys.readouterr().err


def modules_after(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        (["--help"], {"numpy", "sqlalchemy"}),
        (["status", "."], {"numpy", "alembic"}),
        (["train", "."], {"torch", "george"}),
    ],
)
def test_a_command_imports_only_what_it_needs(demo, monkeypatch, command, unwanted):
    monkeypatch.chdir(demo().folder)
    loaded = modules_after(f"from astroclf_gui.__main__ import main\nassert main({command}) == 0")
    assert not loaded & {"PySide6", *unwanted}


def test_the_window_starts_without_the_learning_libraries():
    assert not modules_after("import astroclf_gui.window") & {
        "sklearn",
        "george",
        "torch",
        "astropy",
    }
