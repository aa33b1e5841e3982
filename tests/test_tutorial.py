import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from tests.importers import import_into_shopify, read_csv

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not shutil.which("bash"), reason="the tutorial's commands are for bash")
@pytest.mark.slow
def test_the_tutorials_commands_print_what_it_says(tmp_path):
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    commands, outputs = (re.findall(rf"```{kind}\n(.*?)\n```", page, re.DOTALL) for kind in ("sh", "text"))
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = "\n".join(["set -e", "exec 2>&1", 'sayback() { "$PYTHON" -m sayback "$@"; }', *commands])
    environment = os.environ | {"PYTHON": sys.executable, "OMP_NUM_THREADS": "1", "SAYBACK_JUDGE": ""}
    ran = subprocess.run(["bash", "-c", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout
    assert [output for output in outputs if output not in " ".join(ran.stdout.split())] == [], ran.stdout

    header, *rows = openpyxl.load_workbook(folder / "texts.xlsx").active.values
    results = [dict(zip(header, row, strict=True)) for row in rows]
    assert [result["writer"] for result in results] == ["model"] * 80
    assert [result["verified"] for result in results] == [True] * 80

    before = read_csv(folder / "products.csv")
    after = import_into_shopify(before, folder / "import.csv")
    changed = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    assert [old["Body (HTML)"] for old, _ in changed] == [""] * 20
    assert [new | {"Body (HTML)": ""} for _, new in changed] == [old for old, _ in changed]
