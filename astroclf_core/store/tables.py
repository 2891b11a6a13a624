"""Today's schema. A change here needs a migration, and a new `REVISION`."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

REVISION = "0001"
BULK = "bulk"

metadata = MetaData()

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", JSON),
)

classes = Table(
    "classes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("identity", Text, nullable=False, unique=True),
    Column("position", Integer, nullable=False),
    Column("key", Text),
    Column("merged_into", Integer),
)

objects = Table(
    "objects",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    # The folded id that the object's file gave, before any folder was added to tell it apart.
    Column("name", Text, nullable=False, index=True),
    Column("content_hash", Text, nullable=False),
    Column("ra", Float),
    Column("dec", Float),
    # The newest row of `label_changes`, repeated so that queues need no join.
    Column("class_id", ForeignKey("classes.id")),
    Column("flag", Text),
    Column("source", Text),
    Column("is_confirmed", Boolean, nullable=False, server_default="0"),
    Index("ix_objects_label", "class_id", "flag"),
)

files = Table(
    "files",
    metadata,
    Column("object", ForeignKey("objects.key"), primary_key=True),
    Column("path", Text, primary_key=True, index=True),  # relative to the project's folder
    Column("hash", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("modified_ns", Integer, nullable=False),
    Column("channel", Text, nullable=False),  # empty unless several files make the image
    sqlite_with_rowid=False,
)

columns = Table(
    "columns",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("is_numeric", Boolean, nullable=False),
    Column("unit", Text, nullable=False),
)

cells = Table(
    "cells",
    metadata,
    Column("column_id", ForeignKey("columns.id"), primary_key=True),
    Column("object", ForeignKey("objects.key"), primary_key=True),
    Column("number", Float),
    Column("text", Text),
    sqlite_with_rowid=False,
)

# Triggers refuse any update or deletion in these two tables.
edits = Table(
    "edits",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("who", Text, nullable=False),
    Column("time", Text, nullable=False),
    Column("is_reversal", Boolean, nullable=False),
)

label_changes = Table(
    "label_changes",
    metadata,
    Column("edit", ForeignKey("edits.id"), primary_key=True),
    Column("object", ForeignKey("objects.key"), primary_key=True, index=True),
    Column("old_class_id", ForeignKey("classes.id")),
    Column("old_flag", Text),
    Column("old_source", Text),
    Column("old_is_confirmed", Boolean, nullable=False),
    Column("new_class_id", ForeignKey("classes.id")),
    Column("new_flag", Text),
    Column("new_source", Text),
    Column("new_is_confirmed", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

# Kept by triggers on `objects`. No class is 0 here, and no flag is empty.
label_counts = Table(
    "label_counts",
    metadata,
    Column("class_id", Integer, primary_key=True),
    Column("flag", Text, primary_key=True),
    Column("count", Integer, nullable=False),
)

notes = Table(
    "notes",
    metadata,
    Column("object", ForeignKey("objects.key"), primary_key=True),
    Column("text", Text, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("object", ForeignKey("objects.key"), primary_key=True),
    Column("place", Integer, nullable=False),  # in a random order
    Column("stratum", Integer, nullable=False),
    Column("stratum_size", Integer, nullable=False),
)

# Another reviewer's label, where it differed. It is open while ours is not confirmed.
conflicts = Table(
    "conflicts",
    metadata,
    Column("object", ForeignKey("objects.key"), primary_key=True),
    Column("who", Text, primary_key=True),
    Column("label", Text, nullable=False),
    sqlite_with_rowid=False,
)

arrivals = Table(
    "arrivals",
    metadata,
    Column("object", ForeignKey("objects.key"), primary_key=True),
    Column("time", Float, nullable=False),
)

masked_points = Table(
    "masked_points",
    metadata,
    Column("object", ForeignKey("objects.key"), primary_key=True),
    Column("mjd", Float, primary_key=True),
    Column("band", Text, primary_key=True),
    sqlite_with_rowid=False,
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("plan", JSON, nullable=False),
    Column("status", Text, nullable=False),
    Column("started", Text, nullable=False),
    Column("seconds", Float),
    Column("class_counts", JSON, nullable=False),  # [class id, training objects] pairs
    Column("scores", JSON),
    Column("versions", JSON, nullable=False),
    Column("last_edit", Integer, nullable=False),
    Column("error", Text),
    Column("imported_from", Text),
    Column("parameters", Integer),
    Column("notes", JSON),
    Column("lock", Text),  # names a file that the training program keeps locked
)

# SQLite has no foreign keys across databases, so the bulk tables hold plain numbers.
thumbnails = Table(
    "thumbnails",
    metadata,
    Column("object", Integer, primary_key=True),
    Column("jpeg", LargeBinary, nullable=False),
    schema=BULK,
)

photometry = Table(
    "photometry",
    metadata,
    Column("object", Integer, primary_key=True),
    Column("survey", Text, nullable=False),
    Column("bands", Text, nullable=False),  # one name a line
    Column("is_calibrated", Boolean, nullable=False),
    Column("points", LargeBinary, nullable=False),
    schema=BULK,
)

# A run's epochs, and its ROC and precision-recall curves.
run_details = Table(
    "run_details",
    metadata,
    Column("run", Integer, primary_key=True),
    Column("details", JSON, nullable=False),
    schema=BULK,
)

# A run's label snapshot and split.
run_labels = Table(
    "run_labels",
    metadata,
    Column("run", Integer, primary_key=True),
    Column("object", Integer, primary_key=True),
    Column("content_hash", Text, nullable=False),
    Column("class_id", Integer, nullable=False),
    Column("is_scored", Boolean, nullable=False),
    Column("fold", Integer),  # the fold that held it out, if any did
    Column("predicted_id", Integer),
    schema=BULK,
    sqlite_with_rowid=False,
)

predictions = Table(
    "predictions",
    metadata,
    Column("run", Integer, primary_key=True),
    Column("object", Integer, primary_key=True),
    Column("problem", Text),
    Column("predicted_id", Integer),
    Column("confidence", Float),
    Column("margin", Float),
    Column("outlier", Float),
    Column("reduced_chi2", Float),
    Column("is_held_out", Boolean, nullable=False),
    Column("probabilities", LargeBinary),  # little-endian float32, in the run's class order
    schema=BULK,
    sqlite_with_rowid=False,
)

doubts = Table(
    "doubts",
    metadata,
    Column("run", Integer, primary_key=True),
    Column("object", Integer, primary_key=True),
    Column("class_id", Integer, nullable=False),
    Column("doubt", Float, nullable=False),
    Column("rival_id", Integer, nullable=False),
    Column("second_id", Integer, nullable=False),
    Column("neighbours", LargeBinary, nullable=False),  # little-endian 64-bit keys
    schema=BULK,
    sqlite_with_rowid=False,
)

# Which run's prediction the catalogue shows for each object.
applied_runs = Table(
    "applied_runs",
    metadata,
    Column("object", Integer, primary_key=True),
    Column("run", Integer, nullable=False),
    schema=BULK,
)
