"""How queues and labels are named on screen."""

from astroclf_core.domain.labels import HistoryEntry, Label, Source
from astroclf_core.domain.objects import Position
from astroclf_core.domain.query import Query, Queue

QUEUE_TITLES = {
    Queue.LIKELY_WRONG: "Likely wrong",
    Queue.MOST_USEFUL: "Most useful next",
    Queue.LEAST_CERTAIN: "Least certain",
    Queue.OUTLIERS: "Outliers",
    Queue.DUPLICATES: "Near duplicates",
    Queue.CHANGED: "Changed",
    Queue.POOR_FITS: "Poor fits",
    Queue.CONFLICTS: "Conflicts",
    Queue.NEW: "New arrivals",
    Queue.AUDIT: "Audit sample",
    Queue.UNLABELLED: "Unlabelled",
    Queue.ALL: "All objects",
    Queue.UNSURE: "Unsure",
    Queue.JUNK: "Junk",
}
ABOUT_THE_AUDIT = (
    "Queues bias the labels, and so the scores. An audit sample is drawn at random, once, labelled "
    "with predictions hidden and never trained on. Its scores are fit to publish."
)
_SOURCES = {
    Source.FILE: "from its file",
    Source.TABLE: "from a table",
    Source.HUMAN: "by a person",
    Source.ACCEPTED: "an accepted prediction",
    Source.AUDIT: "by a person, blind",
}


def queue_icon(queue: Queue) -> str:
    if queue is Queue.NEW:
        return "arrivals"
    return queue.value.replace(" ", "-") if queue in QUEUE_TITLES else "all"


def query_title(query: Query) -> str:
    title = QUEUE_TITLES.get(query.queue, f"Labelled {query.class_name}")
    if query.queue is Queue.CONFUSION:
        title += f", predicted {query.predicted}"
    elif query.queue is Queue.CHANGED and query.run:
        title = f"Changed from run {query.other_run} to run {query.run}"
    elif query.queue in (Queue.SIMILAR, Queue.CHOSEN):
        title = "More like this" if query.queue is Queue.SIMILAR else "Chosen objects"
    return f"{title}, where {query.where}" if query.where else title


def label_phrase(label: Label) -> str:
    return f"{label.text}, {_SOURCES[label.source]}" if label.text and label.source else "no label"


def history_cells(entry: HistoryEntry) -> tuple[str, str]:
    old, new = entry.old.text, entry.new.text or "no label"
    change = f"{new} confirmed" if old == new else f"{old} → {new}" if old else new
    source = entry.new.source
    how = "undo" if entry.is_reversal else source if source is not Source.HUMAN else None
    who = f"{entry.who}, {how}" if how else entry.who
    return f"{entry.when.astimezone():%d %b %H:%M}", f"{change} ({who})"


def sexagesimal(position: Position) -> str:
    tenths = round(position.ra * 2400) % 864_000
    seconds = round(abs(position.dec) * 3600)
    ra = f"{tenths // 36000:02}:{tenths // 600 % 60:02}:{tenths % 600 / 10:04.1f}"
    dec = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{ra} {'−' if position.dec < 0 else '+'}{dec}"
