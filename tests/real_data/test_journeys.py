"""The whole journey through the window on real sets, with the scores that the README gives."""

import shutil

import numpy as np
from sklearn.metrics import roc_auc_score

from tests.samples import read_csv, real_data, write_text
from tests.window.journey import make_the_journey


def test_efigi(user, tmp_path):
    folder = real_data("efigi")
    scores, _ = make_the_journey(user, tmp_path, folder / "images", folder / "labels.csv")
    assert scores["macro_f1"] >= 0.76


def test_snpcc_with_1100_random_labels(user, tmp_path):
    folder = real_data("snpcc")
    # A quarter of the set keeps the tests short. The `loop` benchmark takes all of it.
    truth = {row["id"]: row["label"] for row in read_csv(folder / "truth.csv")[1::4]}
    (curves := tmp_path / "curves").mkdir()
    for path in (folder / "curves").iterdir():
        if str(int(path.stem[6:])) in truth:
            shutil.copy(path, curves)
    chosen = np.random.default_rng(0).choice(list(truth), 1100, replace=False)
    table = write_text(
        tmp_path / "t.csv", "id,label\n" + "".join(f"{i},{truth[i]}\n" for i in chosen)
    )
    _, rows = make_the_journey(user, tmp_path, curves, table)
    others = [row for row in rows.values() if not row["label"]]
    assert len(others) == len(truth) - 1100
    is_ia = [truth[row["id"]] == "Ia" for row in others]
    assert roc_auc_score(is_ia, [float(row["p_Ia"]) for row in others]) >= 0.98
