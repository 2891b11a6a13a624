"""`gp-ensemble` with default settings, scored on objects that had no label. About six minutes."""

import numpy as np
from sklearn.metrics import roc_auc_score

import astroclf_core as ac
from astroclf_core.evaluation.calibration import calibration_error
from tests.benchmarks.common import (
    data,
    header,
    imported,
    label_table,
    row,
    scratch,
    snpcc_labels,
    snpcc_truth,
)
from tests.samples import read_csv


def scores_of_unlabelled(project, truth, settings):
    ac.predict(project, ac.train(project, settings=settings).id)
    records = project.records(project.select(ac.Query(ac.Queue.UNLABELLED)))
    is_ia = np.array([truth[each.id]["label"] == "Ia" for each in records])
    p_ia = np.array([each.prediction.probabilities["Ia"] for each in records])
    # The recipe was designed on every third object of truth.csv, so the others are scored apart.
    designed_on = set(list(truth)[::3])
    fresh = np.array([each.id not in designed_on for each in records])
    auc = roc_auc_score(is_ia, p_ia)
    return auc, roc_auc_score(is_ia[fresh], p_ia[fresh]), calibration_error(is_ia, p_ia)


def snpcc(folder):
    truth, random = snpcc_truth(), {"none": [], "host": []}
    header("Trained on", "redshift", "Ia AUC", "on objects not used in design", "Calibration error")
    with imported(folder / "snpcc", data("snpcc") / "curves") as project:
        for draw in (0, 1, 2, "spectroscopic"):
            project.label(project.select(), None)
            for name in ("Ia", "II", "Ibc"):
                ids = [id_ for id_, label in snpcc_labels(draw).items() if label == name]
                project.label(project.keys_of(ids), name)
            for redshift, results in random.items():
                scores = scores_of_unlabelled(project, truth, {"redshift": redshift})
                row(draw if isinstance(draw, str) else f"random draw {draw}", redshift, *scores)
                results += [scores] if isinstance(draw, int) else []
    for redshift, results in random.items():
        row("mean of the draws", redshift, *np.mean(results, axis=0))


def ztf(folder):
    catalogue = data("ztf") / "catalogue.csv"
    types = {each["ZTFID"]: each["type"] for each in read_csv(catalogue)}
    labels = {id_: "Ia" if name.startswith("SN Ia") else "other" for id_, name in types.items()}
    header("ZTF, Ia against the rest", "Mean AUC of five folds", "Objects")
    with imported(folder / "ztf", data("ztf") / "curves", catalogue, with_labels=False) as project:
        ac.join_table(project, label_table(folder / "labels.csv", labels))
        for title, settings in (("defaults", {}), ("copies=0", {"copies": 0})):
            scores = ac.train(project, settings=settings).scores
            aucs = [fold["per_class"]["Ia"]["auc"] for fold in scores["folds"]]
            row(title, np.mean(aucs), scores["objects"])


if __name__ == "__main__":
    with scratch() as scratch_folder:
        snpcc(scratch_folder)
        ztf(scratch_folder)
