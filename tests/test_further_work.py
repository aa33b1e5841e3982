import math

import pytest
import torch

import sayback
from sayback.joint.training.cycles import Cycle
from sayback.networks import check_network
from sayback.networks.interface import Tokens
from sayback.networks.lstm import Lstm, LstmSettings
from sayback.networks.search.targets import Bounds
from sayback.networks.search.unroll import greedy
from sayback.training.losses import token_losses
from tests.corpus import PAIRS, RECORDS, TEXTS, TINY

BOTH = {"pointer": True, "coverage": 0.5}
BOUNDS = Bounds(5, (0, 1))


def network(**options):
    torch.manual_seed(0)
    return Lstm(30, LstmSettings(16, 32, 1, 1, dropout=0, **options))


def fit(learner, losses, steps):
    optimiser = torch.optim.Adam(learner.parameters(), 0.02)
    for _ in range(steps):
        optimiser.zero_grad()
        losses().mean().backward()
        optimiser.step()
    return learner.eval()


@pytest.mark.parametrize("name", ["lstm", "compact"])
def test_a_network_with_pointer_and_coverage_keeps_the_contract(name):
    assert check_network(name, {"embedding": 8, "hidden": 12} | BOTH) is None


@pytest.mark.parametrize("pointer", [True, False])
def test_only_a_pointer_copies_tokens_that_no_target_had(pointer):
    learner = network(pointer=pointer)

    def losses():
        words = torch.randint(6, 25, (16,)).tolist()
        return token_losses(learner, Tokens.of([[3, w, 2] for w in words]), Tokens.of([[w, 2] for w in words]))

    found = greedy(fit(learner, losses, 40), Tokens.of([[3, word, 2] for word in range(25, 30)]), BOUNDS)
    assert [each.ids[0] == word for word, each in enumerate(found, 25)] == [pointer] * 5


def test_the_coverage_loss_is_attention_given_again_and_counts_only_in_training():
    learner, source, target = network(**BOTH), Tokens.of([[7, 8, 2]]), Tokens.of([[9, 8, 7, 6, 2]])
    decoded = learner.decode(learner.encode(source), target.shifted(), attention=True)
    again = decoded.attention.minimum(decoded.attention.cumsum(dim=1) - decoded.attention).sum(dim=-1)[0]
    added = token_losses(learner.train(), source, target) - token_losses(learner.eval(), source, target)
    torch.testing.assert_close(added, 0.5 * again)
    torch.testing.assert_close(decoded.logits.exp().sum(dim=-1), torch.ones(1, 5))
    assert added[0] == 0 < added[-1]


def test_policy_gradient_follows_a_reward_and_its_baseline_cancels_a_constant_one():
    there, originals = network(), [[7, 8, 2]] * 32
    Cycle(there, network(), BOUNDS, "policy", reward=lambda *_: 5.0).losses(originals).mean().backward()
    assert not any(weight.grad.any() for weight in there.parameters())
    cycle = Cycle(there, network(), BOUNDS, "policy", reward=lambda _, drawn: drawn.count(20))
    fit(there, lambda: cycle.losses(originals), 30)
    assert greedy(there, Tokens.of(originals[:1]), BOUNDS)[0].ids.count(20) >= 4


def test_the_default_reward_teaches_a_sample_that_reads_back():
    back, there, words = network(), network(), list(range(3, 30))
    same = Tokens.of([[word, 2] for word in words])
    fit(back, lambda: token_losses(back, same, same), 40).requires_grad_(False)
    cycle = Cycle(there, back, Bounds(2, (0, 1)), "policy")
    fit(there, lambda: cycle.losses([[9, 2]] * 64), 30)
    assert greedy(there, Tokens.of([[9, 2]]), cycle.bounds)[0].ids[0] == 9


def train(**options):
    config = TINY | {"joint": {"warm_up_epochs": 0}, "network": TINY["network"] | BOTH}
    return sayback.train(PAIRS, RECORDS, TEXTS, config=config, quiet=True, **{"method": "joint", "steps": 1} | options)


def test_a_reward_gets_a_record_and_a_text_in_both_cycles_and_the_model_loads_without_it(tmp_path):
    seen = []
    train(reward=lambda record, text: seen.append((record, text)) or len(text), out=tmp_path)
    assert any(record in RECORDS for record, _ in seen)
    assert any(text in TEXTS for _, text in seen)
    assert sayback.load(tmp_path).config["joint"]["estimator"] == "policy"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reward": lambda *_: math.nan}, "the reward is nan for the record"),
        ({"reward": lambda record, _: record["hull"]}, "the reward raised .*Error"),
        ({"reward": len, "method": "paired"}, "takes no reward"),
    ],
)
def test_an_unusable_reward_is_refused(options, message):
    with pytest.raises(sayback.SaybackError, match=message):
        train(**options)


def test_the_command_takes_a_reward_from_a_file(cli, write):
    pairs = write("p.jsonl", [{"record": record, "text": text} for record, text in zip(RECORDS, TEXTS, strict=True)])
    write("c.toml", "[network]\nembedding = 8\nhidden = 8\n[joint]\nwarm_up_epochs = 0")
    call = "train", "--pairs", pairs, "--records", pairs, "--method", "joint", "--config", "c.toml", "--out", "m"
    assert "no function `reward`" in cli(*call, "--reward", write("r.py", "x = 1")).err
    assert "the reward is 'x'" in cli(*call, "--reward", write("r.py", "reward = lambda record, text: 'x'")).err
