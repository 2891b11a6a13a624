"""Grad-CAM over the image, or feature maps in its place, at a chosen layer."""

from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QWidget

import astroclf_core as engine
from astroclf_core.imaging.overlays import montage
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.image_view import ImageView, Rendering
from astroclf_gui.widgets.parts import ElidedText, row, text

if TYPE_CHECKING:
    from astroclf_core.workflows.explain import Explainer, Explanation

Mode = Literal["heat", "maps"]


class Attention(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace, view: ImageView) -> None:
        super().__init__()
        self._workspace, self._view = workspace, view
        self.mode: Mode | None = None
        self._explainer: Explainer | None = None
        self._loader = Loader(self)
        self.layer, self.note = QComboBox(), ElidedText("muted")
        self.layer.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.layer.setToolTip("The layer")
        self.layer.setMaximumWidth(220)
        self.layer.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setLayout(row(text("Layer", "muted"), self.layer, self.note))
        self.layer.activated.connect(self.changed)
        self._loader.failed.connect(lambda failure: self.note.setText(failure.message))
        self.hide()

    def toggle(self, mode: Mode) -> None:
        self.mode = None if mode == self.mode else mode
        self.setVisible(self.mode is not None)
        self.layer.setVisible(self.layer.count() > 0)
        self.changed.emit()

    def explain(self, key: int | None) -> None:
        """For the object that the view has just been given, or for none."""
        self._loader.forget()
        if self.mode is None:
            return
        self.note.setText("Asking the network…" if key else "Hidden for this object.")
        project, layer = self._workspace.project, self.layer.currentText()

        def read(key: int) -> "tuple[Explainer, Explanation]":
            explainer = self._explainer
            if explainer is None or explainer.run.id != project.current_run_id:
                explainer = self._explainer = engine.Explainer(project)
            return explainer, explainer.explain(key, layer if layer in explainer.layers else None)

        if key:
            self._loader.request(lambda: read(key), self._show)

    def _show(self, answer: "tuple[Explainer, Explanation]") -> None:
        explainer, found = answer
        self.layer.clear()
        self.layer.addItems(explainer.layers)
        self.layer.setCurrentText(found.layer)
        self.layer.show()
        if self.mode == "heat":
            self._view.show_heat(found.heat, found.side)
            self.note.setText(f"Evidence for {found.class_name}")
        else:
            self._view.show_rendering(Rendering([montage(found.maps)]))
            self.note.setText(f"The maps that weigh most for {found.class_name}")
