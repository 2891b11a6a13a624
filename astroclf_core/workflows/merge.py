"""Taking in another reviewer's labels. Where two people differ, nothing is decided by machine."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from astroclf_core.domain.errors import FileError
from astroclf_core.domain.labels import (
    ConflictChange,
    Flag,
    Label,
    LabelChange,
    LabelEdit,
    Source,
    class_identity,
)
from astroclf_core.formats.tables import read_table
from astroclf_core.project import Project
from astroclf_core.store import classes, conflicts, label_history, labels, objects

Theirs = dict[str, tuple[Label, str]]
"""By id: a label, and who gave it."""


@dataclass(frozen=True)
class MergeReport:
    edit: LabelEdit
    adopted: int
    """Labels for objects that no person had labelled here."""
    pairs: dict[tuple[str, str], int]
    """Objects that both labelled, by our label and theirs."""
    conflicts: int
    unknown: list[str]

    @property
    def agreement(self) -> float | None:
        total = sum(self.pairs.values())
        return (
            sum(n for (ours, theirs), n in self.pairs.items() if ours == theirs) / total
            if total
            else None
        )

    @property
    def kappa(self) -> float | None:
        """Cohen's: agreement beyond chance."""
        pairs, total = self.pairs.items(), sum(self.pairs.values())
        by_chance = sum(
            n * m for (ours, _), n in pairs for (_, theirs), m in pairs if ours == theirs
        )
        if self.agreement is None or by_chance == total**2:
            return None
        return (self.agreement - by_chance / total**2) / (1 - by_chance / total**2)

    def describe(self) -> str:
        text = f"{self.adopted:,} labels taken in."
        if self.agreement is not None:
            kappa = "" if self.kappa is None else f" (κ {self.kappa:.2f})"
            text += (
                f" You agree on {self.agreement:.0%} of the {sum(self.pairs.values()):,} that you "
                f"both labelled{kappa}."
            )
        if self.conflicts:
            text += f" {self.conflicts:,} new conflicts are in their queue."
        if self.unknown:
            text += f" {len(self.unknown):,} ids are not in this project."
        return text


def merge_labels(project: Project, other: Path | str, reviewer: str | None = None) -> MergeReport:
    """`other` is a project, or a catalogue exported from one. Only people's labels are taken."""
    other = Path(other)
    theirs = _of_project(other, project) if Project.exists(other) else _of_catalogue(other, project)
    keys = objects.keys_by_id(project.database, theirs)
    ours = {record.id: record for record in project.records(list(keys.values()))}
    if not ours:
        raise FileError(
            other, "it holds no new label that a person gave to an object of this project"
        )
    today = classes.heirs_by_identity(classes.class_rows(project.database))
    spelling = {identity: heir.name for identity, heir in today.items()}
    known = conflicts.conflicts_of(project.database, keys.values())
    pairs: Counter[tuple[str, str]] = Counter()
    adopted: defaultdict[str, dict[int, Label]] = defaultdict(dict)
    disputed = []
    for id_, record in ours.items():
        (label, who), mine = theirs[id_], record.blinded().label
        who = reviewer or who
        text = label.flag or spelling.get(class_identity(label.text), label.text)
        if mine.source not in (Source.HUMAN, Source.AUDIT) or not mine.text:
            # Only a label that was given blind can count in the audit.
            if not record.is_audit or label.source is Source.AUDIT:
                adopted[who][record.key] = Label(label.class_name, label.flag, Source.HUMAN)
            continue
        pairs[mine.text, text] += 1
        if mine.text != text and (former := known.get((record.key, who))) != text:
            disputed.append(ConflictChange(record.key, who, former, text))
    changes: list[LabelChange] = []
    with project.database.writing() as connection:
        for who, wanted in adopted.items():
            changes += labels.put_labels(connection, wanted, who).changes
        reopened = labels.reopen(connection, [each.key for each in disputed], project.reviewer)
        conflicts.change_conflicts(connection, disputed)
    return MergeReport(
        LabelEdit((*changes, *reopened.changes), conflicts=tuple(disputed)),
        len(changes),
        dict(pairs),
        len(disputed),
        [each for each in theirs if each not in keys],
    )


def _of_project(folder: Path, ours: Project) -> Theirs:
    with Project.open(folder, back_up=False) as other:
        given = label_history.personal_labels(other.database, ours.database)
        return {record.id: given[record.key] for record in other.records(list(given))}


def _of_catalogue(path: Path, ours: Project) -> Theirs:
    table = read_table(path, is_id=lambda cell: bool(objects.keys_by_id(ours.database, [cell])))
    ids, names = table.columns[table.find("id")], table.columns[table.find("label")]
    sources = table.columns.get("label_source", [Source.HUMAN] * len(table))
    flags = table.columns.get("flag", [""] * len(table))
    return {
        id_: (Label(name or None, None if name else Flag(flag), Source(source)), path.stem)
        for id_, name, flag, source in zip(ids, names, flags, sources, strict=True)
        if source in (Source.HUMAN, Source.AUDIT) and (name or flag in tuple(Flag))
    }
