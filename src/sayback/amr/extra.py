"""The libraries that come with the `amr` extra."""

from importlib import import_module
from typing import Any

from sayback.errors import missing_extra


def library(name: str) -> Any:
    """Import the module `name`, or raise an error that says how to install the extra."""
    try:
        return import_module(name)
    except ImportError:
        raise missing_extra("AMR", "amr") from None
