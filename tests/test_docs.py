import re
import tomllib
from dataclasses import asdict
from pathlib import Path

from sayback.config import read_config


def test_the_documented_settings_are_all_the_settings_with_their_defaults():
    page = (Path(__file__).parents[1] / "docs" / "training.md").read_text(encoding="utf-8")
    (documented,) = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert tomllib.loads(documented) == asdict(read_config(None, "lstm"))
