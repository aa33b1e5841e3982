"""Choosing where networks run."""

import torch

from sayback.errors import SaybackError


def pick_device(name: str | None = None) -> torch.device:
    """The device named, or else CUDA where there is one."""
    if name in (None, "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cpu", *(["cuda"] if gpus else []), *gpus]
    if name not in present:
        raise SaybackError(f"there is no device {name!r} here", f"Choose from: {', '.join(present)}.")
    return torch.device(name)
