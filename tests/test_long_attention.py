from dataclasses import replace

import pytest
import torch

from sayback.dialog.logit_bias import LogitBias
from sayback.longform.attention import Compressed, Local, TopK, long_attentions
from sayback.networks import Tokens
from sayback.networks.embedding import GatedEmbedding
from sayback.networks.search.no_repeat_ngram import NoRepeatNgram
from sayback.networks.search.targets import Bounds
from sayback.networks.search.unroll import greedy
from sayback.networks.transformer import Transformer, TransformerSettings

SIZES = TransformerSettings(width=16, heads=2, head_width=8, inner=16, encoder_layers=2, decoder_layers=1)


def long_network(attentions=long_attentions):
    torch.manual_seed(0)
    return Transformer(30, SIZES, {"weight": 4}, attentions, GatedEmbedding).eval()


def ids(length, seed=0):
    return torch.randint(6, 30, (length,), generator=torch.Generator().manual_seed(seed)).tolist()


def logits(network, source, steps=3):
    return network.decode(network.encode(source), torch.tensor([ids(steps)] * len(source.ids))).logits


def test_a_short_input_gets_full_attention():
    long, full = long_network(), Transformer(30, SIZES).eval()
    full.load_state_dict(long.state_dict(), strict=False)
    source = Tokens.of([ids(250), ids(40, 1)])
    torch.testing.assert_close(logits(long, source), logits(full, source), atol=1e-4, rtol=1e-4)


def test_padding_changes_nothing_in_a_long_input():
    network, sequences = long_network(), [ids(901), ids(645, 1), ids(7, 2)]
    together = logits(network, Tokens.of(sequences))
    for row, sequence in zip(together, sequences, strict=True):
        torch.testing.assert_close(row, logits(network, Tokens.of([sequence]))[0], atol=1e-4, rtol=1e-4)


def test_steps_over_a_long_input_equal_a_whole_target():
    network, source = long_network(), Tokens.of([ids(901), ids(645, 1)])
    state, whole = network.encode(source).select(torch.tensor([1, 0])), logits(network, source).flip(0)
    for step, token in enumerate(ids(3)):
        decoded = network.decode(state, torch.full((2, 1), token))
        torch.testing.assert_close(decoded.logits[:, 0], whole[:, step], atol=1e-4, rtol=1e-4)
        state = decoded.state


@pytest.mark.parametrize(("kind", "reaches"), [(Local, False), (Compressed, True)])
def test_only_compressed_attention_reaches_a_far_token(kind, reaches):
    network = long_network(lambda where, _: kind if where == "encoder" else long_attentions(where, 0))
    torch.nn.init.zeros_(network.encoder_positions.table)
    first, second = (network.read(Tokens.of([[*ids(900), last]])).vectors[0, 0] for last in (6, 7))
    assert torch.equal(first, second) != reaches


def test_top_k_attends_to_few_chunks_and_never_misses_a_key_that_stands_out():
    torch.manual_seed(0)
    attention, query, vectors = TopK(16, 1, 16), torch.randn(1, 1, 16), torch.randn(1, 2000, 16)
    vectors[0, 1234] = 5 * attention.query(query)[0, 0].detach() @ attention.key.weight.detach()
    weights = attention.weights(query, attention.remember(vectors, torch.ones(1, 2000, dtype=torch.bool)))[0, 0]
    assert (weights > 0).sum() == 512
    assert weights.argmax() == 1234


def test_features_pass_through_their_gate():
    network, plain = long_network(), Tokens.of([ids(9)])
    marked = replace(plain, features={"weight": plain.ids % 4})
    assert not torch.allclose(logits(network, marked), logits(network, plain))
    torch.nn.init.constant_(network.embedding.gates["weight"].bias, -100)
    torch.testing.assert_close(logits(network, marked), logits(network, plain))


def test_an_unrepeating_search_has_no_run_twice_and_does_not_stop_early():
    network, source, bounds = long_network(), Tokens.of([ids(9), ids(5, 1)]), Bounds(40, (0, 1))
    assert len(set(greedy(network, source, bounds)[0].ids)) < 5
    for spared, longest in ((False, 2), (True, 8)):
        mask = torch.full((network.embedding.words.num_embeddings,), spared)
        for found in greedy(NoRepeatNgram(network, 2, mask, shortest=30), source, bounds):
            pairs, runs = (list(zip(*(found.ids[at:] for at in range(n)), strict=False)) for n in (2, longest))
            assert len(set(runs)) == len(runs) >= 20
            assert (len(set(pairs)) < len(pairs)) == spared


def test_a_strong_leaning_tells_its_sentence_in_order_after_the_first_pause():
    network, source, bounds = long_network(), Tokens.of([ids(9)]), Bounds(6, (0, 1, 2))
    (free,), pauses = greedy(network, source, bounds), torch.zeros(network.embedding.words.num_embeddings, dtype=bool)
    sentence = [token for token in range(19, 9, -1) if token not in free.ids]
    assert greedy(LogitBias(network, Tokens.of([sentence]), 1000, pauses), source, bounds) == [free]
    pauses[free.ids[0]] = True
    assert greedy(LogitBias(network, Tokens.of([sentence]), 1000, pauses), source, bounds)[0].ids[1:] == sentence[:5]
