"""What a network looks at: feature maps, and Grad-CAM (Selvaraju et al. 2017)."""

from typing import NamedTuple

import torch
from torch import nn

from astroclf_core.domain.arrays import Floats
from astroclf_core.networks.fisheye import Fisheye, straightened
from astroclf_core.networks.inference import of_own_head


class Look(NamedTuple):
    class_index: int
    heat: Floats
    """(height, width) of the input, from 0 to 1: where the evidence for the class lies."""
    maps: Floats
    """(channels, height, width) of the layer, those that weigh most for the class first."""


def convolutions(network: nn.Module) -> list[str]:
    """The names of the layers that can be looked at. One-pixel kernels mostly just gate or mix."""
    layers = network.named_modules()
    return [
        name for name, each in layers if isinstance(each, nn.Conv2d) and each.kernel_size[0] > 1
    ]


def look_at(network: nn.Module, pixels: Floats, layer: str, class_index: int | None) -> Look:
    """`pixels` is one input: (bands, height, width). With no class, it takes the likeliest."""
    seen: list[torch.Tensor] = []

    def keep(module: nn.Module, inputs: object, output: torch.Tensor) -> torch.Tensor:
        seen.append(output)
        return output.clone()  # the next layer may work in place

    device = next(network.parameters()).device
    with network.get_submodule(layer).register_forward_hook(keep), torch.enable_grad():
        values = torch.tensor(pixels[None], dtype=torch.float32, device=device)
        logits = of_own_head(network.eval()(values), False)[0]
        class_index = int(logits.argmax()) if class_index is None else class_index
        (gradient,) = torch.autograd.grad(logits[class_index] - logits.mean(), seen[0])
    maps, weights = seen[0][0].detach(), gradient[0].mean(dim=(1, 2))
    heat = torch.einsum("c,chw->hw", weights, maps).relu()[None, None]
    heat = nn.functional.interpolate(heat, pixels.shape[1:], mode="bilinear")
    has_fisheye = any(isinstance(each, Fisheye) for each in network.modules())
    heat = (straightened(heat) if has_fisheye else heat)[0, 0]
    order = (weights * maps.std(dim=(1, 2), correction=0)).abs().argsort(descending=True)
    return Look(
        class_index, (heat / heat.max().clamp(min=1e-30)).cpu().numpy(), maps[order].cpu().numpy()
    )
