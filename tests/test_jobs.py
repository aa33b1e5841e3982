"""Long runs of `generate`, `parse` and `check`: streaming, workers, and going on after an interruption."""

import multiprocessing
import shutil
import subprocess
import sys
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path

import pytest

import sayback
from sayback.cli import workers
from sayback.cli.workers import Call
from sayback.files.reading import read_items
from sayback.text.markup import strip_markup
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


@contextmanager
def held_by_another_job(path):
    code = "import sys, pathlib, sayback.files.atomic as a\nwith a.exclusive(pathlib.Path(sys.argv[1])): input('held')"
    with subprocess.Popen([sys.executable, "-c", code, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        assert job.stdout.read(4) == b"held"
        try:
            yield
        finally:
            job.kill()


def test_a_second_job_on_one_output_is_refused_until_the_first_is_killed(generate):
    Path("link.csv").symlink_to("out.csv")
    with held_by_another_job("out.csv"):
        refused = generate("-o", "link.csv")
    assert refused.status == 2
    assert "link.csv: another job is writing here" in refused.err
    assert generate("-o", "out.csv").status == 0
    assert sorted(path.name for path in Path().iterdir()) == ["link.csv", "out.csv", "records.jsonl"]


def test_a_second_training_in_one_folder_is_refused(copy_of_trained, model):
    with held_by_another_job(copy_of_trained):
        with pytest.raises(sayback.SaybackError, match="another job is writing here"):
            sayback.train(houses(5, seed=0), out=copy_of_trained, overwrite=True)
        with pytest.raises(sayback.SaybackError, match="another job is writing here"):
            model.save(copy_of_trained)


@pytest.mark.parametrize(("disorder", "kept"), [(lambda rows: rows[:5] + rows[3:], 5), (lambda rows: rows[1:], 0)])
def test_going_on_keeps_only_the_rows_that_are_this_inputs(generate, interrupted, disorder, kept):
    first, *rows = Path("out.csv.unfinished").read_text().splitlines(keepends=True)
    Path("out.csv.unfinished").write_text("".join([first, *disorder(rows)]))
    assert f"Going on after {kept} of 30 items" in generate("-o", "out.csv", "--resume").err
    generate("-o", "straight.csv")
    assert Path("out.csv").read_bytes() == Path("straight.csv").read_bytes()


def test_an_input_that_changes_during_the_run_gives_no_output(generate, write, monkeypatch):
    usual = Call.on
    monkeypatch.setattr(Call, "on", lambda *arguments: write("records.jsonl", RECORDS[1:]) and usual(*arguments))
    assert "the input changed during the run" in generate("-o", "out.csv").err
    assert not Path("out.csv").exists()


def test_an_output_keeps_its_mode_and_a_link_is_written_through(generate):
    Path("private.csv").touch(0o600)
    Path("link.csv").symlink_to("private.csv")
    generate("-o", "link.csv")
    assert Path("link.csv").is_symlink()
    assert Path("private.csv").stat().st_mode & 0o777 == 0o600
    assert len(Path("private.csv").read_text().splitlines()) == 31


def test_a_users_file_in_the_way_is_left_alone(generate, write):
    write("out.csv.unfinished", "my draft")
    assert "this file is not sayback's" in generate("-o", "out.csv").err
    assert Path("out.csv.unfinished").read_text() == "my draft"


@pytest.mark.parametrize(("redirection", "status", "lines"), [("> /dev/full", 2, 1), ("| head -1 > /dev/null", 141, 0)])
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_an_output_that_takes_no_more_is_never_status_1(write, redirection, status, lines):
    command = (
        f"set -o pipefail; '{sys.executable}' -m sayback inspect '{write('a.jsonl', RECORDS * 200)}' {redirection}"
    )
    ran = subprocess.run(["bash", "-c", command], capture_output=True, text=True, check=False)
    assert ran.returncode == status
    assert len([line for line in ran.stderr.splitlines() if "looks like ids" not in line]) == lines


@pytest.mark.parametrize("method", ["parse", "check"])
def test_an_item_that_meets_a_fault_stops_no_other(grounded, monkeypatch, method):
    usual, module = strip_markup, f"sayback.api.{'parsing' if method == 'parse' else 'checking'}"
    monkeypatch.setattr(
        f"{module}.strip_markup", lambda text, *rest: usual(text, *rest) if text != "Bad." else int(text)
    )
    pairs = [({"name": "Ash Hall"}, text) for text in ("Ash Hall is a house.", "Bad.", "Ash Hall is a house.")]
    results = getattr(sayback.load(grounded), method)(pairs)
    assert [[problem.kind for problem in result.problems] for result in results] == [[], ["failed"], []]
