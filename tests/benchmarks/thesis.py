"""The comparisons of Oliveira 2019 on SNPCC, fold by fold: cuts, kernels, forest against network.

Name some rows as arguments to run only those. All of them take about half an hour on two cores.
"""

import sys

import numpy as np

import astroclf_core as ac
from tests.benchmarks.common import data, header, imported, label_table, row, scratch, snpcc_truth

REVERSED, HOLDOUT = "reversed-19", "holdout-20"
VARIANTS = {
    "published": ("wavelet-forest", {}, REVERSED),
    "boosted": ("wavelet-forest", {"classifier": "boosted"}, REVERSED),
    "eight-types": ("wavelet-forest", {}, REVERSED),
    "deviation-cut": ("wavelet-forest", {"cut_negative": True, "cut_deviation": True}, REVERSED),
    "peak-cut": ("wavelet-forest", {"cut_negative": True, "cut_peak": True}, REVERSED),
    "matern-5/2": ("wavelet-forest", {"kernel": "matern-5/2"}, REVERSED),
    "matern-3/2": ("wavelet-forest", {"kernel": "matern-3/2"}, REVERSED),
    "rational-quadratic": ("wavelet-forest", {"kernel": "rational-quadratic"}, REVERSED),
    "non-negative": ("wavelet-forest", {"non_negative": True}, REVERSED),
    "forest-80/20": ("wavelet-forest", {}, HOLDOUT),
    "cnn": ("curve-cnn", {}, REVERSED),
    "cnn-80/20": ("curve-cnn", {}, HOLDOUT),
}


def main(names):
    truth, results = snpcc_truth(), {}
    two = {id_: "Ia" if each["label"] == "Ia" else "other" for id_, each in truth.items()}
    eight = {id_: each["subtype"] for id_, each in truth.items()}
    with scratch() as folder, imported(folder / "project", data("snpcc") / "curves") as project:
        header("Variant", "Split", "Ia AUC", "Ia average precision", "Accuracy", "Objects")
        for name in names:
            recipe, settings, split = VARIANTS[name]
            labels = eight if name == "eight-types" else two
            ac.join_table(project, label_table(folder / "labels.csv", labels))
            scores = ac.train(project, recipe, settings, split=split).scores
            results[name] = [
                (ia["auc"], ia["average_precision"], fold["accuracy"])
                for fold in scores["folds"]
                for ia in [fold["per_class"]["Ia"]]
            ]
            row(name, split, *np.mean(results[name], axis=0), scores["objects"])
    by_fold = {name: folds for name, folds in results.items() if len(folds) > 1}
    for index, title in enumerate(("AUC", "Average precision", "Accuracy")):
        header(f"{title} in fold", *by_fold)
        for number, folds in enumerate(zip(*by_fold.values(), strict=True), start=1):
            row(number, *(fold[index] for fold in folds))


if __name__ == "__main__":
    main(sys.argv[1:] or list(VARIANTS))
