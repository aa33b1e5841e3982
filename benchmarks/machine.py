"""The hardware and software that a figure was measured on."""

import os
import platform
import re
import resource
import sys
from pathlib import Path

import torch


def describe() -> dict[str, object]:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {
        "cpu": named[1] if named else platform.processor(),
        "cores": os.cpu_count(),
        "threads": torch.get_num_threads(),
        "python": platform.python_version(),
        "torch": torch.__version__,
    }


def peak_gigabytes() -> float:
    """The most memory that this process has held."""
    return gigabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def gigabytes(maxrss: int) -> float:
    return round(maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, 2)
