"""A simulated survey on disk, with a catalogue in which some labels are missing or wrong."""

import csv
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from astroclf_core.jobs import Job
from astroclf_core.simulate import galaxies, sunspots, supernovae

Simulated = tuple[str, str, dict[str, float]]
"""An object's name, its class and its catalogue values."""


class Simulator(NamedTuple):
    shares: Mapping[str, float]
    write: Callable[[Path, int, np.random.Generator], Iterator[Simulated]]
    objects: int = 800
    wrong_share: float = 0.04


def _one_by_one(
    prefix: str,
    shares: Mapping[str, float],
    write: Callable[[Path, str, str, np.random.Generator], dict[str, float]],
) -> Simulator:
    def write_all(folder: Path, count: int, rng: np.random.Generator) -> Iterator[Simulated]:
        for number in range(1, count + 1):
            name = f"{prefix}{number:04d}"
            kind = str(rng.choice(list(shares), p=list(shares.values())))
            yield name, kind, write(folder, name, kind, rng)

    return Simulator(shares, write_all)


SIMULATORS = {
    "galaxies": _one_by_one("SIMG", galaxies.SHARES, galaxies.write_galaxy),
    "supernovae": _one_by_one("SIMSN", supernovae.SHARES, supernovae.write_supernova),
    "sunspots": Simulator(sunspots.SHARES, sunspots.write_regions, 1500, 0.02),
}
UNLABELLED_SHARE = 0.3


def simulate_survey(kind: str, folder: Path, count: int, seed: int, job: Job) -> None:
    """Write `objects/`, `labels.csv`, and the answers as `truth.csv`."""
    simulator, rng = SIMULATORS[kind], np.random.default_rng(seed)
    classes = list(simulator.shares)
    (folder / "objects").mkdir(parents=True)
    job.begin(f"Simulating {kind}", count)
    labels, truth = [], []
    for name, true_class, values in simulator.write(folder / "objects", count, rng):
        label = true_class
        if rng.random() < UNLABELLED_SHARE:
            label = ""
        elif rng.random() < simulator.wrong_share:
            label = str(rng.choice([other for other in classes if other != true_class]))
        labels.append({"id": name, "label": label, **values})
        truth.append({"id": name, "true_class": true_class})
        job.advance()
    for file_name, rows in (("labels.csv", labels), ("truth.csv", truth)):
        with (folder / file_name).open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
