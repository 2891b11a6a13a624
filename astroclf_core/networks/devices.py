"""Where a network runs, and in what precision."""

from contextlib import AbstractContextManager

import torch

from astroclf_core.domain.errors import SettingError


def pick_device(name: str) -> torch.device:
    """`auto` prefers CUDA, then Apple's MPS, then the CPU."""
    present = {
        "cuda": torch.cuda.device_count(),
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    device = torch.device(
        next(kind for kind in present if present[kind]) if name == "auto" else name
    )
    if (device.index or 0) >= present[device.type]:
        raise SettingError(f"device '{name}' is not available on this computer")
    return device


def mixed_precision(device: torch.device, wanted: bool = True) -> AbstractContextManager[object]:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    kind = "cuda" if device.type == "cuda" else "cpu"
    return torch.autocast(kind, torch.bfloat16, enabled=wanted and is_native)
