import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import astroclf_core as ac
from astroclf_core.domain.image import SOLAR_CHANNELS, Image
from astroclf_core.evaluation.fusion import corrected, fused
from astroclf_core.imaging.preparation import Preparation
from astroclf_core.recipes.dual_model import _thinned
from astroclf_core.workflows.planning import plan_run
from tests.samples import catalogue

SMALL = {
    "preset": "laptop",
    "side": 32,
    "small_side": 64,
    "epochs": 1,
    "branch_epochs": 1,
    "small_epochs": 1,
}


@pytest.mark.parametrize(("shape", "is_picture"), [((30, 120), False), ((90, 40), True)])
def test_zero_field_stays_zero_and_signs_stay(shape, is_picture):
    height, width = shape
    field = np.zeros(shape, "f4")
    field[:8, :8], field[-8:, -8:] = 100, -20  # lopsided, and at the very ends of the patch
    limb_darkened = np.tile(np.linspace(200, 140, width, dtype="f4"), (height, 1))
    image = Image(np.stack([limb_darkened, field + 40 * is_picture]), SOLAR_CHANNELS, is_picture)
    darkness, fed = Preparation(60, "object").suited_to([image])(image)
    assert np.abs(darkness).max() < 0.01
    assert np.median(np.abs(fed)) == fed[30, 30] == 0
    assert fed[:30, :30].sum() > -fed[30:, 30:].sum() > 0


@pytest.mark.parametrize("split", [None, "holdout-25", "time-5"])
def test_a_region_is_never_on_two_sides(demo, split):
    project = demo("sunspots")
    task = plan_run(project, split=split).task
    regions = np.array(
        list(map(project.column("active_region", task.labelled.keys).get, task.labelled.keys))
    )
    for fold in task.folds:
        assert sum(len(set(regions[rows])) for rows in fold) == len(set(regions))


def test_time_blocks_rotate_three_to_one_to_one(demo):
    task = plan_run(demo("sunspots"), split="time-5").task
    for fold, following in zip(task.folds, task.folds[1:], strict=False):
        assert task.times[fold.test].max() < task.times[following.test].min()
        assert fold.validation.tolist() == following.test.tolist()
        assert len(fold.train) / len(task.targets) == pytest.approx(0.6, abs=0.05)


def test_thinning_keeps_one_frame_in_four_of_the_high_class(demo):
    task = plan_run(demo("sunspots")).task
    kept = _thinned(task, np.arange(len(task.targets)), 2, 4)
    before, after = (
        np.bincount(task.groups[rows][task.targets[rows] == 2]) for rows in (slice(None), kept)
    )
    assert after.tolist() == np.ceil(before / 4).tolist()
    assert (task.targets[kept] != 2).sum() == (task.targets != 2).sum()


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.permutations([0, 1, 2]))
def test_fused_probabilities_agree_with_the_rule(seed, order):
    low, middle, high = order
    large, small = np.random.default_rng(seed).dirichlet([0.3] * 3, (2, 50))
    decided = np.where(small.argmax(1) == high, high, np.where(large.argmax(1) == low, low, middle))
    probabilities = fused(large, small, low, high, np.array([middle]))
    assert (probabilities.argmax(axis=1) == decided).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)


def test_the_middle_class_wins_a_close_call():
    logits = np.array([[0, 1, 1.5], [0, 1, 1.6], [0, 1, 1.0]])
    assert corrected(logits, 0, 2, 0.5).argmax(axis=1).tolist() == [1, 2, 1]


def test_the_dual_model_reports_both_models_and_exports_its_decisions(demo):
    project = demo("sunspots")
    run = ac.train(project, "dual-model", SMALL | {"low_class": "BETAX", "high_class": "alpha"})
    assert "started from scratch" in run.describe()
    assert (run.scores["ends"], list(run.scores["members"])) == (
        ["betax", "alpha"],
        ["paraResNet", "miniAlexNet"],
    )
    ac.predict(project)
    for row in catalogue(project).values():
        assert row["predicted"] == max(project.classes, key=lambda name: float(row[f"p_{name}"]))


def test_alexnet_starts_from_weights_that_are_at_hand(tmp_path):
    import torch

    from astroclf_core.networks.sunspot_nets import MiniAlexNet

    stored = MiniAlexNet(64, 1, None, 3).state_dict()
    torch.save(stored, tmp_path / "alexnet.pth")
    assert torch.equal(
        MiniAlexNet(64, 1, tmp_path / "alexnet.pth", 3).features[0].weight,
        stored["features.0.weight"],
    )
