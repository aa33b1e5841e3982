"""The cache folder, for downloads and other files that can be made again."""

import os
from pathlib import Path

import pooch

CACHE_VARIABLE = "SAYBACK_CACHE"


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or pooch.os_cache("sayback")).expanduser()
