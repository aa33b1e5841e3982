"""Greedy decoding within a grammar, on a network whose preferences are fixed."""

from typing import NamedTuple

import pytest
import torch

from sayback.networks.interface import Decoded, Network
from sayback.networks.search.grammar import Grammar
from sayback.networks.search.targets import Bounds
from sayback.networks.tokens.tokenizer import END, PAD

NAME, RED, BLUE, BIG, IS, IT, LOOKS, STOP = range(10, 18)
COLOUR = [[RED], [BLUE]]
OPENERS = [[[[NAME]], [[IS]], COLOUR, [[STOP]]], [[[NAME]], [[LOOKS]], [[BIG]], [[STOP]]]]
LATER_BIG, LATER_COLOUR = [[[IT, IS]], [[BIG]], [[STOP]]], [[[IT, IS]], COLOUR, [[STOP]]]


class Rows(NamedTuple):
    def select(self, rows):
        return self


class Prefers(Network):
    """Gives each of these tokens a logit of 1 at every step, and the others 0."""

    def __init__(self, *tokens):
        super().__init__()
        self.logits = torch.nn.Parameter(torch.zeros(STOP + 1).index_fill(0, torch.tensor(tokens), 1))

    def encode(self, source, memory=None):
        return Rows()

    def decode(self, state, previous, *, attention=False):
        return Decoded(self.logits.expand(len(previous), 1, -1), state, None)


def targets(later, network, *sources, safe=False):
    grammar = Grammar([*OPENERS, *later], len(OPENERS), {NAME, RED, BLUE, BIG}, {NAME})
    parses = grammar.greedy(network, [[*source, END] for source in sources], Bounds(20), 100, safe=safe)
    return [[token for node in parse for token in node.ids] for parse in parses]


@pytest.mark.parametrize(
    ("liked", "expected"),
    [(IS, [NAME, IS, BLUE, STOP, IT, IS, BIG, STOP]), (LOOKS, [NAME, LOOKS, BIG, STOP, IT, IS, BLUE, STOP])],
)
def test_the_network_chooses_among_the_phrases_and_each_slot_comes_once(liked, expected):
    assert targets([LATER_BIG, LATER_COLOUR], Prefers(liked, RED), [NAME, BLUE, BIG]) == [expected]


def test_a_phrase_that_needs_another_slot_is_not_begun():
    assert targets([], Prefers(LOOKS), [NAME, RED], [NAME, BIG]) == [[NAME, IS, RED, STOP], [NAME, LOOKS, BIG, STOP]]


def test_a_slot_that_no_later_phrase_has_goes_in_the_first():
    assert targets([LATER_BIG], Prefers(LOOKS), [NAME, RED, BIG]) == [[]]
    (safe,) = targets([LATER_BIG], Prefers(LOOKS), [NAME, RED, BIG], safe=True)
    assert safe == [NAME, IS, RED, STOP, IT, IS, BIG, STOP]


def test_a_source_that_no_phrases_cover_has_no_target():
    assert targets([], Prefers(IS), [NAME, RED, BIG], [NAME, RED]) == [[], [NAME, IS, RED, STOP]]


def test_a_beam_finds_the_way_that_greedy_search_misses():
    grammar = Grammar([*OPENERS, LATER_BIG], len(OPENERS), {NAME, RED, BLUE, BIG}, {NAME})
    found = grammar.beam(Prefers(LOOKS), [[NAME, RED, BIG, END], [NAME, RED, BLUE, END]], Bounds(20, (PAD,)), 2, 1.0)
    assert [token for node in found[0] for token in node.ids] == [NAME, IS, RED, STOP, IT, IS, BIG, STOP]
    assert found[1] == ()


@pytest.mark.parametrize(("most_regret", "phrases"), [(1.9, 0), (2.1, 1)])
def test_the_regret_is_what_each_step_lost_against_its_likeliest_token(most_regret, phrases):
    grammar = Grammar(OPENERS, len(OPENERS), {NAME, RED, BLUE, BIG}, {NAME})
    (parse,) = grammar.greedy(Prefers(NAME, IS, STOP), [[NAME, RED, END]], Bounds(20), most_regret)
    assert len(parse) == phrases  # 1 is lost for RED, and 1 for END
