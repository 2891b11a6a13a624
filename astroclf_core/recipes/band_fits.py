"""The settings and the per-band fits that the two published supernova recipes share."""

import math
from functools import partial

from pydantic import Field

from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.fits import KernelName
from astroclf_core.jobs import Job
from astroclf_core.lightcurves.cuts import Cuts
from astroclf_core.recipes.features import Features
from astroclf_core.recipes.protocol import Objects, Settings
from astroclf_core.recipes.steps import Step


class BandFitSettings(Settings):
    target_class: str = Field(
        "", description="Train this class against all the rest, such as Ia. Empty for every class."
    )
    bands: str = Field("g,r,i,z", description="The bands to fit. A survey's nearest ones are used.")
    kernel: KernelName = Field("squared-exponential", description="The GP's kernel.")
    bounded: bool = Field(True, description="Bound the optimiser, so that no fit collapses.")
    non_negative: bool = Field(False, description="Keep the fitted flux above zero.")
    cut_negative: bool = Field(False, description="Drop negative fluxes.")
    cut_deviation: bool = Field(
        False, description="Drop errors above their mean plus one standard deviation."
    )
    cut_peak: bool = Field(False, description="Drop errors above peak_share of the peak flux.")
    peak_share: float = Field(0.7, gt=0, le=1, description="The threshold of cut_peak.")

    @property
    def band_names(self) -> list[str]:
        return self.bands.replace(",", " ").split()


def band_fits(objects: Objects, settings: BandFitSettings, job: Job) -> Features:
    """Each object's bands one after another, at `band_gp.SAMPLES` times."""
    from astroclf_core.lightcurves import band_gp

    wavelengths = tuple(objects.bands.wavelength("", name) for name in settings.band_names)
    if not wavelengths or any(map(math.isnan, wavelengths)):
        raise SettingError(f"bands={settings.bands}: list known bands with commas, as g,r,i,z")
    peak_share = settings.peak_share if settings.cut_peak else None
    cuts = Cuts(settings.cut_negative, settings.cut_deviation, peak_share)
    method = band_gp.Method(
        wavelengths, settings.kernel, cuts, settings.bounded, settings.non_negative
    )
    step = Step(
        "Fitting each band",
        f"band gp 1 {method} {objects.bands}",
        partial(band_gp.measure, method, objects.bands),
        batch_size=24,
    )
    stacked = Features.stack(objects.measure(step, job), len(wavelengths) * band_gp.SAMPLES + 1)
    return Features(stacked.values[:, :-1], stacked.problems, stacked.values[:, -1])
