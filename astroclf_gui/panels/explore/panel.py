"""Any two quantities as a scatter plot, or one as a histogram. A lasso opens the objects."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

import astroclf_core as engine
from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.query import Query, Queue
from astroclf_core.workflows.explore import MAP_AXES, Points, inside
from astroclf_core.workflows.space import is_mapped
from astroclf_gui.bridge.loader import Loader
from astroclf_gui.state.workspace import Workspace
from astroclf_gui.widgets.parts import STRETCH, ElidedText, button, column, row, text
from astroclf_gui.widgets.plots import LinePlot, Series
from astroclf_gui.widgets.scatter import MOST_DRAWN, LassoBox, ScatterPlot
from astroclf_gui.widgets.theme import mixed, theme

HISTOGRAM = "(histogram)"

_COLOURINGS = {
    "label": ("label",),
    "prediction": ("prediction",),
    "split": ("split",),
    "label beside prediction": ("label", "prediction"),
}
_BUILT_IN = ("confidence", "doubt", "outlier", "ra", "dec")
_BINS = 40


class ExplorePanel(QWidget):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace, self._loader = workspace, Loader(self)
        self.points: Points | None = None
        self._shown: list[str] = []
        self.across = QComboBox(editable=True)
        self.up = QComboBox(editable=True)
        self.colour = QComboBox()
        self.colour.addItems(list(_COLOURINGS))
        self.note = ElidedText("muted")
        self.scatters, self._bars = [ScatterPlot(), ScatterPlot()], LassoBox()
        self.histogram = LinePlot("", "", "objects", self._bars)
        self.scatters[1].box.setXLink(self.scatters[0].box)
        self.scatters[1].box.setYLink(self.scatters[0].box)
        for choice in (self.across, self.up):
            choice.setMinimumWidth(170)
            choice.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            choice.setToolTip("Pick a column, or type arithmetic such as g - r and press Enter.")
            choice.activated.connect(self._read)
            if editor := choice.lineEdit():
                editor.returnPressed.connect(self._read)
        axes = (
            text("Across"),
            self.across,
            8,
            text("Up"),
            self.up,
            8,
            text("Colour by"),
            self.colour,
        )
        plots = row(*self.scatters, self.histogram, spacing=16)
        layout = column(
            row(*axes, STRETCH, button("Reset zoom", self.scatters[0].fit)),
            plots,
            row(self.note),
            margin=16,
        )
        layout.setStretchFactor(plots, 1)
        self.setLayout(layout)
        for plot in (self.scatters[1], self.histogram):
            plot.hide()
        for box in (self._bars, *(each.box for each in self.scatters)):
            box.lassoed.connect(self._open)
        self.colour.activated.connect(self._draw)
        self._loader.failed.connect(lambda failure: self.note.setText(failure.message))
        theme.changed.connect(self._draw)
        workspace.overview_changed.connect(self._read_if_measured)

    def showEvent(self, event: QShowEvent) -> None:
        names = [each.name for each in self._workspace.project.columns if each.is_numeric]
        for choice, first in ((self.across, MAP_AXES[:1]), (self.up, (MAP_AXES[1], HISTOGRAM))):
            chosen = choice.currentText() or first[0]
            choice.clear()
            choice.addItems([*first, *names, *_BUILT_IN])
            choice.setCurrentText(chosen)
        self._read()

    def _read_if_measured(self) -> None:
        """A map that was cancelled must not start again by itself."""
        needs_map = bool(set(self._shown) & set(MAP_AXES)) and not is_mapped(
            self._workspace.project
        )
        if self.isVisible() and not needs_map:
            self._read()

    def _read(self) -> None:
        workspace, where = self._workspace, self._workspace.listing.place.query.where
        wanted = [
            each
            for choice in (self.across, self.up)
            if (each := choice.currentText().strip()) not in ("", HISTOGRAM)
        ]
        if not workspace.overview.summary.objects or not wanted:
            self.note.setText("Import some objects, and pick what to plot.")
            return
        is_new, self._shown = wanted != self._shown, wanted

        def read(job: engine.Job | None = None) -> tuple[list[str], Points]:
            return wanted, engine.explore(
                workspace.project, *wanted, where=where, job=job
            ).shuffled()

        if set(wanted) & set(MAP_AXES) and not is_mapped(workspace.project):
            self.note.setText("Measuring every object for the map. It is done once.")
            if not workspace.jobs.is_busy or self.points is None:
                workspace.jobs.start("Drawing the map", read, self._take)
        else:
            if is_new:
                self.note.setText("Reading the catalogue…")
            self._loader.request(read, self._take)

    def _take(self, found: tuple[list[str], Points]) -> None:
        if found[0] != self._shown:
            return
        old, points = self.points, found[1]
        is_same = old is not None and np.array_equal(old.values, points.values)
        # The same array keeps the zoom.
        self.points = points._replace(values=old.values) if old and is_same else points
        self._draw()

    def _draw(self) -> None:
        if (points := self.points) is None or len(points.values) != len(self._shown):
            return
        is_scatter, colourings = len(points.values) == 2, _COLOURINGS[self.colour.currentText()]
        self.histogram.setVisible(not is_scatter)
        for number, plot in enumerate(self.scatters):
            plot.setVisible(is_scatter and number < len(colourings))
        faint = mixed(theme.colour("base"), theme.colour("muted"), 0.5)
        for plot, by in zip(self.scatters, colourings if is_scatter else (), strict=False):
            names, place, rest = points.colourings[by]
            groups = [
                (rest, faint),
                *((name, theme.class_colour(n)) for n, name in enumerate(names)),
            ]
            plot.title.setText(f"By {by}")
            plot.show_points(points.values, place + 1, groups, (self._shown[0], self._shown[1]))
        if not is_scatter:
            self._draw_histogram(points, colourings)
        where, count = self._workspace.listing.place.query.where, len(points.keys)
        is_thinned = is_scatter and count > MOST_DRAWN
        drawn = f", of which at most {MOST_DRAWN:,} are drawn" if is_thinned else ""
        advice = "Drag around some to review them; scroll to zoom, Shift+drag to pan."
        self.note.setText(
            f"{count:,} objects{where and f' where {where}'}{drawn}. "
            f"{advice if count else 'None has these values.'}"
        )

    def _draw_histogram(self, points: Points, colourings: tuple[str, ...]) -> None:
        values, series = points.values[0], []
        edges = np.histogram_bin_edges(values, _BINS)
        for dash, by in enumerate(colourings):
            names, place, rest = points.colourings[by]
            for number, name in (*enumerate(names), (-1, rest)):
                if (place == number).any():
                    title = f"{name} ({by})" if len(colourings) > 1 else name
                    series.append(
                        Series(
                            title,
                            edges,
                            np.histogram(values[place == number], edges)[0],
                            number,
                            dash,
                        )
                    )
        self.histogram.title.setText(f"By {' and '.join(colourings)}")
        self.histogram.labels = (self._shown[0], "objects")
        self.histogram.plot(series)

    def _open(self, lasso: Floats) -> None:
        if (points := self.points) is None:
            return
        x = points.values[0]
        is_in_range = (x >= lasso[:, 0].min()) & (x <= lasso[:, 0].max())
        keys = points.keys[
            inside(lasso, x, points.values[1]) if len(points.values) == 2 else is_in_range
        ]
        if len(keys):
            self._workspace.show(Query(Queue.CHOSEN, keys=tuple(np.sort(keys).tolist())))
