"""The one training loop, on arrays."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn

from astroclf_core import Cancelled, Job
from astroclf_core.domain.errors import SettingError
from astroclf_core.networks import training, winograd
from astroclf_core.networks.augment import Augmentation, warp
from astroclf_core.networks.devices import Hardware
from astroclf_core.networks.explain import look_at
from astroclf_core.networks.fisheye import Fisheye, straightened
from astroclf_core.networks.galaxy_nets import ARCHITECTURES
from astroclf_core.networks.inference import outputs
from astroclf_core.networks.sampling import epoch_order, loss_weights
from astroclf_core.networks.training import Lesson, Schedule, fit
from astroclf_core.networks.weights import count_parameters, seeded, weights_of

CPU = Hardware(torch.device("cpu"), None)
ROWS = np.arange(48)
TARGETS = ROWS % 2
INPUTS = (
    np.random.default_rng(0).normal(0, 0.3, (48, 1, 8, 8)) + TARGETS[:, None, None, None]
).astype("f4")
LESSON = Lesson(INPUTS, TARGETS, ROWS)


def small():
    return seeded(
        lambda: nn.Sequential(
            nn.Conv2d(1, 4, 3), nn.ReLU(), nn.Flatten(), nn.Dropout(0.2), nn.Linear(144, 2)
        ),
        0,
    )


@pytest.mark.parametrize("optimiser", ["adam", "adamw", "nadam", "radam", "rmsprop", "sgd"])
def test_a_cancelled_training_resumes_to_the_same_weights(optimiser, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    schedule = Schedule(6, 8, 0.01, optimiser, augmentation=Augmentation(), is_annealed=True)
    whole, resumed, seen = small(), small(), []
    history = fit(whole, LESSON, schedule, CPU, 0, Job())
    assert history[-1].loss < history[0].loss
    job = Job(on_epoch=lambda epoch: epoch.number == 3 and job.cancel())
    with pytest.raises(Cancelled):
        fit(small(), LESSON, schedule, CPU, 0, job, tmp_path / "c")
    resumed.register_forward_hook(lambda _, inputs, __: seen.append(len(inputs[0])))
    fit(resumed, LESSON, schedule, CPU, 0, Job(), tmp_path / "c")
    assert sum(seen) == 3 * len(ROWS)
    for name, values in weights_of(whole).items():
        np.testing.assert_allclose(weights_of(resumed)[name], values, atol=1e-6)


def test_early_stopping_goes_back_to_the_best_epoch():
    network, contrary = small(), np.where(ROWS < 32, TARGETS, 1 - TARGETS)
    lesson = Lesson(INPUTS, contrary, ROWS[:32], ROWS[32:])
    history = fit(network, lesson, Schedule(30, 8, 0.01, patience=2), CPU, 0, Job())
    logits = torch.from_numpy(outputs(network, INPUTS, ROWS[32:], CPU, Job()))
    loss = nn.functional.cross_entropy(logits, torch.from_numpy(contrary[32:]))
    assert len(history) == 3
    assert float(loss) == pytest.approx(history[0].watched_loss)


@pytest.mark.parametrize("room", [5, 1])
def test_the_batch_shrinks_when_memory_runs_out(room):
    def refuse_large(module, inputs):
        if len(inputs[0]) > room:
            raise torch.OutOfMemoryError

    network = small()
    network.register_forward_pre_hook(refuse_large)
    if room == 1:
        with pytest.raises(SettingError, match="too little memory"):
            fit(network, LESSON, Schedule(4, 16, 0.01), CPU, 0, Job())
    else:
        fit(network, LESSON, Schedule(4, 16, 0.01), CPU, 0, Job())
        assert (outputs(network, INPUTS, ROWS, CPU, Job()).argmax(axis=1) == TARGETS).all()


@pytest.mark.parametrize(
    ("balance", "shown"),
    [
        ("none", [36, 4]),
        ("oversample", [20, 20]),
        ("undersample", [4, 4]),
        ("square-root", [30, 10]),
    ],
)
def test_balancing(balance, shown):
    targets = np.repeat([0, 1], [36, 4])
    order = epoch_order(np.arange(40), targets, balance, np.random.default_rng(0))
    assert np.bincount(targets[order]).tolist() == shown
    assert loss_weights(np.arange(40), targets, "weights")[[0, -1]] == pytest.approx([40 / 72, 5])


def test_augmentation_says_which_copies_are_mirror_images():
    pixels = torch.rand(1, 1, 9, 9).repeat(40, 1, 1, 1)
    copies, is_mirrored = Augmentation(degrees=0).apply(pixels, np.random.default_rng(0))
    for copy, mirrored in zip(copies, is_mirrored, strict=True):
        upright = copy.flip(2) if mirrored else copy
        assert any(torch.allclose(upright.rot90(n, (1, 2)), pixels[0], atol=1e-5) for n in (0, 2))
    assert 10 < is_mirrored.sum() < 30
    assert torch.allclose(warp(pixels, 90, False), pixels.rot90(1, (2, 3)), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "millions"), [("gmc-net", 2.93), ("dieleman", 3.62), ("c2", 3.57)]
)
def test_reconstructions_have_about_the_published_size(name, millions):
    assert count_parameters(ARCHITECTURES[name](3, 80, 4)) / 1e6 == pytest.approx(
        millions, rel=0.03
    )


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_every_architecture_takes_any_bands(name):
    assert ARCHITECTURES[name](5, 40, 3).eval()(torch.zeros(2, 5, 40, 40)).shape == (2, 3)


def test_grad_cam_points_at_the_evidence():
    network = nn.Sequential(
        nn.Conv2d(1, 1, 3, padding=1), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(1, 2)
    )
    nn.init.ones_(network[0].weight)
    network[3].weight.data = torch.tensor([[-1.0], [1.0]])
    pixels = np.zeros((1, 16, 16), "f4")
    pixels[0, 2:5, 11:14] = 1
    heat = look_at(network, pixels, "0", 1).heat
    assert np.unravel_index(heat.argmax(), heat.shape) == (3, 12)


def test_the_self_check_needs_only_the_network_libraries():
    script = """
import runpy, sys
for name in ("astropy", "george", "pydantic", "scipy", "sklearn", "sqlalchemy", "typer"):
    sys.modules[name] = None
sys.argv[1:] = "--device cpu --count 4 --epochs 1".split()
runpy.run_module("astroclf_core.networks.selfcheck", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "differs from float32" in done.stdout
    assert done.stdout.count("×") == 3


@pytest.mark.parametrize("side", [2, 3, 5, 6, 7, 12])
def test_fewer_multiplications_give_the_same_values_and_gradients(side, monkeypatch):
    layer = seeded(lambda: nn.Conv2d(64, 80, 3, padding=1), 0)
    pixels = torch.randn(32, 64, side, side, requires_grad=True)
    pull, used, convolve = torch.randn(32, 80, side, side), [], winograd.convolve
    monkeypatch.setattr(winograd, "convolve", lambda *each: used.append(1) or convolve(*each))
    with CPU.fastest_arithmetic():
        fast = layer(pixels)
    plain = layer(pixels)
    assert used == [1]
    ours, theirs = (
        (each, *torch.autograd.grad(each, (pixels, *layer.parameters()), pull))
        for each in (fast, plain)
    )
    for own, expected in zip(ours, theirs, strict=True):
        assert (own - expected).abs().max() < 1e-4 * expected.abs().max()


@pytest.mark.parametrize(
    "layout", [{"stride": 2}, {"padding": 0}, {"dilation": 2}, {"groups": 2}, {"padding": "same"}]
)
def test_other_convolutions_are_left_to_torch(layout):
    layer, pixels = nn.Conv2d(128, 128, 3, **{"padding": 1} | layout), torch.randn(32, 128, 6, 6)
    with CPU.fastest_arithmetic():
        result = layer(pixels)
    assert torch.equal(result, layer(pixels))


def test_the_fisheye_magnifies_the_middle_and_can_be_undone():
    rows, columns = torch.meshgrid(*[torch.linspace(-1, 1, 96)] * 2, indexing="ij")
    disc = (rows.hypot(columns) < 0.1).float()[None, None]
    assert Fisheye(96)(disc).shape == (1, 1, 64, 64)
    assert Fisheye(96)(disc).sum() > disc.sum()
    spot = torch.exp(-((rows - 0.3) ** 2 + (columns + 0.4) ** 2) / 0.02)[None, None]
    seen = nn.functional.interpolate(Fisheye(96)(spot), (96, 96), mode="bilinear")
    assert (straightened(seen) - spot).abs().max() < 0.06 < (seen - spot).abs().max()
