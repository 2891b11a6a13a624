import numpy as np
import PIL.Image
import pytest

import astroclf_core as ac
from astroclf_core.workflows.planning import plan_run
from tests.engine.test_sunspots import SMALL
from tests.samples import catalogue, read_csv, real_data


def test_the_real_pairs_import_and_go_through_prediction(project, demo):
    folder, trained = real_data("sunspots") / "examples", demo("sunspots")
    report = ac.import_files(project, folder)
    assert (report.added, len(report.incomplete)) == (6, 2)
    assert ac.join_table(project, folder / "labels.csv").labelled == 6
    ac.predict(
        project, trained.model_path(ac.train(trained, "dual-model", SMALL, split="holdout-50").id)
    )
    predicted = [row for row in catalogue(project).values() if row["status"] == "ok"]
    assert sorted(row["active_region"] for row in predicted) == ["377", "7115", "7115"]


def test_one_file_a_band_makes_one_galaxy(project):
    assert ac.import_files(project, real_data("formats") / "bands").added == 3
    assert project.image(project.keys_of(["PGC0000212"])[0]).bands == ("g", "r", "i")


def test_no_split_of_the_solar_storm1_names_shares_a_region(project, tmp_path, is_whole):
    """Its images cannot be had, so each name gets a few pixels of its own."""
    table = real_data("sunspots") / "solar_storm1_labels.csv"
    rows = read_csv(table)[:: 1 if is_whole else 5]
    harps, rng = {row["stem"]: row["harp"] for row in rows}, np.random.default_rng(0)
    (tmp_path / "names").mkdir()
    for stem in harps:
        PIL.Image.fromarray(rng.integers(50, 255, (4, 4), "u1")).save(
            tmp_path / "names" / f"{stem}.continuum.png"
        )
    ac.import_files(project, tmp_path / "names")
    assert ac.join_table(project, table).labelled == len(harps)
    for split in ("5-fold", "time-5"):
        planned = plan_run(project, split=split)
        regions = np.array([harps[record.id] for record in planned.records])
        for fold in planned.task.folds:
            assert sum(len(set(regions[rows])) for rows in fold) == len(set(harps.values()))
            assert len(fold.test) / len(harps) == pytest.approx(0.2, abs=0.02)
