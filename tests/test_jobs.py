"""Long runs of `generate`, `parse` and `check`: streaming, workers, and going on after an interruption."""

import multiprocessing
import shutil
from itertools import count, islice
from pathlib import Path

import pytest

import sayback
from sayback.cli import workers
from sayback.cli.workers import Call
from sayback.files.reading import read_items
from tests.houses import houses

RECORDS = [{"id": str(number), **record} for number, (record, _) in enumerate(houses(30, seed=4))]


@pytest.fixture
def generate(cli, write, grounded):
    write("records.jsonl", RECORDS)
    return lambda *more, model=grounded: cli("generate", model, "records.jsonl", "--keep", "id", *more)


@pytest.fixture
def interrupted(generate, monkeypatch):
    """A run into out.csv, stopped after 12 results and half of the next."""
    usual = Call.on

    def stopping(*arguments):
        for number, row in enumerate(usual(*arguments)):
            if number == 12:
                raise KeyboardInterrupt
            yield row

    with monkeypatch.context() as patch:
        patch.setattr(Call, "on", stopping)
        ran = generate("-o", "out.csv")
    assert (ran.status, "--resume" in ran.err, Path("out.csv").exists()) == (130, True, False)
    with Path("out.csv.unfinished").open("a") as file:
        file.write('{"record": {"name": "Pe')


def test_an_interrupted_run_goes_on_to_the_same_file(generate, interrupted):
    assert "Going on after 12 of 30 items" in generate("-o", "out.csv", "--resume", "--batch-size", 4).err
    generate("-o", "straight.csv")
    assert Path("out.csv").read_bytes() == Path("straight.csv").read_bytes()
    assert not list(Path().glob("*.unfinished"))


@pytest.mark.parametrize("changed", ["input", "model", "options"])
def test_going_on_with_another_run_is_refused(generate, interrupted, write, grounded, trained, changed):
    before = Path("out.csv.unfinished").read_bytes()
    if changed == "input":
        write("records.jsonl", [RECORDS[0] | {"id": "other"}, *RECORDS[1:]])
    more = ["--variants", 2] if changed == "options" else []
    ran = generate("-o", "out.csv", "--resume", *more, model=trained if changed == "model" else grounded)
    assert (ran.status, f"differs from the interrupted one in its {changed}." in ran.err) == (2, True)
    assert Path("out.csv.unfinished").read_bytes() == before


def test_a_model_that_has_only_moved_is_the_same(generate, interrupted, grounded):
    assert generate("-o", "out.csv", "--resume", model=shutil.copytree(grounded, "moved")).status == 0


def test_a_bad_last_row_is_refused_before_any_work(generate):
    with Path("records.jsonl").open("a") as file:
        file.write("{broken\n")
    ran = generate()
    assert (ran.status, ran.out, "line 31" in ran.err) == (2, "", True)


def test_workers_give_the_results_of_one_process_in_order(generate, monkeypatch):
    monkeypatch.setattr(workers, "_CHUNK", 4)
    assert generate("--workers", 2).rows == generate().rows


@pytest.mark.parametrize("method", ["generate", "parse", "check"])
def test_an_endless_input_gives_results(grounded, method):
    endless = ({"name": f"House {number}", "text": f"House {number} is a house."} for number in count())
    results = getattr(sayback.load(grounded), f"iter_{method}")(endless)
    assert [result.text.startswith(f"House {n} ") for n, result in enumerate(islice(results, 3))] == [True] * 3


def test_a_killed_worker_gets_a_message(grounded):
    def items():
        yield from read_items(RECORDS * 40)
        for worker in multiprocessing.active_children():
            worker.kill()

    with pytest.raises(sayback.SaybackError, match="--resume"):
        list(workers.share(workers.Stored(grounded, "cpu"), Call("generate", {}), items(), 1))
