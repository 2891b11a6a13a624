"""The dual model on the demo's simulated regions, split by region. About four minutes."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

import astroclf_core as ac
from astroclf_core.domain.runs import end_confusions, model_rows
from astroclf_core.workflows.planning import plan_run
from tests.benchmarks.common import header, row, scratch, timed


def by_area_and_flux(project):
    task = plan_run(project, split="5-fold").task
    values = np.column_stack([task.labelled.numbers(name) for name in ("area", "total_flux")])
    forest = RandomForestClassifier(
        200, min_samples_leaf=5, class_weight="balanced", random_state=0
    )
    return np.mean(
        [
            f1_score(
                task.targets[test],
                forest.fit(values[train], task.targets[train]).predict(values[test]),
                average="macro",
            )
            for train, test, _ in task.folds
        ]
    )


if __name__ == "__main__":
    with scratch() as folder:
        building, demo = timed(ac.build_demo, folder / "demo", "sunspots")
        with ac.Project.open(demo) as opened:
            seconds, run = timed(ac.train, opened, "dual-model", {"preset": "laptop"})
            print(
                f"The demo took {building:.0f} s and the dual model {seconds:.0f} s. "
                f"{run.describe()}"
            )
            header("F1 of", "Objects", *run.classes, "Macro-F1")
            for cells in model_rows(run.scores):
                row(*cells)
            row("quick", "held out", "", "", "", opened.run(1).scores["macro_f1"])
            row("area and total flux", "held out", "", "", "", by_area_and_flux(opened))
            print(end_confusions(run.scores))
