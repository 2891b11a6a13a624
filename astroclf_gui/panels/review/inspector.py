"""The object under the cursor: its large view, probabilities, catalogue values and history."""

from dataclasses import dataclass
from functools import cached_property, partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from astroclf_core.domain.errors import FileError
from astroclf_core.domain.fits import KernelName
from astroclf_core.domain.image import Image
from astroclf_core.domain.labels import HistoryEntry, Source
from astroclf_core.domain.objects import REGION_COLUMN, CatalogueValue, Column, Kind
from astroclf_core.domain.records import OK, UNUSUAL, ObjectRecord
from astroclf_core.imaging.thumbnails import from_thumbnail
from astroclf_core.lightcurves.display import DrawnCurve, with_fit
from astroclf_core.project import Project
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.panels.review.attention import Attention
from astroclf_gui.panels.review.frame_strip import FrameStrip
from astroclf_gui.state.wording import history_cells, label_phrase, sexagesimal
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.curve_view import CurveView
from astroclf_gui.widgets.image_view import ImageView, Look, Rendering
from astroclf_gui.widgets.parts import ElidedText, PlainTable, column, holding, row, text
from astroclf_gui.widgets.probability_bars import ProbabilityBars
from astroclf_gui.widgets.theme import theme


@dataclass(frozen=True, eq=False)
class Details:
    record: ObjectRecord
    values: dict[Column, CatalogueValue]
    history: list[HistoryEntry]
    content: DrawnCurve | tuple[Image | None, Rendering, str]
    remarks: list[tuple[str, str]]
    """The note, and other reviewers' labels."""


def _read_details(project: Project, key: int, look: Look, overlay: KernelName | None) -> Details:
    content: DrawnCurve | tuple[Image | None, Rendering, str]
    if project.kind is Kind.LIGHTCURVE:
        content = with_fit(project.curves([key])[key], project.band_table(), overlay)
    else:
        try:
            image = project.image(key)
            content = image, look.of(image), ""
        except FileError as error:
            jpeg = project.thumbnails([key]).get(key)
            note = f"Thumbnail only. {error.path.name}: {error.cause}"
            content = None, Rendering([from_thumbnail(jpeg)] if jpeg else []), note
    record = project.records([key])[0].blinded()
    history = [
        each
        for each in project.history(key)
        if not record.is_audit or each.new.source is Source.AUDIT
    ]
    remarks = [("note", note)] if (note := project.note(key)) else []
    remarks += [(who, f"says {label}") for who, label in project.conflicts(key).items()]
    is_hidden = record.is_audit and not record.label.text
    return Details(record, project.values(key), history, content, [] if is_hidden else remarks)


class Inspector(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.details: Details | None = None
        self.loader = Loader(self)
        self.title = ElidedText("title")
        self._position = text(role="muted")
        self._position.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._position.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.image_view = ImageView()
        self._views = QStackedWidget()
        self._views.setMinimumHeight(200)
        self._views.addWidget(self.image_view)
        self.attention = Attention(workspace, self.image_view)
        self.strip = FrameStrip(workspace)
        self.bars = ProbabilityBars()
        self.verdict = ElidedText("muted")
        self.facts = PlainTable(("", ""))
        self.facts.horizontalHeader().hide()
        self.facts.horizontalHeader().setStretchLastSection(True)
        self.facts.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.facts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        header = row(self.title, self._position)
        upper = column(header, self._views, self.attention, self.strip, margin=10)
        upper.setStretchFactor(self._views, 1)
        lower = column(self.bars, self.verdict, self.facts, margin=10, spacing=6)
        lower.setStretchFactor(self.verdict, 0)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        splitter.setObjectName("inspector")
        for part in (upper, lower):
            splitter.addWidget(holding(part))
        splitter.setSizes([6800, 3200])
        self.setLayout(column(splitter))
        self.setMinimumWidth(320)

        self.loader.failed.connect(workspace.failed)
        for signal in (self.image_view.look_changed, self.attention.changed):
            signal.connect(self._request)
        self.bars.chosen.connect(workspace.editor.label)
        workspace.listing.selection_changed.connect(self._follow_selection)
        # A label is followed at once by a move, which must not wait for a read of the old object.
        self._reread = QTimer(self, singleShot=True, interval=0)
        self._reread.timeout.connect(self._request)
        workspace.objects_changed.connect(self._reread.start)
        workspace.overview_changed.connect(self._show_facts)
        theme.changed.connect(self._show_facts)

    @cached_property
    def curve_view(self) -> CurveView:
        """Slow to build, and a project of images never needs it."""
        self._views.addWidget(view := CurveView())
        view.overlay_changed.connect(self._request)
        view.point_clicked.connect(self._toggle_mask)
        return view

    def zoom(self, factor: float) -> None:
        self._view().zoom(factor)

    def fit(self) -> None:
        self._view().fit()

    def _view(self) -> ImageView | CurveView:
        return self.curve_view if self._views.currentIndex() else self.image_view

    def _follow_selection(self) -> None:
        listing = self._workspace.listing
        if not (
            listing.place.stretch
            and self.details
            and self.details.record.key == listing.current_key
        ):
            self._request()

    def _request(self) -> None:
        self._reread.stop()
        project, look = self._workspace.project, self.image_view.look
        overlay = self.curve_view.overlay if self._views.currentIndex() else None
        if (key := self._workspace.listing.current_key) is not None:
            read = partial(_read_details, project, key, look, overlay)
            self.loader.request(read, self._show)

    def _toggle_mask(self, point: int) -> None:
        if self.details and self.curve_view.drawn:
            curve = self.curve_view.drawn.curve
            epoch = curve.epochs()[point]
            self._workspace.editor.mask(self.details.record.key, epoch, epoch not in curve.masked)

    def _show(self, details: Details) -> None:
        is_same = self.details is not None and self.details.record.key == details.record.key
        self.details, record = details, details.record
        self.title.setText(record.id)
        self._position.setText(sexagesimal(record.position) if record.position else "")
        if isinstance(details.content, DrawnCurve):
            self._views.setCurrentWidget(self.curve_view)
            self.curve_view.show_curve(details.content, keep_zoom=is_same)
        else:
            self.image_view.show_image(*details.content)
            self.attention.explain(None if record.is_audit else record.key)
            self.strip.show_frames_of(
                record.key, any(each.name == REGION_COLUMN for each in details.values)
            )
        self._show_facts()

    def _show_facts(self) -> None:
        if self.details is None:
            return
        record, classes = self.details.record, self._workspace.overview.class_keys
        probabilities = record.prediction.probabilities if record.prediction else {}
        self.bars.show_probabilities(classes, probabilities, record.label.class_name)
        self.verdict.setText(
            _verdict(record) if classes else "No classes yet. Press L to name one."
        )
        rows = [("label", label_phrase(record.label)), *self.details.remarks]
        rows += map(history_cells, reversed(self.details.history))
        rows += [(each.name, _shown(value, each)) for each, value in self.details.values.items()]
        self.facts.fill(rows)
        self.facts.setColumnWidth(0, min(self.facts.columnWidth(0) + 8, self.width() // 2))
        for line in range(len(rows)):
            if cell := self.facts.item(line, 0):
                cell.setForeground(theme.colour("muted"))


def _verdict(record: ObjectRecord) -> str:
    prediction = record.prediction
    if record.is_audit:
        return "Audit sample: predictions and earlier labels are hidden."
    if prediction is None:
        return "No prediction yet."
    if prediction.status != OK:
        return f"No prediction: {prediction.status}."
    basis = "did not train on" if prediction.is_held_out else "trained on"
    if (prediction.outlier or 0) > UNUSUAL:
        return f"Run {prediction.run}: unlike anything that it trained on."
    return f"Run {prediction.run}, from a model that {basis} this object."


def _shown(value: CatalogueValue, of: Column) -> str:
    return f"{value if isinstance(value, str) else format(value, '.10g')} {of.unit}".rstrip()
