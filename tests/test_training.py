import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import sayback
from sayback.files.model_folder import LOG, REPLACEMENT
from sayback.training.checkpoint import CHECKPOINT
from sayback.training.progress import Progress
from sayback.training.run import start_run
from tests.corpus import PAIRS, RECORDS, TEXTS, TINY, TINY_TOML


def train(out, **options):
    defaults = {"pairs": PAIRS, "records": RECORDS, "texts": TEXTS, "config": TINY, "method": "joint"}
    defaults |= {"quiet": True, "device": "cpu"}
    return sayback.train(out=out, **defaults | options)


def weights(folder):
    files = {path.name: path.read_bytes() for path in folder.glob("*.safetensors")}
    assert len(files) == 2
    return files


def curves(folder):
    return [json.loads(line) | {"seconds": None} for line in (folder / LOG).read_text().splitlines()]


def at_step(step, act):
    """A stand-in for the progress bar that acts at one step."""
    return lambda _, stage, at: act() if at.step == step else None


@pytest.fixture(scope="module")
def straight(tmp_path_factory):
    folder = tmp_path_factory.mktemp("straight")
    train(folder, steps=14)
    return folder


@pytest.mark.parametrize("first", [3, 4, 7, 8])
def test_a_resumed_run_equals_a_straight_one(straight, tmp_path, first):
    train(tmp_path, steps=first)
    assert weights(tmp_path) != weights(straight)
    train(tmp_path, steps=14, resume=True)
    assert (weights(tmp_path), curves(tmp_path)) == (weights(straight), curves(straight))


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(straight, tmp_path):
    script = f"""
import signal, torch
from tests.test_training import Progress, at_step, train
torch.set_num_threads(1)
Progress.step = at_step(9, lambda: signal.raise_signal(signal.SIGKILL))
train({str(tmp_path)!r}, steps=14)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[1]).returncode == -signal.SIGKILL
    assert curves(tmp_path)[-1]["step"] == 8
    assert len(sayback.load(tmp_path).generate(RECORDS)) == len(RECORDS)
    train(tmp_path, steps=14, resume=True)
    assert weights(tmp_path) == weights(straight)


def test_ctrl_c_keeps_the_best_model_and_the_run_can_go_on(straight, cli, write, tmp_path, monkeypatch):
    command = [
        "train",
        "--method",
        "joint",
        "--out",
        "m",
        "--steps",
        14,
        "--config",
        write("c.toml", TINY_TOML),
        "--device",
        "cpu",
    ]
    for name, rows in {"pairs": PAIRS, "records": RECORDS, "texts": TEXTS}.items():
        command += [f"--{name}", write(f"{name}.jsonl", rows)]
    monkeypatch.setattr(Progress, "step", at_step(10, lambda: signal.raise_signal(signal.SIGINT)))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        ran = cli(*command)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (ran.status, "--resume" in ran.err) == (130, True)
    joint = [entry["dev_loss"] for entry in curves(tmp_path / "m") if entry["stage"] == "joint"]
    assert sayback.load("m").training["dev_loss"] == min(joint)
    assert cli(*command, "--resume").status == 0
    assert weights(tmp_path / "m") == weights(straight)


@pytest.mark.parametrize(
    ("change", "named"),
    [({"seed": 1}, "dev, seed"), ({"texts": TEXTS[1:]}, "texts"), ({"weights": (1, 1, 1, 0.1)}, "beta")],
)
def test_resuming_a_different_run_is_refused(straight, change, named):
    with pytest.raises(sayback.SaybackError, match=f"differs from the saved one in its {named}"):
        train(straight, steps=20, resume=True, **change)


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="minuets"):
        sayback.train(PAIRS, minuets=1)
    with pytest.raises(TypeError, match="minuets"), start_run(minuets=1):
        pass


def test_a_missing_or_damaged_checkpoint_is_named(tmp_path):
    with pytest.raises(sayback.SaybackError, match="no checkpoint"):
        train(tmp_path, resume=True)
    train(tmp_path, steps=1)
    (tmp_path / CHECKPOINT).write_bytes((tmp_path / CHECKPOINT).read_bytes()[:-100])
    with pytest.raises(sayback.SaybackError, match=r"checkpoint\.safetensors: the checkpoint is damaged"):
        train(tmp_path, resume=True)


def test_a_model_is_replaced_only_when_asked(copy_of_trained):
    before = weights(copy_of_trained)
    with pytest.raises(sayback.SaybackError, match="overwrite=True"):
        train(copy_of_trained, steps=1)
    assert weights(copy_of_trained) == before
    train(copy_of_trained, steps=1, overwrite=True)
    assert weights(copy_of_trained) != before


def test_the_log_holds_the_four_curves_and_samples(straight):
    last = curves(straight)[-1]
    assert list(last["train"]) == ["generate", "parse", "text cycle", "record cycle"]
    assert last["dev_loss"] == pytest.approx(last["dev"]["generate"] + 0.1 * last["dev"]["parse"])
    assert "boat[" in last["samples"][0]


def test_paired_learns_nothing_from_unpaired_data(tmp_path):
    train(tmp_path / "with", method="paired", steps=3, texts=["Something else entirely."] * 9)
    train(tmp_path / "without", method="paired", steps=3, texts=None, records=None)
    assert weights(tmp_path / "with") == weights(tmp_path / "without")


def test_without_dev_a_tenth_of_the_records_is_held_out(capsys):
    pairs = [{"number": str(number), "text": f"Number {number}."} for number in range(50)]
    train(None, pairs=pairs, records=None, steps=1, quiet=False)
    said = capsys.readouterr().err
    assert "Holding out 5 pairs" in said
    assert "45 pairs" in said


def test_the_letter_case_of_the_records_fields_changes_nothing(straight, tmp_path):
    train(tmp_path, steps=14, records=[{name.title(): value for name, value in row.items()} for row in RECORDS])
    assert weights(tmp_path) == weights(straight)


def test_weights_that_are_not_finite_are_never_saved(tmp_path):
    with pytest.raises(sayback.SaybackError, match="finite"):
        train(tmp_path, steps=8, config=TINY | {"training": {"learning_rate": 1e38, "validate_every": 4}})
    assert not list(tmp_path.rglob("*.safetensors"))


def test_training_leaves_the_callers_random_stream_alone():
    before = torch.get_rng_state()
    train(None, steps=1)
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_a_model_trained_on_cuda_resumes_there_and_runs_on_a_cpu(tmp_path):
    train(tmp_path, steps=6, device=None)
    assert train(tmp_path, steps=9, device="cuda", resume=True).training["steps"] == 9
    assert len(sayback.load(tmp_path, device="cpu").generate(RECORDS)) == len(RECORDS)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_relative_to(folder / REPLACEMENT))
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.parametrize("again", [{}, {"overwrite": True}])
def test_nothing_of_an_earlier_run_goes_until_its_replacement_has_ended(straight, copy_of_trained, monkeypatch, again):
    before = contents(copy_of_trained)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with monkeypatch.context() as patch:
        patch.setattr(Progress, "step", at_step(6, lambda: signal.raise_signal(signal.SIGINT)))
        assert train(copy_of_trained, steps=14, overwrite=True).training["stopped"] == "interrupted"
    signal.signal(signal.SIGINT, usual)
    assert contents(copy_of_trained) == before
    train(copy_of_trained, steps=14, resume=True, **again)
    assert weights(copy_of_trained) == weights(straight)
    assert contents(copy_of_trained).keys() == contents(straight).keys()
    assert not (copy_of_trained / REPLACEMENT).exists()


def test_a_checkpoint_has_the_mode_of_its_model_and_is_not_left_mapped(straight, tmp_path, monkeypatch):
    assert (straight / CHECKPOINT).stat().st_mode == (straight / "model.json").stat().st_mode
    maps, seen = Path("/proc/self/maps"), []
    train(tmp_path, steps=4)
    monkeypatch.setattr(Progress, "step", at_step(5, lambda: seen.append(maps.read_text() if maps.exists() else "")))
    train(tmp_path, steps=5, resume=True)
    assert str(tmp_path) not in seen[0]


def test_a_pair_whose_text_is_only_markup_is_an_unpaired_record(capsys):
    train(None, pairs=[*PAIRS, RECORDS[0] | {"text": "<p></p>"}, RECORDS[1] | {"text": ""}], steps=1, quiet=False)
    said = capsys.readouterr().err
    assert "taken as unpaired: 2." in said
    assert f"{len(RECORDS) + 2} unpaired records" in said


def test_a_run_too_short_to_learn_says_that_its_model_is_unfit(model):
    assert [line.split(".")[0] for line in train(None, steps=1).training["report"]] == [
        "generate: not fit to use",
        "parse: not fit to use",
    ]
    assert not any("not fit" in line for line in model.training["report"])
