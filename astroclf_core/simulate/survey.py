"""A simulated survey on disk, with a catalogue in which some labels are missing or wrong."""

import csv
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from astroclf_core.jobs import Job
from astroclf_core.simulate import galaxies, supernovae


class Simulator(NamedTuple):
    prefix: str
    shares: Mapping[str, float]
    write: Callable[[Path, str, str, np.random.Generator], dict[str, float]]


SIMULATORS = {
    "galaxies": Simulator("SIMG", galaxies.SHARES, galaxies.write_galaxy),
    "supernovae": Simulator("SIMSN", supernovae.SHARES, supernovae.write_supernova),
}
UNLABELLED_SHARE = 0.3
WRONG_SHARE = 0.04


def simulate_survey(kind: str, folder: Path, count: int, seed: int, job: Job) -> None:
    """Write `objects/`, `labels.csv`, and the answers as `truth.csv`."""
    simulator, rng = SIMULATORS[kind], np.random.default_rng(seed)
    classes = list(simulator.shares)
    (folder / "objects").mkdir(parents=True)
    job.begin(f"Simulating {kind}", count)
    labels, truth = [], []
    for number in range(1, count + 1):
        name = f"{simulator.prefix}{number:04d}"
        true_class = str(rng.choice(classes, p=list(simulator.shares.values())))
        values = simulator.write(folder / "objects", name, true_class, rng)
        label = true_class
        if rng.random() < UNLABELLED_SHARE:
            label = ""
        elif rng.random() < WRONG_SHARE:
            label = str(rng.choice([other for other in classes if other != true_class]))
        labels.append({"id": name, "label": label, **values})
        truth.append({"id": name, "true_class": true_class})
        job.advance()
    for file_name, rows in (("labels.csv", labels), ("truth.csv", truth)):
        with (folder / file_name).open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
