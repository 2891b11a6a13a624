"""Everything that decides a run: the recipe, its settings, the data and the split."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QScrollArea, QSpinBox, QWidget

from astroclf_core.domain.runs import RunPlan
from astroclf_core.evaluation.splits import SPLIT_EXAMPLES
from astroclf_core.recipes.registry import RECIPES
from astroclf_gui.widgets.parts import STRETCH, column, holding, text
from astroclf_gui.widgets.settings_form import SettingsForm, add_field, form_layout


class PlanForm(QWidget):
    recipe_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.recipe = QComboBox()
        self._summary = text(role="muted", wrap=True)
        self.settings: SettingsForm | None = None
        self._settings_slot = column()
        self.where = QLineEdit(placeholderText="all labelled objects")
        self.group = QLineEdit(placeholderText="a catalogue column (optional)")
        self.split = QComboBox(editable=True)
        self.split.addItems(SPLIT_EXAMPLES)
        self.seed = QSpinBox(maximum=2**30)
        self.device = QComboBox(editable=True)
        self.device.addItems(["auto", "cpu", "cuda", "mps"])
        self.sweep = QLineEdit(placeholderText="such as optimiser=adam,sgd")
        data = form_layout()
        add_field(data, "Filter", self.where, "Train on, and predict, only objects such as r < 17.")
        add_field(data, "Group by", self.group, "Objects that share a value stay in one fold.")
        add_field(data, "Split", self.split, "How objects are held out for scoring.")
        add_field(data, "Seed", self.seed, "The same seed gives the same run.")
        add_field(data, "Device", self.device, "Where networks run.")
        add_field(data, "Sweep", self.sweep, "Train a run for each value of one setting.")
        fields = column(
            text("SETTINGS", "heading"),
            self._settings_slot,
            text("DATA AND SCORING", "heading"),
            data,
            STRETCH,
        )
        fields.setContentsMargins(0, 0, 12, 0)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(holding(fields))
        self.setLayout(column(self.recipe, self._summary, scroller))
        self.setFixedWidth(400)
        self.recipe.textActivated.connect(self._choose_recipe)

    def plan(self) -> RunPlan:
        return RunPlan(
            self.recipe.currentText(),
            self.settings.values() if self.settings else {},
            self.seed.value(),
            self.split.currentText().strip(),
            self.where.text().strip(),
            self.group.text().strip() or None,
        )

    def show_plan(self, plan: RunPlan) -> None:
        self.recipe.setCurrentText(plan.recipe)
        self._choose_recipe(self.recipe.currentText(), plan.settings)
        self.where.setText(plan.where)
        self.group.setText(plan.group or "")
        self.split.setCurrentText(plan.split or self.split.currentText())
        self.seed.setValue(plan.seed)

    def restore_defaults(self) -> None:
        self.sweep.clear()
        self.show_plan(RunPlan(self.recipe.currentText(), {}))

    def _choose_recipe(self, name: str, values: Mapping[str, object] | None = None) -> None:
        if self.settings is not None:
            self.settings.hide()
            self.settings.deleteLater()
        recipe = RECIPES[name]
        self._summary.setText(recipe.summary)
        self.split.setCurrentText(recipe.default_split)
        self.settings = SettingsForm(recipe.settings.model_json_schema(), values or {})
        self._settings_slot.addWidget(self.settings)
        self.recipe_changed.emit()
