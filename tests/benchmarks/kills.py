"""200 kills at random moments of labelling, importing and training. About four minutes."""

from collections import Counter

import numpy as np

import astroclf_core as ac
from tests.benchmarks.common import scratch
from tests.killing import WORK, kill_once

if __name__ == "__main__":
    with scratch() as folder:
        rng, acknowledged, statuses = np.random.default_rng(), 0, Counter()
        for round_ in range(10):
            demo = ac.build_demo(folder / str(round_), count=160)
            acknowledged += sum(
                kill_once(demo, list(WORK)[seed % 3], seed, rng) for seed in range(20)
            )
            with ac.Project.open(demo) as project:
                statuses.update(run.status.value for run in project.runs())
        print(
            f"200 kills: all {acknowledged:,} acknowledged labels were there. Runs: "
            f"{dict(statuses)}"
        )
