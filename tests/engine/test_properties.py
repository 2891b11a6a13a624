"""Seeded property tests: the label history against a plain model, and readers on damaged files."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import astroclf_core as ac
from astroclf_core.formats.catalogue_writers import Field, write_catalogue
from tests.samples import add_images, snana_text, write_fits, write_png

KEYS, NAMES = st.sets(st.integers(1, 4), min_size=1), st.sampled_from("abc")
STEPS = st.one_of(
    st.tuples(st.just("label"), KEYS, NAMES | st.none()),
    st.tuples(st.just("merge classes"), NAMES, NAMES),
    st.tuples(st.just("merge reviewer")),
    *(st.tuples(st.just(name)) for name in ("undo", "undo", "redo", "reopen")),
)
THEIRS = {1: "a", 3: "c"}
SEEDED = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


@pytest.fixture(scope="module")
def two_projects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("properties")
    with ac.Project.create(folder / "ours", "abc") as project:
        add_images(project, *"wxyz")
    with ac.Project.open(shutil.copytree(folder / "ours", folder / "theirs")) as project:
        for key, name in THEIRS.items():
            project.label([key], name)
    return folder


@settings(SEEDED, max_examples=40)
@given(steps=st.lists(STEPS, max_size=20))
def test_any_sequence_of_edits_agrees_with_a_plain_model(two_projects, steps):
    with tempfile.TemporaryDirectory() as holder:
        project = ac.Project.open(
            shutil.copytree(two_projects / "ours", Path(holder, "p")), back_up=False
        )
        labels, heirs = dict.fromkeys(range(1, 5)), {name: name for name in "abc"}
        stacks, entries = {"undo": [], "redo": []}, 0
        for action, *arguments in steps:
            before, edit = (dict(labels), dict(heirs)), None
            if action == "label":
                edit = project.label(*arguments)
                labels |= dict.fromkeys(arguments[0], heirs.get(arguments[1]))
            elif action == "merge classes" and (gone := heirs[arguments[0]]) != (
                heir := heirs[arguments[1]]
            ):
                edit = project.merge_classes(gone, heir)
                labels, heirs = (
                    {k: heir if v == gone else v for k, v in each.items()} for each in before
                )
            elif action == "merge reviewer":
                edit = ac.merge_labels(project, two_projects / "theirs").edit
                labels |= {key: labels[key] or heirs[name] for key, name in THEIRS.items()}
            elif action == "reopen":
                project.close()
                project = ac.Project.open(project.folder)
            elif stacks.get(action):
                last, (labels, heirs) = stacks[action].pop()
                stacks["redo" if action == "undo" else "undo"].append(
                    (project.revert(last), before)
                )
            if edit:
                stacks = {"undo": [*stacks["undo"], (edit, before)], "redo": []}
            histories = [project.history(key) for key in labels]
            assert {
                each.key: each.label.class_name for each in project.records(list(labels))
            } == labels
            assert [each[-1].new.class_name if each else None for each in histories] == list(
                labels.values()
            )
            assert project.summary().classes == {
                n: list(labels.values()).count(n) for n in sorted(set(heirs.values()))
            }
            assert entries <= (entries := sum(map(len, histories)))
        project.close()


@pytest.fixture(scope="module")
def sound_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    (folder / "a.dat").write_text(snana_text())
    write_fits(folder / "image.fits", position=(10, 20))
    write_png(folder / "a.png")
    fields = [
        Field("id", str),
        Field("mjd", float),
        Field("band", str),
        Field("mag", float),
        Field("magerr", float),
    ]
    for suffix in ("csv", "ecsv", "vot", "fits"):
        write_catalogue(
            folder / f"a.{suffix}",
            fields,
            [[["x"] * 4, [5e4, 5.1e4] * 2, "ggrr", [19.0] * 4, [0.1] * 4]],
            {},
        )
    return folder


@pytest.mark.parametrize(
    "name", ["a.dat", "a.csv", "a.ecsv", "a.vot", "a.fits", "image.fits", "a.png"]
)
@settings(SEEDED, max_examples=60)
@given(
    length=st.just(1.0) | st.floats(0, 1),
    changes=st.lists(
        st.tuples(st.floats(0, 0.999), st.sampled_from(b'\0\n",;.-e9 #:\xff')), max_size=4
    ),
)
def test_a_damaged_file_gives_a_result_or_a_named_error(sound_files, name, length, changes):
    content = bytearray((sound_files / name).read_bytes())
    for where, byte in changes:
        content[int(where**2 * len(content))] = byte
    (path := sound_files / f"damaged-{name}").write_bytes(content[: int(length * len(content))])
    try:
        outcome = ac.inspect_file(path)["kind"]
    except ac.AstroclfError as error:
        outcome = str(error)
    assert outcome in ("image", "lightcurve") or (
        outcome.startswith(f"{path}: ") and "\n" not in outcome
    )
