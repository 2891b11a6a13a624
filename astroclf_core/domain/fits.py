"""Names for Gaussian-process fits, and for how well they went."""

from typing import Literal, get_args

KernelName = Literal["squared-exponential", "matern-5/2", "matern-3/2", "rational-quadratic"]
KERNEL_NAMES: tuple[KernelName, ...] = get_args(KernelName)

POOR_FIT_CHI2 = 3.0


def fit_status(reduced_chi2: float | None) -> str:
    if reduced_chi2 is None:
        return "not fitted"
    return "poor" if reduced_chi2 > POOR_FIT_CHI2 else "ok"
