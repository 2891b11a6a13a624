"""Labels from catalogue columns: ranges of a T type, or cuts on vote fractions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.labels import Label, Source, class_identity
from astroclf_core.domain.query import Query
from astroclf_core.jobs import Job, batches
from astroclf_core.project import Project
from astroclf_core.store import labels

_LABELS_PER_COMMIT = 5000


@dataclass(frozen=True)
class RuleReport:
    passed: dict[str, int]
    """Objects that pass each class's rule and no other."""
    overlapping: list[str]
    """The ids of those that pass several. They are left as they were."""
    protected: int

    def describe(self) -> str:
        parts = [f"{count:,} {name}" for name, count in self.passed.items()]
        if self.overlapping:
            parts.append(f"{len(self.overlapping):,} left alone for passing several rules")
        if self.protected:
            parts.append(f"{self.protected:,} kept a person's label")
        return ", ".join(parts) + "."


def parse_rules(lines: Iterable[str]) -> dict[str, str]:
    """Each line is CLASS: FILTER. Two lines for one class are alternatives."""
    rules: dict[str, tuple[str, str]] = {}
    for line in filter(str.strip, lines):
        name, _, where = map(str.strip, line.partition(":"))
        if not name or not where:
            raise SettingError(
                f"rule '{line}': write it as CLASS: FILTER, as in spiral: 0 <= T <= 9"
            )
        name, other = rules.get(class_identity(name), (name, ""))
        rules[class_identity(name)] = name, f"({other}) or ({where})" if other else where
    return dict(rules.values())


def label_by_rules(
    project: Project, rules: Mapping[str, str], *, job: Job | None = None
) -> RuleReport:
    """`rules` gives a filter for each class. These labels rank as a table's do."""
    job, found = job or Job(), defaultdict(list)
    job.begin("Applying the rules", len(rules))
    for name, where in rules.items():
        if not where.strip():
            raise SettingError(f"the rule for '{name}' is empty")
        for key in project.select(Query(where=where)):
            found[key].append(name)
        job.advance()
    project.add_classes(rules)
    wanted = {
        key: Label(names[0], source=Source.TABLE) for key, names in found.items() if len(names) == 1
    }
    protected = sum(
        len(labels.set_labels(project.database, dict(batch), project.reviewer).protected)
        for batch in batches(wanted.items(), _LABELS_PER_COMMIT)
    )
    passed = {name: sum(label.class_name == name for label in wanted.values()) for name in rules}
    overlapping = project.records([key for key in found if key not in wanted])
    return RuleReport(passed, [record.id for record in overlapping], protected)
