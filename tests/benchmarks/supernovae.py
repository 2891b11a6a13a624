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
from tests.samples import read_csv, write_text


def ia_of(records, truth):
    is_ia = np.array([truth[each.id]["label"] == "Ia" for each in records])
    return is_ia, np.array([each.prediction.probabilities["Ia"] for each in records])


def scores_of_unlabelled(project, truth, settings):
    ac.predict(project, ac.train(project, settings=settings).id)
    records = project.records(project.select(ac.Query(ac.Queue.UNLABELLED)))
    is_ia, p_ia = ia_of(records, truth)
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
            project.label(project.select(ac.Query(where="label != ''")), None)
            for name in ("Ia", "II", "Ibc"):
                ids = [id_ for id_, label in snpcc_labels(draw).items() if label == name]
                project.label(project.keys_of(ids), name)
            for redshift, results in random.items():
                scores = scores_of_unlabelled(project, truth, {"redshift": redshift})
                row(draw if isinstance(draw, str) else f"random draw {draw}", redshift, *scores)
                results += [scores] if isinstance(draw, int) else []
        for redshift, results in random.items():
            row("mean of the draws", redshift, *np.mean(results, axis=0))
        young(project, folder, truth)


def young(trained, folder, truth):
    """The last `redshift=none` model, on 4,000 unlabelled objects as they looked when young."""
    model = trained.model_path(trained.current_run_id - 1)
    keys = trained.select(ac.Query(ac.Queue.UNLABELLED))[::5][:4000]
    curves = dict(
        zip(
            (each.id for each in trained.records(keys)),
            map(trained.curves(keys).get, keys),
            strict=True,
        )
    )
    header("Days since first detection", "Ia AUC", "Calibration error", "Objects")
    for days in (0, 7, 14, 28):
        lines = ["id,survey,mjd,band,flux_ujy,flux_err"]
        for id_, curve in curves.items():
            last = curve.mjd[np.argmax(curve.flux > 4 * curve.error)] + days + 0.5
            early = curve.select(curve.mjd <= last)
            points = zip(early.mjd, early.band, early.flux, early.error, strict=True)
            lines += [f"{id_},DES,{t},{band},{flux},{error}" for t, band, flux, error in points]
        table = write_text(folder / f"young{days}.csv", "\n".join(lines))
        with imported(folder / f"young{days}", table) as project:
            ac.predict(project, model)
            records = [
                each for each in project.records(project.select()) if each.prediction.predicted
            ]
        is_ia, p_ia = ia_of(records, truth)
        row(days, roc_auc_score(is_ia, p_ia), calibration_error(is_ia, p_ia), len(records))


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
