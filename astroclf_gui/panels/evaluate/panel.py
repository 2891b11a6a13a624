"""A run's headline scores, above a page for each way of looking at it."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QComboBox, QStackedWidget, QTabWidget

from astroclf_core.domain.objects import Kind
from astroclf_core.domain.runs import Evaluation, Run, RunStatus
from astroclf_gui.panels.evaluate.age import AgePage
from astroclf_gui.panels.evaluate.audit import AuditPage
from astroclf_gui.panels.evaluate.compare import ComparePage
from astroclf_gui.panels.evaluate.matrix import MatrixPage
from astroclf_gui.panels.evaluate.members import MembersPage
from astroclf_gui.panels.evaluate.page import Page
from astroclf_gui.panels.evaluate.populations import PopulationsPage
from astroclf_gui.panels.evaluate.purity import PurityPage
from astroclf_gui.panels.evaluate.ranking import RankingPage
from astroclf_gui.panels.evaluate.reliability import ReliabilityPage
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.empty_view import EmptyView
from astroclf_gui.widgets.parts import STRETCH, column, figure, holding, row, text

# Each page's title, and whether it has anything to say of a run in a kind of project.
_PAGES: dict[type[Page], tuple[str, Callable[[Evaluation, Kind | None], object]]] = {
    MatrixPage: ("Confusion", lambda *_: True),
    AuditPage: ("Audit", lambda *_: True),
    RankingPage: ("ROC", lambda *_: True),
    MembersPage: ("Models", lambda scores, _: scores["training"]),
    ReliabilityPage: ("Reliability", lambda *_: True),
    ComparePage: ("Compare", lambda *_: True),
    PurityPage: ("Purity", lambda *_: True),
    AgePage: ("Young objects", lambda scores, _: scores["by_age"]),
    PopulationsPage: ("Populations", lambda _, kind: kind is Kind.LIGHTCURVE),
}
_IMPORTED = "This model was trained elsewhere, so only the audit sample can score it here."


class EvaluatePanel(QStackedWidget):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: object = None
        self.run_choice = QComboBox()
        self.run_choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.headline = {
            name: text(role="figure") for name in ("accuracy", "macro-F1", "held-out objects")
        }
        self._basis, self.staleness = text("", "muted", wrap=True), text("", "warning", wrap=True)
        self.pages: dict[type[Page], Page] = {}
        self.tabs = QTabWidget()

        figures = (column(v, text(name, "muted"), spacing=0) for name, v in self.headline.items())
        top = row(*figures, STRETCH, column(self.run_choice, STRETCH), spacing=40)
        layout = column(top, self._basis, self.staleness, self.tabs, margin=18, spacing=6)
        layout.setStretchFactor(self.tabs, 1)
        self._scores = holding(layout)
        self.empty = EmptyView()
        advice = "Label a few objects of at least two classes, then train. It takes seconds."
        self.empty.explain("chart", "No scores yet", advice, actions["retrain"])
        self.addWidget(self._scores)
        self.addWidget(self.empty)

        self.run_choice.activated.connect(self._show_run)
        workspace.overview_changed.connect(self._list_runs)

    def showEvent(self, event: QShowEvent) -> None:
        self._list_runs()

    def _run(self) -> Run | None:
        return self._workspace.overview.runs.get(self.run_choice.currentData())

    def _list_runs(self) -> None:
        if not self.isVisible():
            return
        overview = self._workspace.overview
        scored = [run for run in reversed(overview.runs.values()) if run.status is RunStatus.DONE]
        current = overview.current_run.id if overview.current_run else None
        if self._listed != (listed := ([(run.id, run.classes) for run in scored], current)):
            self._listed = listed
            self.run_choice.clear()
            for run in scored:
                mark = " (current)" if run.id == current else ""
                self.run_choice.addItem(f"Run {run.id}: {run.plan.recipe}{mark}", run.id)
            self.run_choice.setCurrentIndex(max(self.run_choice.findData(current), 0))
            self.setCurrentWidget(self._scores if scored else self.empty)
            self._show_run()
        self._show_staleness()

    def _show_run(self) -> None:
        if (run := self._run()) is None:
            return
        values, kind = ("–", "–", "0"), self._workspace.overview.summary.kind
        if scores := run.scores:
            values = (
                figure(scores["accuracy"]),
                figure(scores["macro_f1"]),
                f"{scores['objects']:,}",
            )
        for label, value in zip(self.headline.values(), values, strict=True):
            label.setText(value)
        self._basis.setText(_basis(run, scores) if scores else _IMPORTED)
        for page_type, (title, suits) in _PAGES.items():
            if page_type not in self.pages:
                self.pages[page_type] = page_type(self._workspace)
                self.pages[page_type].setContentsMargins(0, 12, 0, 0)
                self.tabs.addTab(self.pages[page_type], title)
            page = self.pages[page_type]
            is_wanted = (
                bool(suits(scores, kind)) if scores else page_type in (AuditPage, ComparePage)
            )
            self.tabs.setTabVisible(self.tabs.indexOf(page), is_wanted)
            if is_wanted:
                page.set_run(run)
        self._show_staleness()

    def _show_staleness(self) -> None:
        overview = self._workspace.overview
        count = overview.corrections if self._run() == overview.current_run else 0
        self.staleness.setVisible(count > 0)
        self.staleness.setText(
            f"{count:,} label{' has' if count == 1 else 's have'} changed since this run. "
            "Retrain (Ctrl+R) to score against the new labels."
        )


def _basis(run: Run, scores: Evaluation) -> str:
    plan = run.plan
    facts = [f"{plan.split} split", f"seed {plan.seed}"]
    facts += [f"grouped by {plan.group}"] if plan.group else []
    facts += [f"where {plan.where}"] if plan.where else []
    f1 = [fold["macro_f1"] for fold in scores["folds"] if fold["macro_f1"] is not None]
    spread = f" Macro-F1 by fold: {min(f1):.3f} to {max(f1):.3f}." if len(f1) > 1 else ""
    return (
        f"Each object was predicted by a model that did not train on it ({', '.join(facts)})."
        f"{spread} Accepted predictions are not scored."
    )
