"""A form generated from a JSON schema, so that a new setting needs no work in the window."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from astroclf_gui.widgets.parts import text, tooltip

_LARGEST_INTEGER = 2**31 - 1
_LABEL_WIDTH = 150


def form_layout() -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def add_field(layout: QFormLayout, title: str, editor: QWidget, description: str = "") -> None:
    label = text(title)
    label.setMinimumWidth(_LABEL_WIDTH)
    label.setBuddy(editor)
    for part in (label, editor):
        part.setToolTip(tooltip(description))
    layout.addRow(label, editor)


class SettingsForm(QWidget):
    """Values come back as typed. The recipe checks them, as it checks those of `--set`."""

    def __init__(self, schema: Mapping[str, Any], values: Mapping[str, Any]) -> None:
        super().__init__()
        self.editors: dict[str, QWidget] = {}
        layout = form_layout()
        for name, field in schema["properties"].items():
            self.editors[name] = _editor(field, values.get(name, field.get("default")))
            title = name.replace("_", " ").capitalize()
            add_field(layout, title, self.editors[name], field.get("description", ""))
        self.setLayout(layout)

    def values(self) -> dict[str, Any]:
        return {name: _value(editor) for name, editor in self.editors.items()}


def _editor(field: Mapping[str, Any], value: Any) -> QWidget:
    if "enum" in field:
        choices = QComboBox()
        for choice in field["enum"]:
            choices.addItem(str(choice), choice)
        choices.setCurrentText(str(value))
        return choices
    if field.get("type") == "boolean":
        box = QCheckBox()
        box.setChecked(value)
        return box
    if field.get("type") == "integer":
        number = QSpinBox()
        number.setRange(field.get("minimum", 0), field.get("maximum", _LARGEST_INTEGER))
        number.setValue(value)
        return number
    return QLineEdit(f"{value:g}" if isinstance(value, float) else value)


def _value(editor: QWidget) -> Any:
    match editor:
        case QComboBox():
            return editor.currentData()
        case QCheckBox():
            return editor.isChecked()
        case QSpinBox():
            return editor.value()
        case QLineEdit():
            return editor.text().strip()
