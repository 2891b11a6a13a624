"""Pretrained timm encoders, each with its own preprocessing, and a dense head on top."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import timm
import torch
from torch import nn

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import FileError, SettingError, cause_of
from astroclf_core.networks.fisheye import Fisheye


class Blueprint(NamedTuple):
    """What builds an encoder again without its folder. A model file keeps it."""

    architecture: str
    options: Mapping[str, Any] = {}
    is_zoobot: bool = False
    """Zoobot's files carry timm's default statistics, and its encoders never used them."""
    has_fisheye: bool = False

    @classmethod
    def in_folder(cls, folder: Path) -> "Blueprint":
        try:
            config = json.loads((folder / "config.json").read_bytes())
            card = b"".join(each.read_bytes()[:2000] for each in folder.glob("README.md"))
            is_zoobot = "zoobot" in str(folder).lower() or b"zoobot" in card.lower()
            return cls(config["architecture"], dict(config.get("model_args") or {}), is_zoobot)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise FileError(folder, f"config.json is not timm's: {cause_of(error)}") from error


class Encoder(nn.Module):
    """Takes bands from blue to red, with values from 0 to 1, and gives one vector an image."""

    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, blueprint: Blueprint, bands: int, side: int, folder: Path | None) -> None:
        """Without a `folder` of weights it is untrained."""
        super().__init__()
        channels = 3 if bands == 1 else bands
        self.lens = Fisheye(side) if blueprint.has_fisheye else nn.Identity()
        self.body = _create(blueprint, channels, getattr(self.lens, "side", side), folder)
        for key, plain in (("mean", 0.0), ("std", 1.0)):
            values = torch.tensor([plain] if blueprint.is_zoobot else self.body.pretrained_cfg[key])
            values = values if len(values) == channels else values.mean().repeat(channels)
            self.register_buffer(key, values.reshape(1, -1, 1, 1))
        try:
            with torch.no_grad():
                self.width = int(self.eval()(torch.zeros(1, bands, side, side)).shape[1])
        except (RuntimeError, AssertionError) as error:
            raise SettingError(f"{blueprint.architecture} cannot take a side of {side}") from error

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        features: torch.Tensor = self.body((self.lens(pixels).flip(1) - self.mean) / self.std)
        return features


def _create(blueprint: Blueprint, channels: int, side: int, folder: Path | None) -> Any:
    # A blueprint may be someone else's, so it must not name a hub or a file to load.
    names_a_source = any("pretrained" in key or "path" in key for key in blueprint.options)
    if ":" in blueprint.architecture or names_a_source or not timm.is_model(blueprint.architecture):
        raise SettingError(f"timm has no architecture '{blueprint.architecture}'")
    source = f"local-dir:{folder}" if folder else blueprint.architecture
    options: dict[str, Any] = {**blueprint.options, "num_classes": 0, "in_chans": channels}
    sized: dict[str, Any] = {**options, "img_size": side}
    try:
        try:
            return timm.create_model(source, bool(folder), **sized)
        except TypeError:  # only transformers are built for a size
            return timm.create_model(source, bool(folder), **options)
    except Exception as error:  # timm, torch and safetensors each have their own exceptions
        cause = cause_of(error).strip().splitlines()[0]
        raise SettingError(f"encoder '{folder or source}' could not be loaded: {cause}") from error


class Head(NamedTuple):
    layers: int = 0
    units: int = 512
    dropout: float = 0.0
    has_mirror_head: bool = False


class EncoderNetwork(nn.Module):
    """With a mirror head, mirror images are read by a last layer of their own. They then teach the
    encoder as much as any copy, and cannot contradict a class that depends on handedness."""

    def __init__(self, encoder: Encoder, classes: int, head: Head) -> None:
        super().__init__()
        self.encoder = encoder
        layers: list[nn.Module] = []
        width = encoder.width
        for _ in range(head.layers):
            layers += [nn.Linear(width, head.units), nn.ReLU(), nn.Dropout(head.dropout)]
            width = head.units
        last = nn.Linear(width, classes * (2 if head.has_mirror_head else 1))
        nn.init.zeros_(last.weight)  # so that its first errors do not wreck the pretrained weights
        shape = (2, classes) if head.has_mirror_head else (classes,)
        self.head = nn.Sequential(*layers, last, nn.Unflatten(1, shape))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.head(self.encoder(pixels))
        return logits


class MetaNetwork(nn.Module):
    """Reads a stack's members' probabilities, standardised as those in `votes` are."""

    centre: torch.Tensor
    spread: torch.Tensor

    def __init__(self, members: int, units: int, classes: int, votes: Floats | None = None) -> None:
        super().__init__()
        width = members * classes
        known = torch.zeros(1, width) if votes is None or not len(votes) else torch.tensor(votes)
        self.register_buffer("centre", known.mean(dim=0))
        self.register_buffer("spread", known.std(dim=0, correction=0).clamp(min=1e-2))
        hidden = (nn.Linear(width, units), nn.Tanh(), nn.Linear(units, units), nn.Tanh())
        self.layers = nn.Sequential(*hidden, nn.Linear(units, classes))

    def forward(self, votes: torch.Tensor) -> torch.Tensor:
        with torch.autocast(votes.device.type, enabled=False):  # half precision would tie the ranks
            logits: torch.Tensor = self.layers((votes - self.centre) / self.spread)
        return logits


def encoder_network(
    blueprint: Blueprint, shape: tuple[int, ...], classes: int, head: Head, folder: Path | None
) -> nn.Module:
    return EncoderNetwork(Encoder(blueprint, shape[0], shape[1], folder), classes, head)
