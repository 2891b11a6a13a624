"""The settings that recipes with image networks share."""

from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, model_validator

from astroclf_core.domain.learning import Balance, OptimiserName
from astroclf_core.recipes.protocol import Settings

if TYPE_CHECKING:  # torch is slow to import
    from astroclf_core.networks.training import Schedule


class NetworkSettings(Settings):
    presets: ClassVar[dict[str, dict[str, Any]]] = {}
    """The defaults that each value of a `preset` setting changes."""

    side: int = Field(80, ge=32, le=1024, description="The side of the network's input, in pixels.")
    epochs: int = Field(20, ge=1, le=10_000, description="Passes over the training objects.")
    batch_size: int = Field(64, ge=2, le=4096, description="Objects in each step.")
    learning_rate: float = Field(1e-3, gt=0, le=1, description="The optimiser's step size.")
    optimiser: OptimiserName = Field("adam", description="The optimiser.")
    balance: Balance = Field("oversample", description="How rare classes are made to count.")
    patience: int = Field(
        0,
        ge=0,
        le=1000,
        description="Stop after this many epochs with no gain in validation. 0 never stops.",
    )
    anneal: bool = Field(False, description="Warm the step size up, then lower it to zero.")
    rotation: float = Field(
        180, ge=0, le=180, description="The most that a copy turns, in degrees."
    )
    scale: float = Field(0.1, ge=0, le=0.9, description="A copy's size varies by up to this share.")
    shift: float = Field(0.05, ge=0, le=0.5, description="The most that a copy moves, in sides.")
    flips: bool = Field(True, description="Mirror half of the copies.")

    @classmethod
    def model_json_schema(cls, *arguments: Any, **options: Any) -> dict[str, Any]:
        schema = super().model_json_schema(*arguments, **options)
        own_first = sorted(
            schema["properties"].items(), key=lambda p: p[0] in NetworkSettings.model_fields
        )
        return (
            schema
            | {"properties": dict(own_first)}
            | ({"presets": cls.presets} if cls.presets else {})
        )

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {**cls.presets.get(str(values.get("preset")), {}), **values}

    def schedule(self, objects: int) -> "Schedule":
        from astroclf_core.networks.augment import Augmentation
        from astroclf_core.networks.training import Schedule

        return Schedule(
            self.epochs,
            self.batch_size,
            self.learning_rate,
            self.optimiser,
            self.balance,
            Augmentation(self.rotation, self.scale, self.shift, self.flips),
            self.anneal,
            self.patience,
        )


def with_default(name: str, default: Any) -> Any:
    """A shared setting, with a recipe's own default."""
    shared = NetworkSettings.model_fields[name]
    field = Field(default, description=shared.description)
    field.metadata = shared.metadata
    return field
