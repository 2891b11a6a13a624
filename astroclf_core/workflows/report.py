"""One page that says what a catalogue rests on: data, settings, scores and label changes."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from astroclf_core.domain.errors import FileError, ProjectError
from astroclf_core.domain.runs import WHOLE, Run, model_rows
from astroclf_core.formats.atomic import replacing
from astroclf_core.formats.web_page import page, table, tag, unit_plot
from astroclf_core.jobs import Job
from astroclf_core.project import Project
from astroclf_core.store import label_history, labels
from astroclf_core.store.audit_sample import audit_sample
from astroclf_core.workflows.audit import audit_predictions
from astroclf_core.workflows.diagnose import Judged, held_out_predictions

_MOST_CHANGES_LISTED = 500


def write_report(
    project: Project, path: Path | str, run: int | None = None, *, job: Job | None = None
) -> Path:
    path = Path(path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise FileError(path, "the name must end in .html")
    parts = list(_data(project))
    if run or project.current_run_id:
        parts += _run(project, project.run(run), job or Job())
    text = page(project.folder.name, [*parts, *_label_changes(project)])
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return path


def _data(project: Project) -> Iterator[str]:
    summary, made = project.summary(), f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    yield tag("p", f"Written by astroclf {version('astroclf')} on {made}.")
    yield tag("h2", "Data")
    yield tag("p", summary.describe())
    yield table(("Class", "Objects"), summary.classes.items())
    yield table(("Labels came from", "Objects"), labels.count_sources(project.database).items())


def _run(project: Project, run: Run, job: Job) -> Iterator[str]:
    yield tag("h2", "Settings")
    yield tag(
        "p", f"{run.describe()} {project.changes_since(run):,} labels have changed since it began."
    )
    plan = {name: value for name, value in vars(run.plan).items() if name != "settings"}
    listed = {
        **plan,
        **run.plan.settings,
        "libraries": ", ".join(map(" ".join, run.versions.items())),
    }
    yield table(
        ("Setting", "Value"),
        ((name, str(value)) for name, value in listed.items() if value not in (None, "")),
    )
    if audit_sample(project.database):
        yield tag("h2", "Scores on the audit sample")
        try:
            yield from _scores(audit_predictions(project, run.id, job=job))
        except ProjectError as error:
            yield tag("p", f"None: {error.cause}.")
    if (scores := run.scores) is None:
        return
    yield tag("h2", "Held-out scores")
    yield from _scores(held_out_predictions(project, run.id))
    pairs = zip(run.classes, project.run_details(run.id).curves[WHOLE], strict=True)
    curves = {name: each for name, each in pairs if each}
    yield unit_plot(
        "ROC",
        "false positive rate",
        "recall",
        {n: (c["false_positive_rate"], c["recall"]) for n, c in curves.items()},
    )
    yield unit_plot(
        "Precision and recall",
        "recall",
        "precision",
        {n: (c["recall"], c["precision"]) for n, c in curves.items()},
    )
    rows = ([name, *row] for name, row in zip(run.classes, scores["confusion"], strict=True))
    yield table(("Label \\ predicted", *run.classes), rows)
    if scores["members"]:
        yield table(("F1 of", "Objects", *run.classes, "Mean"), model_rows(scores))


def _scores(judged: Judged) -> Iterator[str]:
    yield tag("p", judged.basis)
    if judged.keys:
        yield tag(
            "p",
            f"Accuracy {judged.accuracy()} and macro-F1 {judged.macro_f1()}, with 95% intervals.",
        )
        yield table(
            ("Class", "Precision", "Recall", "F1"),
            ([name, *each.values()] for name, each in judged.per_class().items()),
        )
        at, shares = judged.reliability()
        line = list(map(float, at)), [each.value for each in shares]
        yield unit_plot(
            "Reliability", "probability", "share that is right", {"predicted class": line}, True
        )


def _label_changes(project: Project) -> Iterator[str]:
    changes = label_history.changes_by_people(project.database)
    yield tag("h2", "Label changes")
    yield tag("p", f"People have made {len(changes):,} decisions, undoing included.")
    counts = Counter(
        (entry.who, entry.old.text or "none", entry.new.text or "none") for _, entry in changes
    )
    yield table(
        ("Reviewer", "From", "To", "Times"),
        ((*change, count) for change, count in counts.most_common()),
    )
    rows = (
        (
            id_,
            f"{each.when:%Y-%m-%d %H:%M}",
            each.who,
            each.old.text,
            each.new.text,
            "undo" if each.is_reversal else each.new.source,
        )
        for id_, each in changes[: -_MOST_CHANGES_LISTED - 1 : -1]
    )
    yield tag("h3", f"The latest {min(len(changes), _MOST_CHANGES_LISTED):,}")
    yield table(("Object", "UTC", "Reviewer", "From", "To", "How"), rows)
