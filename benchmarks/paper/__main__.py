"""Write tables of Qader, Portet and Labbé (2019). Finished runs are skipped, and a stopped one is resumed."""

import argparse
import json
import multiprocessing
import os
import sys
from functools import partial
from pathlib import Path

from benchmarks import tables
from benchmarks.paper import reports
from benchmarks.paper.grid import TABLES
from benchmarks.paper.runs import Setup, attempt
from sayback.scoring.meteor import MeteorUnavailable, meteor


def write(name: str, setup: Setup, *, publishes: bool) -> None:
    table, file = TABLES[name], setup.folder / f"{name}{'-company' * bool(setup.company)}-{setup.score_on}.md"
    results = {run: json.loads(setup.result_file(run).read_bytes()) for run in table.rows}
    special = {"table3": reports.samples, "figure3": partial(reports.curves, picture=file.with_suffix(".png"))}
    machines = dict.fromkeys(f"{result['corpus']}; {json.dumps(result['machine'])}" for result in results.values())
    text = "\n".join([*special.get(name.partition("-")[0], reports.scores)(table, results), "", *machines, ""])
    file.write_text(text, encoding="utf-8")
    print(f"{file}\n\n{text}")
    if publishes:
        reports.publish(name, results)


def main() -> None:
    cores = os.cpu_count() or 1
    parser = argparse.ArgumentParser(prog="python -m benchmarks.paper", description=__doc__)
    parser.add_argument("tables", nargs="+", choices=TABLES)
    parser.add_argument("--full", action="store_true", help="the paper's network, until it stops improving")
    parser.add_argument("--minutes", type=float, help="the most that a run trains; without --full, 8")
    parser.add_argument("--jobs", type=int, default=min(2, cores), help="runs at once, which share the cores")
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    parser.add_argument("--company", type=Path, help="the Wikipedia Company corpus as one file of pairs, for Table 2")
    parser.add_argument("--out", type=Path, default=Path("runs/paper"))
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--checked", action="store_true", help="also score what generate gives with the judge")
    parser.add_argument("--only", default="", help="run just those whose folder has this in its name")
    tables.add_option(parser)
    given = parser.parse_args()
    if given.publish and given.score_on == "dev":
        parser.error("the published tables are of the test set; leave out --publish or --score-on dev")

    minutes, threads = given.minutes or (None if given.full else 8), max(1, cores // given.jobs)
    setup = Setup(given.out, given.folder, given.company, given.full, minutes, given.score_on, threads, given.checked)
    wanted = dict.fromkeys(run for name in given.tables for run in TABLES[name].rows)
    unfinished = [run for run in wanted if not setup.result_file(run).exists()]
    if waiting := [run for run in unfinished if given.only in run.name]:
        try:
            meteor(["now"], [["and not after an hour of training"]])
        except MeteorUnavailable as reason:
            sys.exit(str(reason))
    print(f"{len(wanted) - len(unfinished)} of {len(wanted)} runs are finished.", file=sys.stderr)
    jobs = 1 if any(run.base for run in waiting) else given.jobs  # two runs may share a base
    with multiprocessing.get_context("spawn").Pool(jobs, maxtasksperchild=1) as pool:
        for outcome in pool.imap_unordered(partial(attempt, setup=setup), waiting):
            print(outcome, file=sys.stderr)
    missing = {run for run in wanted if not setup.result_file(run).exists()}
    for name in given.tables:
        if missing.isdisjoint(TABLES[name].rows):
            write(name, setup, publishes=given.publish)
    if missing.intersection(waiting):
        sys.exit(f"Runs that failed: {len(missing.intersection(waiting))}. Their tables are not written.")


if __name__ == "__main__":
    main()
