"""The whole journey through the window on real sets.

It takes a part of each, for speed. With `--whole-sets` it holds the scores that the README gives.
"""

import shutil

import numpy as np
from sklearn.metrics import roc_auc_score

from tests.samples import read_csv, real_data, write_text
from tests.window.journey import make_the_journey


def some_of(tmp_path, files, labels):
    (folder := tmp_path / "objects").mkdir()
    for path in files:
        shutil.copy(path, folder)
    rows = "".join(f"{id_},{label}\n" for id_, label in labels.items())
    return folder, write_text(tmp_path / "labels.csv", "id,label\n" + rows)


def test_efigi(user, tmp_path, is_whole):
    folder = real_data("efigi")
    rows = read_csv(folder / "labels.csv")[:: 1 if is_whole else 4]
    labels = {row["id"]: row["label"] for row in rows}
    files = (folder / "images" / f"{id_}.jpg" for id_ in labels)
    scores, _ = make_the_journey(user, tmp_path, *some_of(tmp_path, files, labels))
    assert scores["macro_f1"] >= (0.76 if is_whole else 0.65)


def test_snpcc_with_random_labels(user, tmp_path, is_whole):
    folder, count = real_data("snpcc"), 1100 if is_whole else 120
    rows = read_csv(folder / "truth.csv")[:: 1 if is_whole else 32]
    truth = {row["id"]: row["label"] for row in rows}
    files = (path for path in (folder / "curves").iterdir() if str(int(path.stem[6:])) in truth)
    labels = {id_: truth[id_] for id_ in np.random.default_rng(0).permutation(list(truth))[:count]}
    _, exported = make_the_journey(user, tmp_path, *some_of(tmp_path, files, labels))
    others = [row for row in exported.values() if not row["label"]]
    assert len(others) == len(truth) - count
    is_ia = [truth[row["id"]] == "Ia" for row in others]
    auc = roc_auc_score(is_ia, [float(row["p_Ia"]) for row in others])
    assert auc >= (0.98 if is_whole else 0.93)
