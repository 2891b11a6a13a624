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
        self._schema = schema
        self.editors: dict[str, QWidget] = {}
        layout = form_layout()
        for name, field in schema["properties"].items():
            self.editors[name] = _editor(field)
            _show(self.editors[name], values.get(name, field.get("default")))
            title = name.replace("_", " ").capitalize()
            add_field(layout, title, self.editors[name], field.get("description", ""))
        self.setLayout(layout)
        if isinstance(preset := self.editors.get("preset"), QComboBox):
            preset.textActivated.connect(self._apply_preset)

    def _apply_preset(self, chosen: str) -> None:
        presets = self._schema["presets"]
        for name in {name for changes in presets.values() for name in changes}:
            default = self._schema["properties"][name]["default"]
            _show(self.editors[name], presets.get(chosen, {}).get(name, default))

    def values(self) -> dict[str, Any]:
        return {name: _value(editor) for name, editor in self.editors.items()}


def _editor(field: Mapping[str, Any]) -> QWidget:
    if "enum" in field:
        choices = QComboBox()
        for choice in field["enum"]:
            choices.addItem(str(choice), choice)
        return choices
    if field.get("type") == "integer":
        return QSpinBox(
            minimum=field.get("minimum", 0), maximum=field.get("maximum", _LARGEST_INTEGER)
        )
    return QCheckBox() if field.get("type") == "boolean" else QLineEdit()


def _show(editor: QWidget, value: Any) -> None:
    match editor:
        case QComboBox():
            editor.setCurrentText(str(value))
        case QCheckBox():
            editor.setChecked(value)
        case QSpinBox():
            editor.setValue(value)
        case QLineEdit():
            editor.setText(value if isinstance(value, str) else f"{value:g}")
            editor.setCursorPosition(0)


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
