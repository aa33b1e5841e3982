"""Choosing where networks run, and in what precision they train."""

import os

import torch

from sayback.errors import SaybackError


def pick_device(name: str | None = None) -> torch.device:
    """The device named, or else CUDA where there is one. Under torchrun, each process takes a GPU of its own."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if name is None or name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and gpus and "LOCAL_RANK" in os.environ:
        name = f"cuda:{os.environ['LOCAL_RANK']}"
    present = ["cpu", *(["cuda"] if gpus else []), *gpus]
    if name not in present:
        raise SaybackError(f"there is no device {name!r} here", f"Choose from: {', '.join(present)}.")
    return torch.device(name)


def mixed_precision(device: torch.device, precision: str) -> torch.autocast:
    """bf16 has float32's range, so no loss need be scaled. Weights, losses and recurrences stay in float32."""
    is_native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    if precision == "native" and device.type == "cpu":
        is_native = torch.cpu._is_avx512_bf16_supported()
    enabled = is_native if precision in ("auto", "native") else precision == "bf16"
    # A cycle first draws without gradients, and weights that were cast then would stay without them.
    return torch.autocast(device.type, torch.bfloat16, enabled, cache_enabled=False)
