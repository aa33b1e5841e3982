import re
import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest

from sayback.model_config import read_config


def test_the_documented_settings_are_all_the_settings_with_their_defaults():
    page = (Path(__file__).parents[1] / "docs" / "training.md").read_text(encoding="utf-8")
    (documented,) = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert tomllib.loads(documented) == asdict(read_config(None, "lstm"))


def test_every_link_between_the_docs_leads_somewhere():
    root = Path(__file__).parents[1]
    for page in (root / "README.md", *root.glob("docs/**/*.md")):
        for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / (path or page.name)
            assert target.exists(), (page.name, path)
            if heading:
                titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", ["README.md", "docs/guard.md"])
def test_the_examples_of_the_guard_print_what_is_shown(page, shipped, monkeypatch, capsys):
    monkeypatch.setenv("SAYBACK_JUDGE", str(shipped))
    text, names = (Path(__file__).parents[1] / page).read_text(encoding="utf-8"), {}
    examples = re.findall(r"```python\n([^`]*)```\n\n```\n([^`]*)```", text)
    assert examples
    for code, shown in examples:
        exec(code, names)
        assert capsys.readouterr().out == shown
