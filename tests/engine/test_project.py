import sqlite3
import threading
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from hypothesis import given, settings
from hypothesis import strategies as st

from astroclf_core import AstroclfError, Flag, Project, Query, Queue, join_table
from astroclf_core.domain.labels import Source
from astroclf_core.store import tables
from astroclf_core.store.upgrade import MIGRATIONS
from tests.samples import add_images, labels_of, write_text


def raw(project):
    return closing(sqlite3.connect(project.folder / "project.sqlite", isolation_level=None))


def test_the_migrations_give_todays_schema(project):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == tables.REVISION
    with project.database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"include_schemas": True})
        assert compare_metadata(context, tables.metadata) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "delete"


def test_a_newer_project_is_refused_untouched(project):
    with raw(project) as database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (project.folder / "project.sqlite").read_bytes()
    with pytest.raises(AstroclfError, match="newer"):
        Project.open(project.folder)
    assert (project.folder / "project.sqlite").read_bytes() == before


def test_a_damaged_project_gives_an_error(project):
    (project.folder / "project.sqlite").write_bytes(b"junk" * 500)
    with pytest.raises(AstroclfError, match="not a database"):
        Project.open(project.folder)


def test_history_records_who_changed_what_and_cannot_be_rewritten(project):
    keys = add_images(project, "a")
    project.reviewer = "night shift"
    project.label(keys, "spiral")
    project.revert(project.flag(keys, Flag.JUNK))
    assert [(e.who, e.old.text, e.new.text, e.is_reversal) for e in project.history(keys[0])] == [
        ("night shift", "", "spiral", False),
        ("night shift", "spiral", "junk", False),
        ("night shift", "junk", "spiral", True),
    ]
    with raw(project) as database:
        for statement in ("DELETE FROM label_changes", "UPDATE edits SET who = 'x'"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                database.execute(statement)


def test_undo_gives_a_label_its_source_back(project):
    keys = add_images(project, "a")
    join_table(project, write_text(project.folder / "t.csv", "id,label\na,spiral\n"))
    project.revert(project.label(keys, "merger"))
    assert project.records(keys)[0].label == ("spiral", None, Source.TABLE, False)


def test_undo_leaves_a_later_decision_by_someone_else(project):
    keys = add_images(project, "a", "b")
    edit = project.label(keys, "spiral")
    with Project.open(project.folder) as colleague:
        colleague.label(keys[:1], "merger")
    assert project.revert(edit).protected == (keys[0],)
    assert labels_of(project) == {"a": "merger", "b": ""}


STEPS = st.one_of(
    st.sampled_from(["undo", "redo"]),
    st.tuples(st.sets(st.sampled_from("abc"), min_size=1), st.sampled_from(["x", "螺旋", None])),
)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(STEPS, max_size=12))
def test_any_sequence_of_edits_agrees_with_a_plain_model(tmp_path_factory, steps):
    with Project.create(tmp_path_factory.mktemp("edits") / "project") as project:
        add_images(project, *"abc")
        state, done, undone = dict.fromkeys("abc", ""), [], []
        for step in steps:
            if isinstance(step, tuple):
                ids, name = step
                done.append((project.label(project.keys_of(ids), name), state))
                state, undone = state | dict.fromkeys(ids, name or ""), []
            elif source := done if step == "undo" else undone:
                edit, restored = source.pop()
                (undone if step == "undo" else done).append((project.revert(edit), state))
                state = restored
    with Project.open(project.folder) as reopened:
        assert labels_of(reopened) == state


def test_writers_side_by_side_lose_nothing(project):
    keys = add_images(project, *"abcd")

    def work(key):
        with Project.open(project.folder) as own:
            for turn in range(20):
                own.label([key], f"class {turn}")
                own.select(Query(Queue.UNLABELLED))

    threads = [threading.Thread(target=work, args=(key,)) for key in keys]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [len(project.history(key)) for key in keys] == [20] * 4


def test_class_names_are_only_text(project):
    name = "'); DROP TABLE objects; -- <b>Ω</b>"
    project.label(add_images(project, "a"), name)
    assert len(project.select(Query(Queue.CLASS, name))) == 1


@pytest.fixture
def measured(project):
    add_images(project, *"abcd")
    rows = "a,Spiral,16,16.9,x y\nb,merger,17.5,17.7,z\nc,,99,18,\nd,,15,15.1,z"
    join_table(project, write_text(project.folder / "t.csv", f"id,label,r,g,my field\n{rows}"))
    return project


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("r < 17", "ad"),
        ("not r < 17", "b"),
        ("15.5 <= R < 1.75e1", "a"),
        ("g - r > 0.5 OR id = 'c'", "ac"),
        ("abs(r - 16) < 1.1 & label != 'spiral'", "d"),
        ('`my field` in ("x y", "w")', "a"),
        ("label == ''", "cd"),
        ('id == "\' OR 1=1 --"', ""),
    ],
)
def test_filters(measured, where, ids):
    assert measured.select(Query(where=where)) == measured.keys_of(ids)


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("z < 1", "no column is called 'z'"),
        ("r <", "not understood"),
        ("__import__('os').getpid() > 0", "not understood"),
        ("label > 3", "text with a number"),
    ],
)
def test_a_bad_filter_names_its_cause(measured, where, cause):
    with pytest.raises(AstroclfError, match=cause):
        measured.select(Query(where=where))


def test_long_work_commits_in_smaller_batches_while_someone_labels(project):
    keys = add_images(project, "a")
    batches = project.database.commits(range(130), 100)
    assert len(next(batches)) == 100
    project.label(keys, "spiral")
    assert list(map(len, batches)) == [10, 10, 10]
