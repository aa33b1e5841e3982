"""The loop and its batches, on a module of one weight."""

import math

import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st

from sayback import SaybackError
from sayback.settings import TrainingSettings
from sayback.training.batches import Batches
from sayback.training.budget import Budget
from sayback.training.checkpoint import Checkpoints
from sayback.training.loop import Loop
from sayback.training.progress import Progress
from sayback.training.stage import Loss, Stage

SETTINGS = TrainingSettings(learning_rate=0.1, average=0, validate_every=2, patience=3)


def batches(examples, size=1, tokens=100):
    return Batches(examples, lambda example: (1 + int(abs(example)),), size, tokens)


def loop(train, dev, budget, spoil=lambda loss: loss, limit=None):
    """A weight that starts at 0 and is pulled towards `train`, while `dev` is the right answer."""
    module = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(module.weight)

    def compute(batch):
        loss = (module.weight[0] - torch.tensor(batch)).abs()
        return spoil(loss) if module.training else loss

    stage = Stage("only", (Loss("distance", 1, compute, batches([train]), batches([dev])),), limit)
    return Loop(module, [stage], SETTINGS, budget, 0, Progress(budget, quiet=True))


def test_training_stops_early_and_keeps_the_best_weights():
    run = loop(train=5.0, dev=0.6, budget=Budget())
    outcome = run.run()
    assert (outcome.stopped, outcome.steps) == ("converged", 6 + 3 * 2)
    assert run.modules.weight.item() == pytest.approx(0.6)


def test_the_steps_after_the_last_validation_count():
    run = loop(train=5.0, dev=5.0, budget=Budget(steps=5))
    assert run.run().stopped == "steps"
    assert run.modules.weight.item() == pytest.approx(0.5)


def test_minutes_are_shared_between_stages(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("sayback.training.loop.time.monotonic", lambda: now[0])

    def ten_seconds_a_step(loss):
        now[0] += 10
        return loss

    run = loop(5.0, 5.0, Budget(minutes=2), ten_seconds_a_step)
    losses = run.stages[0].losses
    run.stages = [Stage("first", losses, until=1 / 3), Stage("second", losses)]
    outcome = run.run()
    assert (outcome.stopped, outcome.steps) == ("minutes", 12)
    assert [entry["step"] for entry in outcome.log if entry["stage"] == "first"] == [2, 4]


@pytest.mark.parametrize("spoiled", [lambda loss: loss * math.nan, lambda loss: (loss * 0).sqrt()])
def test_a_loss_or_gradient_that_is_not_finite_is_skipped(tmp_path, spoiled):
    steps = iter(range(9))
    run = loop(5.0, 5.0, Budget(steps=4), lambda loss: spoiled(loss) if next(steps) == 1 else loss)
    run.checkpoints = Checkpoints(tmp_path, {})
    run.run()
    assert run.modules.weight.item() == pytest.approx(0.3)
    assert all(tensor.isfinite().all() for tensor in safetensors.torch.load_file(run.checkpoints.path).values())


def test_a_loss_that_stays_nan_ends_the_run():
    run = loop(5.0, 5.0, Budget(), lambda loss: loss * math.nan)
    run.settings = TrainingSettings()
    with pytest.raises(SaybackError, match="not been finite"):
        run.run()


@given(st.lists(st.integers(0, 80)), st.integers(1, 9), st.integers(1, 200))
def test_an_epoch_holds_every_example_once_within_the_limits(examples, size, tokens):
    epoch = batches(examples, size, tokens).epoch("seed")
    assert sorted(example for batch in epoch for example in batch) == sorted(examples)
    assert all(len(batch) == 1 or len(batch) <= min(size, tokens / (1 + max(batch))) for batch in epoch)


def test_batches_hold_like_lengths_and_differ_between_seeds():
    pool = batches(list(range(60)) * 20, size=16, tokens=9999)
    assert max(max(batch) - min(batch) for batch in pool.epoch("a")) <= 5
    assert pool.epoch("a") == pool.epoch("a") != pool.epoch("b")
