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


def limit_kernel_cache() -> None:
    """Keep few compiled CPU kernels. It has an effect only before the process runs its first recurrent network.

    By default oneDNN keeps those of 1,024 shapes, and the buffers of a large LSTM's come to gigabytes.
    """
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "32")


def mixed_precision(device: torch.device, precision: str) -> torch.autocast:
    """The autocast context for training: bf16 where `precision` and the device allow it, and otherwise disabled.

    `precision` is as in `TrainingSettings`. bf16 has float32's range, so it needs no loss scaling. Weights, losses and
    recurrences stay in float32.
    """
    is_native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    if precision == "native" and device.type == "cpu":
        is_native = torch.cpu._is_avx512_bf16_supported()
    enabled = is_native if precision in ("auto", "native") else precision == "bf16"
    # No cache: a cycle step first samples without gradients, and weights cast then would be reused without gradients.
    return torch.autocast(device.type, torch.bfloat16, enabled, cache_enabled=False)
