"""The first schema. Like every migration, it never changes once released."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _key(name: str, kind: Any = sa.Integer, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, **options)


def _required(kind: Any, *names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, **options) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def _link(name: str, target: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(target), **options)


def _label(prefix: str, **confirmed: Any) -> list[sa.Column[Any]]:
    return [
        _link(f"{prefix}class_id", "classes.id"),
        *_optional(sa.Text, f"{prefix}flag", f"{prefix}source"),
        *_required(sa.Boolean, f"{prefix}is_confirmed", **confirmed),
    ]


def upgrade() -> None:
    _create_objects()
    _create_history()
    _create_counts()
    _create_review()
    _create_runs()
    _create_bulk()


def _create_objects() -> None:
    op.create_table("settings", _key("name", sa.Text), *_optional(sa.JSON, "value"))
    op.create_table(
        "classes",
        _key("id"),
        *_required(sa.Text, "name"),
        *_required(sa.Text, "identity", unique=True),
        *_required(sa.Integer, "position"),
        *_optional(sa.Text, "key"),
        *_optional(sa.Integer, "merged_into"),
    )
    op.create_table(
        "objects",
        _key("key"),
        *_required(sa.Text, "id", unique=True),
        *_required(sa.Text, "name", index=True),
        *_required(sa.Text, "content_hash"),
        *_optional(sa.Float, "ra", "dec"),
        *_label("", server_default="0"),
    )
    op.create_index("ix_objects_label", "objects", ["class_id", "flag"])
    op.create_table(
        "files",
        _link("object", "objects.key", primary_key=True),
        _key("path", sa.Text, index=True),
        *_required(sa.Text, "hash"),
        *_required(sa.Integer, "size", "modified_ns"),
        *_required(sa.Text, "channel"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "columns",
        _key("id"),
        *_required(sa.Text, "name", unique=True),
        *_required(sa.Boolean, "is_numeric"),
        *_required(sa.Text, "unit"),
    )
    op.create_table(
        "cells",
        _link("column_id", "columns.id", primary_key=True),
        _link("object", "objects.key", primary_key=True),
        *_optional(sa.Float, "number"),
        *_optional(sa.Text, "text"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "masked_points",
        _link("object", "objects.key", primary_key=True),
        _key("mjd", sa.Float),
        _key("band", sa.Text),
        sqlite_with_rowid=False,
    )


def _create_history() -> None:
    op.create_table(
        "edits",
        _key("id"),
        *_required(sa.Text, "who", "time"),
        *_required(sa.Boolean, "is_reversal"),
    )
    op.create_table(
        "label_changes",
        _link("edit", "edits.id", primary_key=True),
        _link("object", "objects.key", primary_key=True, index=True),
        *_label("old_"),
        *_label("new_"),
        sqlite_with_rowid=False,
    )
    for table in ("edits", "label_changes"):
        for verb in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER no_{verb}_of_{table} BEFORE {verb} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'the label history is append-only'); END"
            )


def _create_counts() -> None:
    op.create_table(
        "label_counts", _key("class_id"), _key("flag", sa.Text), *_required(sa.Integer, "count")
    )
    tally = (
        "INSERT INTO label_counts VALUES (coalesce({0}.class_id, 0), coalesce({0}.flag, ''), {1}) "
        "ON CONFLICT (class_id, flag) DO UPDATE SET count = count + {1};"
    )
    add, remove = tally.format("NEW", 1), tally.format("OLD", -1)
    op.execute(f"CREATE TRIGGER count_new AFTER INSERT ON objects BEGIN {add} END")
    op.execute(
        f"CREATE TRIGGER count_changed AFTER UPDATE OF class_id, flag ON objects BEGIN {remove} "
        f"{add} END"
    )


def _create_review() -> None:
    def of_object() -> sa.Column[Any]:
        return _link("object", "objects.key", primary_key=True)

    op.create_table("notes", of_object(), *_required(sa.Text, "text"))
    op.create_table(
        "audit", of_object(), *_required(sa.Integer, "place", "stratum", "stratum_size")
    )
    op.create_table(
        "conflicts",
        of_object(),
        _key("who", sa.Text),
        *_required(sa.Text, "label"),
        sqlite_with_rowid=False,
    )
    op.create_table("arrivals", of_object(), *_required(sa.Float, "time"))
    op.create_table(
        "doubts",
        _key("run"),
        _key("object"),
        *_required(sa.Integer, "class_id"),
        *_required(sa.Float, "doubt"),
        *_required(sa.Integer, "rival_id", "second_id"),
        *_required(sa.LargeBinary, "neighbours"),
        schema="bulk",
        sqlite_with_rowid=False,
    )


def _create_runs() -> None:
    op.create_table(
        "runs",
        _key("id"),
        *_required(sa.JSON, "plan"),
        *_required(sa.Text, "status", "started"),
        *_optional(sa.Float, "seconds"),
        *_required(sa.JSON, "class_counts"),
        *_optional(sa.JSON, "scores"),
        *_required(sa.JSON, "versions"),
        *_required(sa.Integer, "last_edit"),
        *_optional(sa.Text, "error", "imported_from"),
        *_optional(sa.Integer, "parameters"),
        *_optional(sa.JSON, "notes"),
        *_optional(sa.Text, "lock"),
    )
    op.create_table("run_details", _key("run"), *_required(sa.JSON, "details"), schema="bulk")
    op.create_table(
        "run_labels",
        _key("run"),
        _key("object"),
        *_required(sa.Text, "content_hash"),
        *_required(sa.Integer, "class_id"),
        *_required(sa.Boolean, "is_scored"),
        *_optional(sa.Integer, "fold", "predicted_id"),
        schema="bulk",
        sqlite_with_rowid=False,
    )
    op.create_table(
        "predictions",
        _key("run"),
        _key("object"),
        *_optional(sa.Text, "problem"),
        *_optional(sa.Integer, "predicted_id"),
        *_optional(sa.Float, "confidence", "margin", "outlier", "reduced_chi2"),
        *_required(sa.Boolean, "is_held_out"),
        *_optional(sa.LargeBinary, "probabilities"),
        schema="bulk",
        sqlite_with_rowid=False,
    )
    op.create_table("applied_runs", _key("object"), *_required(sa.Integer, "run"), schema="bulk")


def _create_bulk() -> None:
    op.create_table("thumbnails", _key("object"), *_required(sa.LargeBinary, "jpeg"), schema="bulk")
    op.create_table(
        "photometry",
        _key("object"),
        *_required(sa.Text, "survey", "bands"),
        *_required(sa.Boolean, "is_calibrated"),
        *_required(sa.LargeBinary, "points"),
        schema="bulk",
    )
