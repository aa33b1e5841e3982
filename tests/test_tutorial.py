import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not shutil.which("bash"), reason="the tutorial's commands are for bash")
def test_the_tutorials_commands_print_what_it_says(tmp_path):
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    commands, outputs = (re.findall(rf"```{kind}\n(.*?)\n```", page, re.DOTALL) for kind in ("sh", "text"))
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = "\n".join(["set -e", "exec 2>&1", 'sayback() { "$PYTHON" -m sayback "$@"; }', *commands])
    environment = os.environ | {"PYTHON": sys.executable, "OMP_NUM_THREADS": "1"}
    ran = subprocess.run(["bash", "-c", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout
    assert [output for output in outputs if output not in " ".join(ran.stdout.split())] == [], ran.stdout

    header, *rows = openpyxl.load_workbook(folder / "verdicts.xlsx").active.values
    pages = [row for row in (dict(zip(header, row, strict=True)) for row in rows) if row["text"]]
    stale = [page for page in pages if "26 km" in page["text"]]
    assert [page for page in pages if '"wrong"' in page["problems"]] == stale != []
