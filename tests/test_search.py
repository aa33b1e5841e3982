import math
from collections import Counter
from dataclasses import dataclass
from itertools import product

import pytest
import torch
from torch.testing import assert_close

from sayback import SaybackError
from sayback.joint.training import gumbel
from sayback.joint.training.gumbel import gumbel_noise, relax, straight_through_sample
from sayback.networks.interface import Decoded, Network, Tokens
from sayback.networks.lstm import Lstm, LstmSettings
from sayback.networks.search.beam import beam_search
from sayback.networks.search.known_words import WORD, KnownWords
from sayback.networks.search.slot_constraints import SlotConstraints
from sayback.networks.search.targets import Bounds
from sayback.networks.search.unroll import greedy, sample
from sayback.networks.tokens.tokenizer import END, PAD, START
from sayback.networks.transformer import Transformer, TransformerSettings
from sayback.training.losses import token_losses

BOUNDS = Bounds(12, banned=(PAD, START))
SOURCES = [[3 + number % 3] * (1 + number % 4) + [3 + number % 2, END] for number in range(12)]
SOURCE = Tokens.of(SOURCES)


@dataclass
class NoState:
    def select(self, rows):
        return self


class Fixed(Network):
    """Predicts the same probabilities whatever it has read."""

    def __init__(self, *probabilities):
        super().__init__()
        self.logits = torch.nn.Parameter(torch.tensor(probabilities).log())

    def encode(self, source, memory=None):
        return NoState()

    def decode(self, state, previous, *, attention=False):
        return Decoded(self.logits.expand(*previous.shape, -1), state, None)


@pytest.fixture(params=range(3))
def network(request):
    torch.manual_seed(request.param)
    network = Lstm(6, LstmSettings(embedding=8, hidden=12)).eval()
    for weight in network.parameters():  # large weights, so that the outputs vary with the source
        torch.nn.init.normal_(weight, std=0.7)
    return network


def ids(hypotheses):
    return [hypothesis.ids for hypothesis in hypotheses]


def test_a_beam_of_one_is_greedy_search(network):
    assert ids(best for (best,) in beam_search(network, SOURCE, BOUNDS, 1)) == ids(greedy(network, SOURCE, BOUNDS))


def test_a_wide_beam_finds_the_most_probable_target(network):
    source = Tokens.of(SOURCES[:1])

    def log_probability(target):
        tokens = Tokens.of([target])
        logits = network.decode(network.encode(source), tokens.shifted()).logits
        return logits.log_softmax(dim=-1).gather(2, tokens.ids[..., None]).sum().item()

    targets = [[*body, END] for length in range(4) for body in product([3, 4, 5], repeat=length)]
    best = beam_search(network, source, Bounds(4, BOUNDS.banned), 200, length_penalty=0)[0][0]
    assert best.ids == max(targets, key=log_probability)
    assert best.log_probability == pytest.approx(log_probability(best.ids), abs=1e-4)


def test_a_covering_target_has_each_slot_of_its_source_once_and_no_other():
    network = SlotConstraints(Fixed(0, 0, 0.3, 0.2, 0.2, 0.1, 0.1, 0.1), slot_ids=[3, 4, 5, 6], repeatable=[6])
    sources = [[3, 5, END], [6, END], [END]] * 30
    drawn = sample(network, Tokens.of(sources), Bounds(200, BOUNDS.banned), [[seed] for seed in range(90)])
    slot_ids = [sorted(token for token in found.ids if token in range(3, 7)) for found in drawn]
    assert (slot_ids[0::3], slot_ids[2::3]) == ([[3, 5]] * 30, [[]] * 30)
    assert {token for found in slot_ids[1::3] for token in found} == {6}
    assert min(map(len, slot_ids[1::3])) == 1 < max(map(len, slot_ids[1::3]))


def test_a_covering_target_keeps_the_probability_that_the_network_gave_it():
    network = SlotConstraints(Fixed(0, 0, 0.7, 0.1, 0.2), slot_ids=[3, 4])
    best = beam_search(network, Tokens.of([[3, END]]), BOUNDS, 3)[0][0]
    assert (best.ids, math.exp(best.log_probability)) == ([3, END], pytest.approx(0.1 * 0.7))


SEARCHES = {
    "greedy": lambda network, sources: greedy(network, Tokens.of(sources), BOUNDS),
    "beam": lambda network, sources: [found[0] for found in beam_search(network, Tokens.of(sources), BOUNDS, 3)],
    "sample": lambda network, sources: sample(network, Tokens.of(sources), BOUNDS, seeds=sources),
}


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_neighbours_change_nothing(network, search):
    assert ids(search(network, SOURCES)) == [search(network, [source])[0].ids for source in SOURCES]


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_a_network_that_never_ends_is_truncated_and_emits_nothing_banned(search):
    (found,) = search(Fixed(0.6, 0.3, 0, 0.1), SOURCES[:1])
    assert (found.ids, found.truncated) == ([3] * BOUNDS.max_length, True)


def test_samples_follow_the_networks_probabilities():
    torch.manual_seed(0)
    network, source, bounds = Fixed(0, 0, 0.1, 0.7, 0, 0.2), Tokens.of([[END]] * 3000), Bounds(1)
    sampled = [found.ids[0] for found in sample(network, source, bounds, [[seed] for seed in range(3000)])]
    ((_, drawn),) = straight_through_sample(network, source, bounds)
    for tokens in (sampled, drawn.ids[:, 0].tolist()):
        shares = {token: count / 3000 for token, count in Counter(tokens).items()}
        assert shares == pytest.approx({2: 0.1, 3: 0.7, 5: 0.2}, abs=0.03)


def test_without_noise_the_sample_is_the_argmax(network):
    expected = ids(greedy(network, SOURCE, BOUNDS))
    for rows, drawn in straight_through_sample(network, SOURCE, BOUNDS, noisy=False):
        assert torch.equal(drawn.ids, Tokens.of([expected[row] for row in rows]).ids)


def test_the_fast_gradient_is_that_of_unrolling(network, monkeypatch):
    noise = gumbel_noise(torch.rand(BOUNDS.max_length, 6))  # for each step, the same in every row
    steps = iter(noise)
    monkeypatch.setattr(gumbel, "gumbel_noise", lambda uniform: next(steps).expand_as(uniform))
    monkeypatch.setattr(gumbel, "_GROUP_COST", 0)
    back = Lstm(6, LstmSettings(embedding=8, hidden=12)).eval()
    groups = straight_through_sample(network, SOURCE, BOUNDS, temperature=0.7)
    fast = sum(token_losses(back, drawn, SOURCE.select(rows)).sum() for rows, drawn in groups)

    plain = 0
    for source in (Tokens.of([source]) for source in SOURCES):
        state, token, rows = network.encode(source), torch.tensor([[START]]), []
        while token != END and len(rows) < BOUNDS.max_length:
            decoded = network.decode(state, token)
            soft = ((BOUNDS.restrict(decoded.logits).log_softmax(-1) + noise[len(rows)]) / 0.7).softmax(-1)
            state, token = decoded.state, soft.argmax(-1)
            rows.append(torch.nn.functional.one_hot(token, 6) + soft - soft.detach())
        hard = torch.cat(rows, dim=1)
        plain += token_losses(back, Tokens(hard.argmax(-1), torch.tensor([len(rows)]), hard), source).sum()

    weights = [*network.parameters(), *back.parameters()]
    assert_close(torch.autograd.grad(fast, weights), torch.autograd.grad(plain, weights), atol=1e-4, rtol=1e-3)


def test_extreme_draws_and_impossible_tokens_leave_samples_and_gradients_finite():
    noise = gumbel_noise(torch.tensor([0.0, 1.0, 0.0, 1.0]))
    logits = torch.tensor([0.5, -math.inf, -math.inf, 2.0], requires_grad=True)
    soft = relax(logits + noise, 0.5)
    soft[0].backward()
    assert all(tensor.isfinite().all() for tensor in (noise, soft, logits.grad))
    assert soft[1] == soft[2] == 0


def test_temperature_zero_is_refused():
    with pytest.raises(SaybackError, match="temperature"):
        straight_through_sample(Fixed(0, 0, 1), SOURCE, BOUNDS, temperature=0)


@pytest.mark.parametrize("seed", range(5))
def test_known_words_hold_a_random_network_to_the_given_names_and_numbers(seed):
    pieces = [""] * 6 + [" ", " Or", "lo", "ca", " Pell", "Pell", " the", " 18", "71", "8", "9", "(1", ".", "s"]
    words = {"Orlo", "Pell", "1871"}
    torch.manual_seed(seed)
    network = Transformer(len(pieces), TransformerSettings(width=16, heads=2)).eval()
    found = sample(
        KnownWords(network, pieces, words),
        Tokens.of([[7, 8]] * 20),
        Bounds(30, ()),
        [[seed, row] for row in range(20)],
        5.0,
    )
    texts = ["".join(pieces[token] or " " for token in each.ids) for each in found]
    said = {
        word
        for text, each in zip(texts, found, strict=True)
        for word in WORD.findall(text)[: -1 if each.truncated else None]
    }
    assert {word for word in said if not word[0].islower()} == words
