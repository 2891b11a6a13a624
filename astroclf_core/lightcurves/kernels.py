"""george's kernels at unit scale. Callers scale the coordinates instead."""

from functools import cache
from typing import Any

import george
import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.fits import KernelName


class UnitKernel:
    """What `george.BasicSolver` needs of a kernel.

    george builds its compiled kernel anew on every call, which costs more than a small fit.
    """

    def __init__(self, kernel: Any) -> None:
        self._compiled = kernel.kernel
        self._every_parameter = np.ones(kernel.full_size, np.uint32)

    def get_value(self, x: Floats, other: Floats | None = None) -> Floats:
        compiled = self._compiled
        values: Floats = (
            compiled.value_symmetric(x) if other is None else compiled.value_general(x, other)
        )
        return values

    def scale_gradient(self, x: Floats) -> Floats:
        """Of `get_value(x)`, by the log of the squared scale, which george lists last."""
        gradient: Floats = self._compiled.gradient_symmetric(self._every_parameter, x)[..., -1]
        return gradient


@cache
def unit_kernel(name: KernelName, dimensions: int) -> UnitKernel:
    kernels, shape = george.kernels, {"metric": 1.0, "ndim": dimensions}
    match name:
        case "squared-exponential":
            return UnitKernel(kernels.ExpSquaredKernel(**shape))
        case "matern-5/2":
            return UnitKernel(kernels.Matern52Kernel(**shape))
        case "matern-3/2":
            return UnitKernel(kernels.Matern32Kernel(**shape))
        case "rational-quadratic":
            return UnitKernel(kernels.RationalQuadraticKernel(log_alpha=0.0, **shape))
