import math

import pytest
import torch

import sayback
from sayback.api.evaluation import evaluate
from sayback.joint.training.cycles import Cycle
from sayback.networks import check_network
from sayback.networks.interface import Tokens
from sayback.networks.lstm import Lstm, LstmSettings
from sayback.networks.search.targets import Bounds
from sayback.networks.search.unroll import greedy
from sayback.training.losses import token_losses
from tests.corpus import PAIRS, RECORDS, TEXTS, TINY
from tests.judges import OK, UNSUPPORTED, FixedJudge

BOTH = {"pointer": True, "coverage": 0.5}
BOUNDS = Bounds(5, (0, 1))
FILTER = {"filter": True}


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


def train(texts=TEXTS, joint=None, **options):
    config = TINY | {"joint": {"warm_up_epochs": 0} | (joint or {}), "network": TINY["network"] | BOTH}
    return sayback.train(PAIRS, RECORDS, texts, config=config, quiet=True, **{"method": "joint", "steps": 1} | options)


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


def test_a_filtered_cycle_learns_only_from_the_pairs_that_are_kept():
    there, back, originals = network(), network(), [[7, 8, 2], [9, 2], [10, 11, 12, 2]]
    filtered = Cycle(there, back, BOUNDS, "back-translation", keeps=lambda *_: [False, True, False]).losses(originals)
    torch.testing.assert_close(filtered, Cycle(there, back, BOUNDS, "back-translation").losses(originals[1:2]))


def test_a_resumed_run_takes_up_the_filter_and_then_keeps_it(tmp_path):
    judge = FixedJudge(OK)
    train(steps=40, out=tmp_path)
    model = train(steps=42, out=tmp_path, resume=True, joint=FILTER, judge=judge)
    assert model.training["stage"] == "filtered"
    assert judge.asked
    assert {question.text for question in judge.asked} <= set(TEXTS)
    assert train(steps=43, out=tmp_path, resume=True, judge=judge).training["stage"] == "filtered"
    with pytest.raises(sayback.SaybackError, match=r"differs from the saved one in its .*filter"):
        train(steps=44, out=tmp_path, resume=True, joint={"filter": False}, judge=judge)


def test_training_goes_on_when_the_filter_keeps_nothing():
    assert train(steps=2, joint=FILTER, judge=FixedJudge(UNSUPPORTED)).log[-1]["train"]["text cycle"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"judge": "none"}, "the filter needs a judge"),
        ({"texts": None}, "the filter needs a judge, unpaired texts"),
        ({"reward": lambda *_: 1}, "the filter is for back-translation"),
    ],
)
def test_a_filter_that_could_do_nothing_is_refused(options, message):
    with pytest.raises(sayback.SaybackError, match=message):
        train(**{"joint": FILTER, "judge": FixedJudge(OK)} | options)


class Refusing(FixedJudge):
    """Passes every text but these."""

    def __init__(self, *refused):
        super().__init__(OK)
        self.refused = refused

    def answer(self, line, text):
        return FixedJudge(UNSUPPORTED if text in self.refused else OK).answer(line, text)


def test_a_best_text_that_passes_is_the_only_one_checked(trained):
    judge = Refusing()
    assert [result.text for result in sayback.load(trained, judge=judge).generate(RECORDS[:4])] == TEXTS[:4]
    assert len(judge.asked) == 4


@pytest.mark.parametrize("search", [{}, {"temperature": 1.2}])
def test_search_goes_on_from_a_text_that_fails_whatever_else_is_in_the_batch(trained, search):
    model = sayback.load(trained, judge=Refusing(*TEXTS))
    results = model.generate(RECORDS[:4], **search)
    assert any(result.verified for result in results)
    assert not any(result.verified and result.text in TEXTS for result in results)
    assert model.generate(RECORDS[3:4], **search) == results[3:]


def test_if_no_text_passes_the_best_is_returned_unverified_and_none_is_judged_twice(trained):
    judge = FixedJudge(UNSUPPORTED)
    (result,) = sayback.load(trained, judge=judge).generate(RECORDS[:1])
    asked = [question.text for question in judge.asked]
    assert (result.text, result.verified) == (TEXTS[0], False)
    assert len(asked) == len(set(asked)) > 1


def test_variants_are_distinct_and_need_a_judge(trained):
    (result,) = sayback.load(trained, judge=Refusing()).generate(RECORDS[:1], variants=3)
    (unjudged,) = sayback.load(trained, judge="none").generate(RECORDS[:1], variants=3)
    assert len({result.text, *result.variants}) == 3
    assert (unjudged.text, unjudged.variants) == (TEXTS[0], [])


def test_evaluate_scores_the_raw_texts_with_the_checked_ones_beside_them(trained):
    scores = evaluate(sayback.load(trained, judge=Refusing(*TEXTS)), PAIRS[:4], with_meteor=False)
    assert scores["bleu"] == 1
    assert scores["checked_bleu"] < 1
