"""The tutorial's commands, run with the real judge and a stand-in writer."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import openpyxl
import pytest

from tests.importers import import_into_shopify, read_csv

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
REWRITES = tomllib.loads((ROOT / "tests" / "tutorial_rewrites.toml").read_text(encoding="utf-8"))
BODY, SEO, MATERIAL = "Body (HTML)", "SEO Description", "Material (product.metafields.custom.material)"


def reply_to(turns):
    """The product's rewrite for this try, or its first sentence if the text must be short."""
    asked = max(at for at, turn in enumerate(turns) if turn.startswith("{"))
    replies = REWRITES[json.loads(turns[asked])["name"]]
    reply = replies[min(len(turns[asked + 1 :]) // 2, len(replies) - 1)]
    return reply.partition(".")[0] + "." if "160 characters" in turns[0] else reply


@pytest.fixture
def writer(monkeypatch):
    """A server whose `told` has the last message of each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            turns = [message["content"] for message in request["messages"]]
            server.told.append(turns[-1])
            choice = {"message": {"content": reply_to(turns)}, "finish_reason": "stop"}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 64)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.told = []
        monkeypatch.setenv("URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("MODEL", "stand-in")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def read_sheet(path):
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def follow(steps, folder):
    """Run the commands in this part of the page, and require each line of its outputs. A "…" is a gap."""
    commands, outputs = (re.findall(rf"```{kind}\n(.*?)\n```", steps, re.DOTALL) for kind in ("sh", "text"))
    script = "\n".join(["set -e", "exec 2>&1", 'sayback() { "$PYTHON" -m sayback "$@"; }', *commands])
    environment = os.environ | {"PYTHON": sys.executable, "OMP_NUM_THREADS": "1", "SAYBACK_JUDGE": ""}
    ran = subprocess.run(["bash", "-c", script], cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert ran.returncode == 0, ran.stdout
    shown = [" ".join(part.split()) for part in re.split("[\n…]", "\n".join(outputs))]
    assert [part for part in shown if part not in " ".join(ran.stdout.split())] == [], ran.stdout


@pytest.mark.skipif(not shutil.which("bash"), reason="the tutorial's commands are for bash")
@pytest.mark.slow
def test_the_tutorial_prints_what_it_says_and_leaves_the_shop_as_it_says(tmp_path, writer):
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    first_time, next_time = PAGE.split("\nNext time")
    follow(first_time, folder)
    (quoted,) = re.findall(r"^> (.*)", PAGE, re.MULTILINE)
    assert sum(quoted in message for message in writer.told) == 1

    (unverified,) = (result for result in read_sheet(folder / "texts.xlsx") if not result["verified"])
    assert unverified["name"] == "Wren"
    assert "waterproof" in unverified["problems"]

    before = read_csv(folder / "export.csv")
    after = import_into_shopify(before, *(folder / name for name in ("filled.csv", "import.csv", "seo.csv")))
    blanks = dict.fromkeys((BODY, SEO, MATERIAL), "")
    assert [row | blanks for row in after] == [row | blanks for row in before]
    old, new = ({row["Title"]: row for row in shop if row["Title"]} for shop in (before, after))
    filled = {name: row[MATERIAL] for name, row in new.items() if row[MATERIAL] != old[name][MATERIAL]}
    assert filled == {"Dunlin": "Leather", "Heron": "Canvas", "Larch": "Nylon", "Pipit": "Felt"}
    assert [name for name, row in new.items() if row[BODY] == old[name][BODY]] == ["Wren"]
    assert "<li>Brass zip</li>" in new["Alder"][BODY]
    assert '<img src="https://example.com/alder.jpg" alt="Alder">' in new["Alder"][BODY]
    assert '<a href="https://example.com/balm">beeswax balm</a>' in new["Brae"][BODY]
    assert [name for name, row in new.items() if not 0 < len(row[SEO]) <= 160] == []

    with (folder / "next.csv").open("w", encoding="utf-8", newline="") as file:
        export = csv.DictWriter(file, after[0])
        export.writeheader()
        export.writerows(after)
    follow(next_time, folder)
    assert [result["name"] for result in read_sheet(folder / "next.xlsx")] == list(filled)
