"""The form for a new run, beside the runs so far."""

from collections.abc import Mapping

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QStackedWidget

from astroclf_core.domain.objects import Kind
from astroclf_core.domain.runs import Run, RunPlan, RunStatus
from astroclf_core.jobs import duration
from astroclf_core.recipes.image_network import ImageNetworkRecipe
from astroclf_core.recipes.registry import RECIPES, recipes_for
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.panels.train.curves import LearningCurves
from astroclf_gui.panels.train.plan_form import PlanForm
from astroclf_gui.panels.train.preview import InputPreview
from astroclf_gui.state import operations
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.empty_view import EmptyView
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

_RUN_COLUMNS = (
    "Run",
    "Recipe",
    "Status",
    "Settings",
    "Labels",
    "Accuracy",
    "Macro-F1",
    "Parameters",
    "Time",
)


class TrainPanel(QStackedWidget):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace = workspace
        self._kind: Kind | None = None
        self._runs: list[Run] = []
        self._loader = Loader(self)
        self.form = PlanForm()
        self.start = button("Train", self._train, "primary")
        self.preview = button("Preview input", self._preview)
        self.runs = PlainTable(_RUN_COLUMNS, first_figure=4)
        self.runs.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.runs.setMinimumHeight(160)
        self.about_run = text(role="muted", wrap=True)
        self.curves = LearningCurves()
        self.apply = button("Predict with this run", self._apply)
        self.pin = button("Pin", self._toggle_pin)
        self.pin.setToolTip("A pinned run stays current when others are trained.")

        buttons = row(
            button("Restore defaults", self.form.restore_defaults),
            self.preview,
            STRETCH,
            self.start,
        )
        heading = row(text("Runs", "title"), STRETCH, self.pin, self.apply)
        history = column(heading, self.runs, self.about_run, self.curves)
        history.setStretchFactor(self.runs, 2)
        history.setStretchFactor(self.curves, 3)
        page = row(
            column(text("Recipe", "title"), self.form, buttons), history, margin=18, spacing=20
        )
        page.setStretchFactor(history, 1)
        self._page, self.empty = holding(page), EmptyView()
        advice = "Import images or light curves and label a few. Then a model takes seconds."
        self.empty.explain("import", "Nothing to train on yet", advice, actions["import"])
        self.addWidget(self._page)
        self.addWidget(self.empty)

        self.form.recipe_changed.connect(self._offer_preview)
        self.runs.itemSelectionChanged.connect(self._show_selected_run)
        workspace.overview_changed.connect(self._show_overview)
        workspace.jobs.started.connect(self._job_started)
        workspace.jobs.ended.connect(self._show_selected_run)
        workspace.jobs.epoch_ended.connect(self.curves.add)
        self.curves.show_history(workspace.jobs.epochs)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_overview()

    def _show_overview(self) -> None:
        if not self.isVisible():
            return
        overview = self._workspace.overview
        kind, current = overview.summary.kind, overview.current_run
        self.setCurrentWidget(self._page if kind else self.empty)
        if kind and kind is not self._kind:
            self._kind = kind
            self.form.recipe.addItems([recipe.name for recipe in recipes_for(kind)])
            self.form.show_plan(
                current.plan if current else RunPlan(self.form.recipe.currentText(), {})
            )
        runs = list(reversed(overview.runs.values()))
        is_same_list, self._runs = len(runs) == len(self._runs), runs
        self.runs.fill([self._cells(run) for run in runs])
        self.runs.setColumnWidth(3, min(self.runs.columnWidth(3), 90))
        if runs and not is_same_list:
            self.runs.selectRow(0)
        self._show_selected_run()

    def _cells(self, run: Run) -> list[str]:
        overview, scores = self._workspace.overview, run.scores
        in_use = "pinned" if overview.is_pinned else "current"
        return [
            str(run.id),
            run.plan.recipe,
            in_use if run == overview.current_run else run.status.value,
            _listed(_changed_settings(run.plan)),
            f"{sum(run.class_counts.values()):,}" if run.class_counts else "–",
            figure(scores["accuracy"] if scores else None),
            figure(scores["macro_f1"] if scores else None),
            f"{run.parameters / 1e6:.2f} M" if run.parameters else "–",
            "–" if run.seconds is None else duration(run.seconds),
        ]

    def _offer_preview(self) -> None:
        self.preview.setVisible(
            isinstance(RECIPES[self.form.recipe.currentText()], ImageNetworkRecipe)
        )

    def _selected_run(self) -> Run | None:
        rows = self.runs.selectionModel().selectedRows()
        return self._runs[rows[0].row()] if rows else None

    def _is_pinned(self, run: Run | None) -> bool:
        return self._workspace.overview.is_pinned and run == self._workspace.overview.current_run

    def _job_started(self) -> None:
        self._loader.forget()
        self.curves.show_history(())
        self._show_selected_run()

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
        plan = {**_changed_settings(run.plan), **vars(run.plan), "recipe": None, "settings": None}
        self.about_run.setText(
            f"{run.describe()}\n{run.started.astimezone():%d %b %H:%M}; {_listed(plan)}"
        )
        if is_idle:
            self._loader.request(
                lambda: self._workspace.project.run_details(run.id).history,
                self.curves.show_history,
            )

    def _train(self) -> None:
        form = self.form
        operations.train(
            self._workspace,
            form.plan(),
            form.device.currentText().strip(),
            form.sweep.text().strip(),
        )

    def _preview(self) -> None:
        InputPreview(self, self._workspace.project, self.form.plan()).open()

    def _apply(self) -> None:
        if run := self._selected_run():
            operations.predict(self._workspace, run.id, run.plan.where)

    def _toggle_pin(self) -> None:
        if run := self._selected_run():
            workspace, wanted = self._workspace, None if self._is_pinned(run) else run.id
            workspace.editor.attempt(lambda: workspace.project.pin(wanted), "The pin was not saved")
            workspace.recount()


def _changed_settings(plan: RunPlan) -> dict[str, object]:
    """Those that differ from the defaults, or from the preset's."""
    preset = {name: value for name, value in plan.settings.items() if name == "preset"}
    usual = RECIPES[plan.recipe].settings.model_validate(preset).model_dump(mode="json")
    changed = {name: value for name, value in plan.settings.items() if value != usual.get(name)}
    return changed if preset.get("preset") == "published" else preset | changed


def _listed(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items() if value not in (None, ""))
