import numpy as np
import pytest

from astroclf_core import Query, Queue, import_files, predict
from astroclf_gui.panels.evaluate.age import AgePage
from astroclf_gui.panels.evaluate.populations import PopulationsPage
from astroclf_gui.panels.evaluate.purity import PurityPage
from tests.samples import snana_text, write_text


@pytest.fixture
def reviewer(user, demo):
    project = demo("supernovae")
    spiked = snana_text("spiked", range(0, 60, 2)).replace("END:", "OBS: 56020.01 r 400 2.0")
    import_files(project, write_text(project.folder / "spiked.dat", spiked))
    predict(project)
    user.open(project)
    user.choose(Query(Queue.POOR_FITS))
    return user


def test_a_click_masks_a_point_and_refits_and_can_be_undone(reviewer):
    view, key = reviewer.page.review.inspector.curve_view, reviewer.place.keys[0]
    assert "(poor)" in view.note.text()
    reviewer.click(view.canvas.viewport(), view.position_of(int(view.drawn.curve.flux.argmax())))
    assert reviewer.project.curves([key])[key].masked == {(56020.01, "r")}
    assert view.drawn.fit.reduced_chi2 < 1
    reviewer.press("Right", "Ctrl+Z")
    assert (reviewer.place.current, view.drawn.curve.masked) == (0, set())
    reviewer.press("Ctrl+Y")
    assert view.drawn.curve.is_masked.sum() == 1


def test_magnitudes_residuals_shading_and_another_kernel(reviewer):
    view = reviewer.page.review.inspector.curve_view
    band = view.bands[0]
    assert len(band.residuals.data) == len(band.points.data) == 30
    assert (view.shades[0].isVisible(), view.shades[0].getRegion()[1]) == (True, 56000)
    assert not band.overlay.isVisible()
    brightest = band.points.data["y"].max()
    reviewer.press("K", "M")
    assert band.overlay.isVisible() and "Dashed" in view.note.text()
    assert band.points.data["y"].min() == pytest.approx(23.9 - 2.5 * np.log10(brightest))


def test_every_evaluate_page_draws_its_figures(reviewer):
    purity = reviewer.evaluate(PurityPage)
    assert [s.name for s in purity.by_redshift.series] == [
        "purity",
        "efficiency",
        "figure of merit",
    ]
    purity.threshold.setValue(0)
    assert "efficiency 1.000" in purity.summary.text()
    assert [s.name for s in reviewer.evaluate(AgePage).plot.series] == ["Ia", "II", "Ibc"]
    assert [
        sum(s.y) for s in reviewer.evaluate(PopulationsPage).brightness.series
    ] == pytest.approx([1, 1])
