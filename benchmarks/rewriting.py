"""`generate --rewrite` on real descriptions: with model-written rewrites from a stand-in server, or with a local model.

`cases/rewrites.*.jsonl` has three rewrites for each product: a good one, one that drops a fact, and one that adds one.
"""

import argparse
import json
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import sayback
from benchmarks import tables
from benchmarks.exports import WRITER
from sayback.files.input import Wanted
from sayback.files.item import Item
from sayback.files.reading import for_use, read_items

_KINDS = {"good": "Good rewrites verified", "drops": "Stopped if a fact is dropped", "adds": "Stopped if one is added"}


def products(split: str, folder: Path) -> list[tuple[Item, dict]]:
    """Each case with its product, which has its old description and its shop's notices."""
    lines = (Path(__file__).parent / "cases" / f"rewrites.{split}.jsonl").read_text(encoding="utf-8").splitlines()
    cases, items = list(map(json.loads, lines)), {}
    for name in dict.fromkeys(case["export"] for case in cases):
        (path,) = folder.glob(f"{name}.csv*")
        export = for_use(
            sayback.Input(path, layout=name.partition("-")[0], columns="all"), "sent", wanted=Wanted(rewrite=True)
        )
        items |= {(name, next(iter(item.kept.values()))): item for item in read_items(export, "records")}
    return [(items[case["export"], case["id"]], case) for case in cases]


@contextmanager
def stand_in() -> Iterator[tuple[str, list[str]]]:
    """A server on loopback that answers every request with the last text of the list."""
    texts: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            body = json.dumps({"choices": [{"message": {"content": texts[-1]}}]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", texts
        server.shutdown()


def served(arguments: argparse.Namespace) -> dict:
    cases = products(arguments.score_on, arguments.folder)
    right = dict.fromkeys(_KINDS, 0)
    with stand_in() as (url, texts):
        model = sayback.Model.untrained(writer=url, writer_model="stand-in", rewrite=True)
        for item, case in cases:
            for kind in _KINDS:
                texts.append(case[kind])
                (result,) = model.generate([item])
                right[kind] += result.verified == (kind == "good")
    return right | {"products": len(cases)}


def local(arguments: argparse.Namespace) -> dict:
    """Writes each result with its old description to --out, in order to be read."""
    items = [item for item, _ in products(arguments.score_on, arguments.folder)]
    items, began = random.Random(0).sample(items, arguments.products), time.process_time()
    results = sayback.generate(items, writer=arguments.writer, rewrite=True)
    rows = (result.to_dict() | {"old": item.text} for item, result in zip(items, results, strict=True))
    arguments.out.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return {"products": len(items), "verified": sum(map(bool, results)), "seconds": time.process_time() - began}


def publish(report: tables.Report) -> None:
    scores, arguments = report["scores"], report["arguments"]
    if arguments["part"] == "served":
        row = {heading: f"{scores[kind]} of {scores['products']}" for kind, heading in _KINDS.items()}
        tables.publish("rewrites", [{"Cases": tables.label("Real descriptions", arguments)} | row])
    else:
        row = {
            "Verified": f"{scores['verified']} of {scores['products']}",
            "CPU time": tables.seconds(scores["seconds"]),
        }
        tables.publish(
            "local-rewrites", [{"Writer": tables.label(arguments["writer"].split("/")[-1], arguments)} | row]
        )


def main() -> None:
    parts = {"served": served, "local": local}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--from", dest="folder", type=Path, required=True, help="holds the catalogues' files")
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--writer", default=WRITER)
    parser.add_argument("--products", type=int, default=40)
    parser.add_argument("--out", type=Path, default=Path("rewritten.jsonl"))
    tables.add_option(parser)
    arguments = parser.parse_args()
    tables.report(arguments, parts[arguments.part](arguments), publish)


if __name__ == "__main__":
    main()
