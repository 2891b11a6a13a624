"""The image recipes on real galaxies. Name some parts as arguments; all take about an hour."""

import sys

import numpy as np

import astroclf_core as ac
from astroclf_core.evaluation.calibration import calibration_error
from astroclf_core.imaging.preparation import Preparation
from astroclf_core.networks.devices import pick_hardware
from astroclf_core.networks.plain_program import SIDE
from astroclf_core.networks.selfcheck import compare_speed
from astroclf_core.recipes.image_network import prepared
from astroclf_core.workflows.project_objects import ProjectObjects
from tests.benchmarks.common import data, header, imported, row, scratch, timed

ENCODER = "efficientnet_b0.ra_in1k"


def compare(project, variants, **choices):
    header("Model", "Split", "Accuracy", "Macro-F1", "Calibration error", "Parameters", "Seconds")
    for title, (recipe, settings) in variants.items():
        seconds, run = timed(ac.train, project, recipe, settings, **choices)
        judged, scores = ac.held_out_predictions(project), run.scores
        error = calibration_error(judged.is_right, judged.probabilities.max(axis=1))
        means = (
            np.mean([fold[name] for fold in scores["folds"]]) for name in ("accuracy", "macro_f1")
        )
        row(title, run.plan.split, *means, error, run.parameters or "", round(seconds))
        for name, member in scores["members"].items():
            row(f"– {name} alone", "", member["accuracy"], member["macro_f1"], "", "", "")


def finetune(efigi):
    compare(efigi, {"finetune": ("finetune", {})})


def quick(efigi):
    compare(
        efigi, {"quick": ("quick", {}), f"quick with {ENCODER}": ("quick", {"encoder": ENCODER})}
    )


def networks(efigi):
    variants = {"gmc-net without denoising": ("gmc-net", {"denoise": False})}
    names = ("gmc-net", "dieleman", "c2", "alexnet", "resnet-26")
    compare(efigi, variants | {name: ("gmc-net", {"architecture": name}) for name in names})


def dual(efigi):
    settings = {"preset": "laptop", "low_class": "elliptical", "high_class": "spiral"}
    compare(efigi, {"dual-model": ("dual-model", settings)}, where="label != 'irregular'")


def handedness(gz1):
    compare(gz1, {"finetune": ("finetune", {})}, where="label in ('clockwise', 'anticlockwise')")


def stack(gz1):
    for name in ("clockwise", "anticlockwise", "edge-on"):
        gz1.label(gz1.select(ac.Query(ac.Queue.CLASS, name)), "spiral")
    choices = {"where": "label in ('spiral', 'elliptical')", "split": "holdout-20"}
    estimate = ac.estimate_training(gz1, "splus-stack", {"preset": "laptop"}, **choices)
    seconds, run = timed(ac.train, gz1, "splus-stack", {"preset": "laptop"}, **choices)
    header(f"Laptop preset: {seconds:.0f} s, estimated {estimate:.0f}", "AUC", "Objects")
    for name, scores in {"stack": run.scores, **run.scores["members"]}.items():
        row(name, scores["per_class"]["spiral"]["auc"], scores["objects"])


def radio(mirabest):
    compare(mirabest, {"finetune": ("finetune", {})}, split="5-fold")


def throughput(gz1):
    objects = ProjectObjects(gz1, gz1.select())
    preparation = Preparation(SIDE).suited_to(objects.some_images(5))
    paths = sorted((data("gz1") / "images").iterdir())
    compare_speed(paths, lambda: prepared(objects, preparation, ac.Job()), pick_hardware("auto"), 5)


PARTS = {
    **dict.fromkeys((finetune, quick, networks, dual), "efigi"),
    **dict.fromkeys((handedness, stack, throughput), "gz1"),
    radio: "mirabest",
}

if __name__ == "__main__":
    for part, set_name in PARTS.items():
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            files = data(set_name) / "images", data(set_name) / "labels.csv"
            with scratch() as folder, imported(folder / set_name, *files) as opened:
                print(f"\n{part.__name__}, on {set_name}")
                part(opened)
