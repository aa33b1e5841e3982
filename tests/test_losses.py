from dataclasses import replace

import pytest
import torch

from sayback.joint.training.joint import joint_losses, joint_stages
from sayback.joint.training.task import JointTask
from sayback.model_config import JointSettings
from sayback.networks.lstm import Lstm, LstmSettings
from sayback.networks.search.targets import Bounds
from sayback.networks.tokens.tokenizer import START
from sayback.settings import TrainingSettings
from sayback.training.examples import Examples, PairIds

RECORDS, TEXTS = [[6, 7, 2], [6, 8, 9, 2]], [[9, 8, 7, 2], [7, 2]]
PAIRS = list(map(PairIds, RECORDS, TEXTS))


@pytest.fixture
def task():
    torch.manual_seed(0)
    generator, parser = (Lstm(10, LstmSettings(embedding=8, hidden=12)) for _ in range(2))
    bounds = Bounds(8, (0, 1))
    return JointTask(generator, parser, bounds, bounds, Examples(PAIRS, PAIRS, RECORDS, TEXTS), TrainingSettings(), 10)


@pytest.mark.parametrize("estimator", ["gumbel", "argmax", "policy", "back-translation"])
@pytest.mark.parametrize(
    ("name", "reached"),
    [
        ("generate", {"generator"}),
        ("parse", {"parser"}),
        ("text cycle", {"generator", "parser"}),
        ("record cycle", {"generator", "parser"}),
    ],
)
def test_a_gradient_reaches_every_weight_that_it_should_and_no_other(task, estimator, name, reached):
    (loss,) = (loss for loss in joint_losses(task, JointSettings(estimator=estimator)) if loss.name == name)
    loss.compute(loss.train.examples).mean().backward()
    if estimator == "back-translation":
        reached = {"text cycle": {"generator"}, "record cycle": {"parser"}}.get(name, reached)
    for role in ("generator", "parser"):
        gradients = [weight.grad for weight in getattr(task, role).parameters()]
        if role in reached:
            assert all(gradient.isfinite().all() and gradient.any() for gradient in gradients)
        else:
            assert gradients == [None] * len(gradients)


def test_each_weight_goes_with_its_own_loss(task):
    losses = joint_losses(task, JointSettings(alpha=0.1, beta=0.2, gamma=0.3, delta=0.4))
    assert [(loss.weight, loss.train.examples) for loss in losses] == [
        (0.1, PAIRS),
        (0.2, PAIRS),
        (0.3, TEXTS),
        (0.4, RECORDS),
    ]
    terms = [len(loss.compute(loss.train.examples)) for loss in losses]
    assert terms == [6, 7, 6, 7]  # a term for each token of the texts, or of the records


@pytest.mark.parametrize(
    ("absent", "settings", "stages"),
    [
        ({"records": []}, {}, [["generate", "parse"], ["generate", "parse", "text cycle"]]),
        ({"texts": []}, {}, [["generate", "parse"], ["generate", "parse", "record cycle"]]),
        ({"texts": [], "records": []}, {}, [["generate", "parse"]]),
        ({}, {"beta": 0, "gamma": 0, "warm_up_epochs": 0}, [["generate", "record cycle"]]),
    ],
)
def test_a_loss_without_examples_or_weight_is_left_out(task, absent, settings, stages):
    task = replace(task, examples=task.examples._replace(**absent))
    assert [[loss.name for loss in stage.losses] for stage in joint_stages(task, JointSettings(**settings))] == stages


@pytest.mark.parametrize(("name", "hides"), [("generate", False), ("parse", True), ("record cycle", True)])
def test_only_the_parser_and_only_in_training_is_kept_from_part_of_its_target(task, name, hides):
    (loss,) = (loss for loss in joint_losses(task, JointSettings()) if loss.name == name)
    network, fed = task.generator if name == "generate" else task.parser, []
    network.target_embedding.register_forward_hook(lambda _, given, __: fed.append(given[0][:, 0]))
    for training in (True, False):
        network.train(training)
        fed.clear()
        loss.compute(loss.train.examples * 20)
        assert (torch.cat(fed) != START).any() == (hides and training)
