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
    assert [result for result in results if str(result["kept.Handle"]) not in (folder / "import.csv").read_text()] == []
