"""Gaussian-process fits: collapses, memory and speed. About six minutes; memory needs Linux."""

import shutil
import threading
from functools import partial

import george
import numpy as np
from scipy.optimize import minimize

from astroclf_core import Job
from astroclf_core.domain.errors import UnusableObject
from astroclf_core.jobs import batches, fan_out
from astroclf_core.lightcurves.band_gp import Method
from astroclf_core.lightcurves.points import fitted_points
from astroclf_core.recipes.registry import RECIPES
from astroclf_core.workflows.project_objects import ProjectObjects
from tests.benchmarks.common import data, header, imported, resident_mb, row, scratch, timed
from tests.collapse import collapses_by_band, collapses_jointly

GRIZ = (4800, 6250, 7600, 8900)
FITS = {
    "per band, unbounded as published": partial(
        collapses_by_band, method=Method(GRIZ, is_bounded=False)
    ),
    "per band, default": partial(collapses_by_band, method=Method(GRIZ)),
    "gp-ensemble": collapses_jointly,
}


def count_collapses(collapses, bands, curves):
    """How many collapsed, and how many could not be fitted."""
    counts = np.zeros(2, int)
    for curve in curves:
        try:
            counts[0] += collapses(fitted_points(curve, bands))
        except UnusableObject:
            counts[1] += 1
    return counts


def report_collapses(name, project):
    keys = project.select()
    for title, collapses in FITS.items():
        tasks = (list(project.curves(batch).values()) for batch in batches(keys, 50))
        work = partial(count_collapses, collapses, project.band_table())
        counts, memory = zip(
            *((each, resident_mb()) for each in fan_out(work, tasks, len(keys) // 50)), strict=True
        )
        early, last = memory[len(memory) // 5], memory[-1]
        row(name, title, len(keys), *sum(counts), f"{early:.0f}", f"{last:.0f}")


def plain_fits(curves):
    """The published loop, as george's own documentation would write it."""
    for curve in curves:
        for band in range(len(curve.bands)):
            own = curve.select(curve.band_index == band)
            days, flux = own.mjd - curve.mjd[0], own.flux.astype(float) / 0.0363
            gp = george.GP(500**2 * george.kernels.ExpSquaredKernel(20**2))
            gp.compute(days, own.error / 0.0363)

            def cost(parameters, gp=gp, flux=flux):
                gp.set_parameter_vector(parameters)
                return -gp.log_likelihood(flux, quiet=True), -gp.grad_log_likelihood(
                    flux, quiet=True
                )

            gp.set_parameter_vector(
                minimize(cost, gp.get_parameter_vector(), jac=True, method="L-BFGS-B").x
            )
            gp.predict(flux, np.linspace(0, np.ptp(curve.mjd), 100), return_var=True)


def report_speed(project):
    keys, recipe = project.select(), RECIPES["gp-ensemble"]
    sample = list(project.curves(keys[::20]).values())
    plain = timed(plain_fits, sample)[0] / len(sample)
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(0.2):
            peak[0] = max(peak[0], resident_mb())

    threading.Thread(target=watch).start()
    shutil.rmtree(project.folder / "cache", ignore_errors=True)
    ours = timed(recipe.features, ProjectObjects(project, keys), recipe.settings(), Job())[0] / len(
        keys
    )
    done.set()
    header("Plain loop, ms an object", "gp-ensemble", "Ratio", "Peak MB, all processes")
    row(f"{1e3 * plain:.2f}", f"{1e3 * ours:.3f}", f"{plain / ours:.1f}", f"{peak[0]:.0f}")


if __name__ == "__main__":
    with scratch() as folder:
        projects = {
            name: imported(folder / name, data(name) / "curves") for name in ("snpcc", "ztf")
        }
        report_speed(projects["snpcc"])
        header(
            "Set", "Fit", "Objects", "Collapsed", "Not fitted", "MB after a fifth", "MB at the end"
        )
        for set_name, each_project in projects.items():
            report_collapses(set_name, each_project)
