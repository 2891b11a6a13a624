"""Distances in a flat universe with Ωm = 0.3 and H₀ = 70. astropy's are slow to import."""

import numpy as np

from astroclf_core.domain.arrays import Floats

_HUBBLE_DISTANCE_MPC = 299_792.458 / 70
_STEP = 0.002
_REDSHIFTS = np.arange(0, 10, _STEP)
_EXPANSION = np.sqrt(0.3 * (1 + _REDSHIFTS[:-1] + _STEP / 2) ** 3 + 0.7)
_COMOVING_MPC = _HUBBLE_DISTANCE_MPC * np.concatenate([[0], np.cumsum(_STEP / _EXPANSION)])


def distance_modulus(redshift: Floats | float) -> Floats:
    megaparsecs = (1 + redshift) * np.interp(redshift, _REDSHIFTS, _COMOVING_MPC)
    modulus: Floats = 5 * np.log10(megaparsecs) + 25
    return modulus
