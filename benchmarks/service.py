"""Whether `sayback serve` loses or mixes up requests from many clients at once, and how fast it answers."""

import argparse
import http.client
import json
import os
import random
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import sayback
from benchmarks.machine import describe
from sayback.files.reading import read_records
from sayback.records import Record

TIMEOUT = 60  # seconds, after which a request is lost
ALONE = 200  # requests sent one at a time, before the clients start
FIRST = 5  # checks that are timed as soon as the service says that it is ready


class Call(NamedTuple):
    route: str
    body: dict[str, Any]
    expected: dict[str, Any]


def distinct_records(model: sayback.Model, file: Path) -> Iterator[dict[str, list[str]]]:
    """The file's records; once they run out, the same again with a number after an open value."""
    records = list({record.key(): record for record in read_records(file) if record}.values())
    random.Random(0).shuffle(records)
    fields = [name for name, field in model.schema.items() if field["kind"] == "open"]
    yield from map(Record.by_field, records)
    if not any(fact.field in fields for record in records for fact in record):
        sys.exit("The file has too few distinct records, and no open field by which to make more.")
    for number in count(2):
        for values in map(Record.by_field, records):
            if name := next((name for name in fields if name in values), None):
                yield values | {name: [f"{values[name][0]} {number}", *values[name][1:]]}


def plan(model: sayback.Model, file: Path, requests: int) -> list[Call]:
    """Each request has a record of its own, so that another's answer can never pass for its own."""
    made = model.generate(list(islice(distinct_records(model, file), requests)))
    generated, to_parse, to_check = (made[start::3] for start in range(3))
    # Every other pair has a neighbour's text, so that the verdicts differ.
    pairs = [{"record": one.record, "text": to_check[n - n % 2].text} for n, one in enumerate(to_check)]
    texts = [result.text for result in to_parse]
    calls = [
        *(Call("generate", {"record": result.record}, result.to_dict()) for result in generated),
        *(Call("parse", {"text": result.text}, result.to_dict()) for result in model.parse(texts)),
        *(Call("check", pair, result.to_dict()) for pair, result in zip(pairs, model.check(pairs), strict=True)),
    ]
    random.Random(0).shuffle(calls)
    return calls


@contextmanager
def service(folder: Path) -> Iterator[int]:
    """The port of the real command."""
    command = [sys.executable, "-m", "sayback", "serve", str(folder), "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if name != "SAYBACK_API_KEY"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            for line in process.stderr:
                if found := re.search(r"http://127\.0\.0\.1:(\d+)", line):
                    threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
                    yield int(found[1])
                    return
                sys.stderr.write(line)
            sys.exit("The service did not start.")
        finally:
            process.terminate()


def wait_until_ready(port: int) -> None:
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT)) as connection:
        while True:
            connection.request("GET", "/health")
            if json.load(connection.getresponse())["status"] != "loading":
                return
            time.sleep(0.1)


def send(port: int, calls: list[Call], clients: int) -> list[tuple[object, float]]:
    """For each call, its answer or None, and its seconds. Each client keeps one connection, and never retries."""
    client = threading.local()

    def connect() -> None:
        client.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT)

    def one(call: Call) -> tuple[object, float]:
        began = time.perf_counter()
        try:
            client.connection.request("POST", f"/{call.route}", json.dumps(call.body).encode())
            response = client.connection.getresponse()
            content = response.read()
            answer = json.loads(content) if response.status == 200 else None
        except (OSError, http.client.HTTPException):
            client.connection.close()
            answer = None
        return answer, time.perf_counter() - began

    with ThreadPoolExecutor(clients, initializer=connect) as pool:
        return list(pool.map(one, calls))


def judge(call: Call, answer: Any) -> str:
    """An answer to the right input can still differ, if rounding in another batch tips a close choice."""
    if answer is None:
        return "lost"
    if answer == call.expected:
        return "same"
    return "different" if all(answer.get(part) == call.expected[part] for part in call.body) else "mixed_up"


def percentiles(outcomes: list[tuple[object, float]]) -> dict[str, float]:
    seconds = [seconds for _, seconds in outcomes]
    return {f"p{share}": round(1000 * float(np.percentile(seconds, share)), 1) for share in (50, 90, 99, 100)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a model folder")
    parser.add_argument("records", type=Path, help="a file of records for it")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=10_000)
    arguments = parser.parse_args()
    calls = plan(sayback.load(arguments.model), arguments.records, arguments.requests)
    lone = [call for call in calls if call.route == "generate"][:ALONE]
    checks = [call for call in calls if call.route == "check"][:FIRST]
    with service(arguments.model) as port:
        wait_until_ready(port)
        first = send(port, checks, 1)
        alone = send(port, lone, 1)
        began = time.perf_counter()
        together = send(port, calls, arguments.clients)
        seconds = time.perf_counter() - began
    verdicts = Counter(judge(call, answer) for call, (answer, _) in zip(calls, together, strict=True))
    report = {
        "clients": arguments.clients,
        "requests": len(calls),
        "distinct": len({json.dumps([call.route, call.body]) for call in calls}),
        **{verdict: verdicts[verdict] for verdict in ("same", "lost", "mixed_up", "different")},
        "requests_a_second": round(len(calls) / seconds, 1),
        "milliseconds": percentiles(together),
        "milliseconds_for_one_record_alone": percentiles(alone),
        "milliseconds_for_the_first_checks": [round(1000 * seconds, 1) for _, seconds in first],
        "machine": describe(),
    }
    print(json.dumps(report, indent=2))
    sys.exit(verdicts["same"] != len(calls) or any(answer is None for answer, _ in alone))


if __name__ == "__main__":
    main()
