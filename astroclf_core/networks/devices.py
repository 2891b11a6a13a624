"""Where a network runs, and in what precision and memory layout."""

from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import torch
from torch import nn

from astroclf_core.domain.errors import SettingError
from astroclf_core.networks.winograd import FewerMultiplications


class Hardware(NamedTuple):
    device: torch.device
    half: torch.dtype | None
    """The 16-bit type that it computes natively. Emulated, such a type is slower than float32."""

    def __str__(self) -> str:
        model = (
            f" ({torch.cuda.get_device_name(self.device)})" if self.device.type == "cuda" else ""
        )
        return f"{self.device}{model} in {str(self.half or 'float32').removeprefix('torch.')}"

    def fastest_arithmetic(self) -> AbstractContextManager[object]:
        """For a forward pass."""
        if self.half is not None:
            return torch.autocast(self.device.type, self.half)
        return FewerMultiplications() if self.device.type == "cpu" else nullcontext()

    def place(self, network: nn.Module) -> nn.Module:
        network.to(self.device)
        for parameter in network.parameters():
            parameter.data = self.laid_out(parameter.data)
        return network

    def laid_out(self, tensor: torch.Tensor) -> torch.Tensor:
        """Channels-last suits oneDNN and tensor cores. On other hardware it only costs copies."""
        gains = self.device.type == "cpu" or self.half is not None
        is_image = tensor.ndim == 4
        return (
            tensor.contiguous(memory_format=torch.channels_last) if gains and is_image else tensor
        )


def pick_hardware(name: str) -> Hardware:
    """`auto` prefers CUDA, then Apple's MPS, then the CPU."""
    present = {
        "cuda": torch.cuda.device_count(),
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    device = torch.device(next(k for k in present if present[k]) if name == "auto" else name)
    if (device.index or 0) >= present[device.type]:
        raise SettingError(f"device '{name}' is not available on this computer")
    half = None
    if device.type == "cuda":
        generation = torch.cuda.get_device_capability(device)[0]
        half = torch.bfloat16 if generation >= 8 else torch.float16 if generation == 7 else None
    elif device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        half = torch.bfloat16
    return Hardware(device, half)
