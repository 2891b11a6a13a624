"""Train: a recipe and its settings, beside the runs so far."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QFrame,
    QLineEdit,
    QScrollArea,
    QSpinBox,
    QStackedWidget,
)

from astroclf_core.domain.objects import Kind
from astroclf_core.domain.runs import Run, RunPlan, RunStatus
from astroclf_core.evaluation.splits import SPLIT_EXAMPLES
from astroclf_core.recipes.registry import RECIPES, recipes_for
from astroclf_gui.state import operations
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.empty_view import EmptyView
from astroclf_gui.widgets.job_progress import JobProgress
from astroclf_gui.widgets.parts import (
    STRETCH,
    PlainTable,
    button,
    column,
    figure,
    holding,
    row,
    text,
)
from astroclf_gui.widgets.settings_form import SettingsForm, add_field, form_layout

_RUN_COLUMNS = ("Run", "Recipe", "Started", "Status", "Labels", "Accuracy", "Macro-F1", "Time")


class TrainPanel(QStackedWidget):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace = workspace
        self._kind: Kind | None = None
        self._runs: list[Run] = []
        self.recipe = QComboBox()
        self._summary = text(role="muted", wrap=True)
        self.form: SettingsForm | None = None
        self._form_slot = column()
        self.where = QLineEdit(placeholderText="all labelled objects")
        self.group = QLineEdit(placeholderText="a catalogue column (optional)")
        self.split = QComboBox(editable=True)
        self.split.addItems(SPLIT_EXAMPLES)
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.start = button("Train", self._train, "primary")
        self.progress = JobProgress(workspace.jobs)
        self.runs = PlainTable(_RUN_COLUMNS, first_figure=4)
        self.runs.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.about_run = text(role="muted", wrap=True)
        self.apply = button("Predict with this run", self._apply)
        self.pin = button("Pin", self._toggle_pin)
        self.pin.setToolTip("A pinned run stays current when others are trained.")
        self._page = holding(self._lay_out())
        self.empty = EmptyView()
        advice = "Import images or light curves and label a few. Then a model takes seconds."
        self.empty.explain("import", "Nothing to train on yet", advice, actions["import"])
        self.addWidget(self._page)
        self.addWidget(self.empty)

        self.recipe.textActivated.connect(lambda name: self._show_recipe(name, {}))
        self.runs.itemSelectionChanged.connect(self._show_selected_run)
        workspace.overview_changed.connect(self._show_overview)
        for signal in (workspace.jobs.started, workspace.jobs.ended):
            signal.connect(self._show_selected_run)
        self._show_overview()

    def _lay_out(self) -> QBoxLayout:
        data = form_layout()
        add_field(data, "Filter", self.where, "Train on, and predict, only objects such as r < 17.")
        add_field(data, "Group by", self.group, "Objects that share a value stay in one fold.")
        add_field(data, "Split", self.split, "How objects are held out for scoring.")
        add_field(data, "Seed", self.seed, "The same seed gives the same run.")
        choices = column(
            self.recipe,
            self._summary,
            text("SETTINGS", "heading"),
            self._form_slot,
            text("DATA AND SCORING", "heading"),
            data,
            row(button("Restore defaults", self._restore_defaults), STRETCH, self.start),
            STRETCH,
        )
        choices.setContentsMargins(0, 0, 12, 0)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(holding(choices))
        scroller.setFixedWidth(400)
        history = column(
            row(text("Runs", "title"), STRETCH, self.pin, self.apply),
            self.progress,
            self.runs,
            self.about_run,
        )
        page = row(column(text("Recipe", "title"), scroller), history, margin=20, spacing=20)
        page.setStretchFactor(history, 1)
        return page

    def _show_overview(self) -> None:
        overview = self._workspace.overview
        kind, current = overview.summary.kind, overview.current_run
        self.setCurrentWidget(self._page if kind else self.empty)
        if kind and kind is not self._kind:
            self._kind = kind
            self.recipe.addItems([recipe.name for recipe in recipes_for(kind)])
            self._show_plan(current.plan if current else RunPlan(self.recipe.currentText(), {}))
        runs = list(reversed(overview.runs.values()))
        is_same_list, self._runs = len(runs) == len(self._runs), runs
        self.runs.fill([self._cells(run) for run in runs])
        if runs and not is_same_list:
            self.runs.selectRow(0)
        self._show_selected_run()

    def _cells(self, run: Run) -> list[str]:
        overview, scores = self._workspace.overview, run.scores
        in_use = "pinned" if overview.is_pinned else "current"
        return [
            str(run.id),
            run.plan.recipe,
            f"{run.started.astimezone():%d %b %H:%M}",
            in_use if run == overview.current_run else run.status.value,
            f"{sum(run.class_counts.values()):,}" if run.class_counts else "–",
            figure(scores["accuracy"] if scores else None),
            figure(scores["macro_f1"] if scores else None),
            "–" if run.seconds is None else f"{run.seconds:,.1f} s",
        ]

    def _show_plan(self, plan: RunPlan) -> None:
        self.recipe.setCurrentText(plan.recipe)
        self._show_recipe(self.recipe.currentText(), plan.settings)
        self.where.setText(plan.where)
        self.group.setText(plan.group or "")
        self.split.setCurrentText(plan.split or SPLIT_EXAMPLES[0])
        self.seed.setValue(plan.seed)

    def _restore_defaults(self) -> None:
        self._show_plan(RunPlan(self.recipe.currentText(), {}))

    def _show_recipe(self, name: str, values: Mapping[str, object]) -> None:
        if self.form is not None:
            self.form.hide()
            self.form.deleteLater()
        self._summary.setText(RECIPES[name].summary)
        self.form = SettingsForm(RECIPES[name].settings.model_json_schema(), values)
        self._form_slot.addWidget(self.form)

    def _selected_run(self) -> Run | None:
        rows = self.runs.selectionModel().selectedRows()
        return self._runs[rows[0].row()] if rows else None

    def _is_pinned(self, run: Run | None) -> bool:
        return self._workspace.overview.is_pinned and run == self._workspace.overview.current_run

    def _show_selected_run(self) -> None:
        run, is_idle = self._selected_run(), not self._workspace.jobs.is_busy
        is_done = run is not None and run.status is RunStatus.DONE
        self.start.setEnabled(is_idle)
        self.apply.setEnabled(is_done and is_idle)
        self.pin.setEnabled(is_done)
        self.pin.setText("Unpin" if self._is_pinned(run) else "Pin")
        if run is None:
            self.about_run.setText("No runs yet. The defaults are a good start: press Train.")
            return
        plan = {**run.plan.settings, **vars(run.plan), "recipe": None, "settings": None}
        listed = ", ".join(f"{k}={v}" for k, v in plan.items() if v not in (None, ""))
        self.about_run.setText(f"{run.describe()}\n{listed}")

    def _train(self) -> None:
        plan = RunPlan(
            self.recipe.currentText(),
            self.form.values() if self.form else {},
            self.seed.value(),
            self.split.currentText().strip(),
            self.where.text().strip(),
            self.group.text().strip() or None,
        )
        operations.train(self._workspace, plan)

    def _apply(self) -> None:
        if run := self._selected_run():
            operations.predict(self._workspace, run.id, run.plan.where)

    def _toggle_pin(self) -> None:
        if run := self._selected_run():
            workspace, wanted = self._workspace, None if self._is_pinned(run) else run.id
            workspace.attempt(lambda: workspace.project.pin(wanted), "The pin was not saved")
            workspace.recount()
