"""Kill `generate` at random moments, go on with `--resume` each time, and compare the file with a straight run's.

The command runs in a process forked from this one, which has PyTorch imported. So the kills fall in the job's own
work, and not mostly in its start.
"""

import argparse
import json
import multiprocessing
import os
import random
import tempfile
import time
from pathlib import Path

import sayback.api.model
from benchmarks import machine
from sayback import cli


def run(command: list[str], seconds: float | None = None) -> bool:
    """Whether it was killed."""

    def quietly() -> None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        cli.main(command)

    (process := multiprocessing.get_context("fork").Process(target=quietly)).start()
    process.join(seconds)
    process.kill()
    process.join()
    if process.exitcode and process.exitcode > 0:
        raise SystemExit(f"sayback {' '.join(command)} failed")
    return bool(process.exitcode)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("records")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    stream, kills, identical, midway = random.Random(arguments.seed), 0, 0, 0
    with tempfile.TemporaryDirectory() as folder:
        straight, output = Path(folder, "straight.csv"), Path(folder, "out.csv")
        command, began = ["generate", arguments.model, arguments.records, "--workers", "1", "-o"], time.monotonic()
        run([*command, str(straight)])
        seconds, unfinished = time.monotonic() - began, Path(f"{output}.unfinished")
        while kills < arguments.kills:
            output.unlink(missing_ok=True)
            if run([*command, str(output)], stream.uniform(0, seconds)):
                midway += unfinished.exists() and len(unfinished.read_bytes().splitlines()) > 1
                run([*command, str(output), "--resume"])
                kills, identical = kills + 1, identical + (output.read_bytes() == straight.read_bytes())
        left = sorted({path.name for path in Path(folder).iterdir()} - {straight.name, output.name})
    report = {"kills": kills, "with_rows_done": midway, "identical": identical, "left_behind": left}
    print(json.dumps(report | {"sayback": sayback.__version__, "machine": machine.describe()}))


if __name__ == "__main__":
    main()
