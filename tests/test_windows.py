"""Reading records and texts of any length, a window at a time."""

from collections import defaultdict
from itertools import pairwise

import pytest
import torch

import sayback
from sayback import limits
from sayback.checking import windows
from sayback.checking.judge.loading import open_judge
from sayback.checking.judge.protocol import Answer, Token
from sayback.checking.judge.tokens import MOST_TOKENS
from sayback.checking.tree import RecordTree
from sayback.records.nested import parse_any
from sayback.text.language import ENGLISH
from sayback.text.words import split_words
from tests.judges import OK, WordJudge

COLOURS = "red", "blue", "green", "black", "white", "grey", "brown"


def parts(count):
    return [{"code": f"K{100 + at}", "colour": COLOURS[at % 7], "weight": f"{11 + 3 * at} g"} for at in range(count)]


def machine(count):
    return {"name": "Orlo", "parts": parts(count)}


def told(chosen):
    return " ".join(f"Part {part['code']} is {part['colour']} and weighs {part['weight']}." for part in chosen)


class Recorder(WordJudge):
    """Finds every word fine and every leaf stated, at no cost."""

    def answer(self, line, text):
        tokens = [Token(word.start, word.end, *OK, ()) for word in split_words(text)]
        return Answer(tokens, {leaf.path: 1.0 for leaf in line.leaves})


def read(judge, record, text):
    (answer,) = windows.read(judge, [RecordTree(parse_any(record))], [text])
    return answer


def nested(leaves, depth):
    return {f"level {depth}": nested(leaves, depth - 1)} if depth else leaves


MOST_PARTS = (limits.RECORD - 1) // 3
LONGEST_TEXT = told(parts(MOST_PARTS)[::3][: limits.WORDS // 9])
PROSE = told(parts(400))[: limits.VALUE]
SHAPES = {
    "a short pair": (machine(2), told(parts(2))),
    "a long text": (machine(2), LONGEST_TEXT),
    "a record that is just read whole": (machine(60), told(parts(60))),
    "a long array": (machine(MOST_PARTS), LONGEST_TEXT),
    "many fields": ({f"field {at}": f"K{at}" for at in range(limits.RECORD)}, told(parts(60))),
    "long values": ({"passages": [f"{at} {PROSE}"[: limits.VALUE] for at in range(5)]}, told(parts(60))),
    "triples": ([[part["code"], "weight", part["weight"]] for part in parts(limits.RECORD)], told(parts(60))),
    "deep nesting": (nested(parts(200), limits.NESTING - 2), told(parts(60))),
    "one sentence": (machine(2), "red and blue, " * (limits.WORDS // 4)),
    "no sentence ends": (machine(200), "- part K105 red\n" * (limits.WORDS // 4)),
}
each_shape = pytest.mark.parametrize(("record", "text"), SHAPES.values(), ids=SHAPES)


def longest_question(judge):
    return max(sum(judge.lengths([line.text, text])) + 3 for line, text in judge.asked)  # three tokens are special


@each_shape
def test_each_token_is_answered_once_and_no_question_is_too_long(record, text):
    answer = read(judge := Recorder(), record, text)
    assert [token[:2] for token in answer.tokens] == [(word.start, word.end) for word in split_words(text)]
    assert longest_question(judge) <= MOST_TOKENS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("record", "text"),
    [
        pytest.param(*SHAPES["a long array"], id="a long array"),
        pytest.param(*SHAPES["deep nesting"], id="deep nesting"),
        pytest.param({"code": "x9q" * (limits.VALUE // 3)}, "z7k" * (limits.TEXT // 3), id="one word"),
        pytest.param({"note": "港の工房で作られた" * 1000}, "赤いかばんは重さ二キロで" * 400, id="no spaces"),
        pytest.param({"x9q" * 2000: "red", "name": "Orlo"}, "Orlo is red.", id="a long key"),
        pytest.param({"note": "ﷺ" * limits.VALUE}, "ﷺ" * 1000, id="characters of many tokens"),
    ],
)
def test_no_question_is_too_long_in_the_real_judges_tokens(shipped, record, text):
    judge = Recorder()
    judge.lengths = open_judge(shipped, ENGLISH, torch.device("cpu")).lengths
    read(judge, record, text)
    assert longest_question(judge) <= MOST_TOKENS


def test_a_short_pair_is_one_question_with_the_whole_record():
    read(judge := Recorder(), machine(3), text := told(parts(3)))
    (question,) = judge.asked
    assert question.text == text
    assert len(question.line.leaves) == 10


def test_an_arrays_element_is_shown_whole_or_not_at_all():
    read(judge := Recorder(), machine(500), told(parts(500)[::9]))
    shown = defaultdict(set)
    for number, (line, _) in enumerate(judge.asked):
        for element, _, key in (leaf.path.rpartition("/") for leaf in line.leaves if leaf.path != "/name"):
            shown[number, element].add(key)
    assert set(map(frozenset, shown.values())) == {frozenset({"code", "colour", "weight"})}


def test_each_sentence_is_read_with_the_element_that_it_is_about():
    read(judge := Recorder(), machine(500), told(chosen := parts(500)[::9]))
    for part in chosen:
        lines = [line.text for line, text in judge.asked if told([part]) in text]
        assert lines
        assert all(f"code: {part['code']};" in line for line in lines)


def test_a_window_follows_the_sentence_that_its_pronouns_refer_to():
    sentences = [told([part]) for part in parts(100)]
    read(judge := Recorder(), machine(2), " ".join(sentences))
    pairs = map(" ".join, pairwise(sentences))
    assert len(judge.asked) > 1
    assert all(any(pair in text for _, text in judge.asked) for pair in pairs)


def test_the_judges_work_grows_with_the_text_and_not_with_the_record():
    def work(record_parts, text_parts):
        read(judge := Recorder(), machine(record_parts), told(parts(text_parts)))
        return sum(sum(judge.lengths([line.text, text])) for line, text in judge.asked)

    assert work(1600, 100) <= 1.1 * work(400, 100)
    assert work(400, 400) <= 4.4 * work(400, 100)


def test_a_fact_is_stated_if_any_window_states_it_and_missing_if_none_does():
    text = f"Orlo is waxed. {'It is so. ' * 200}It is teal."
    (result,) = sayback.check(
        [({"name": "Orlo", "finish": "waxed", "colour": "teal", "lining": "silk"}, text)], judge=WordJudge()
    )
    assert [(problem.kind, problem.field) for problem in result.problems] == [("missing", "lining")]


@pytest.mark.slow
@pytest.mark.parametrize("faulty", [None, 0, 15, 29], ids=["nowhere", "start", "middle", "end"])
def test_a_fault_is_found_wherever_it_stands(shipped, faulty):
    chosen = [part | {"colour": "purple"} if at == faulty else part for at, part in enumerate(parts(150)[::5])]
    (result,) = sayback.check([(machine(150), text := told(chosen))], judge=shipped, allow="missing")
    assert [problem.kind for problem in result.problems] == ([] if faulty is None else ["wrong"])
    assert all("purple" in text[problem.start : problem.end] for problem in result.problems)


BAG = {"name": "Orlo", "waterproof": True, "colour": "red", "weight": "1.2 kg"}
UNRELATED = {
    "a few": {"sku": "K-77", "warehouse": "Leeds", "updated": "2024-03-01"},
    "too many to read": {f"shelf {at}": f"aisle {at % 17} in hall {at % 5}" for at in range(200)},
}


@pytest.mark.slow
@pytest.mark.parametrize("unrelated", UNRELATED.values(), ids=UNRELATED)
@pytest.mark.parametrize("text", ["Orlo is red and weighs 1,200 g.", "Orlo is blue.", "Orlo is made in Peru."])
@pytest.mark.parametrize("are_first", [False, True])
def test_unrelated_fields_change_no_verdict(shipped, unrelated, text, are_first):
    longer = unrelated | BAG if are_first else BAG | unrelated
    alone, beside = sayback.check([(BAG, text), (longer, text)], judge=shipped, allow="missing")
    assert [(p.kind, p.field) for p in beside.problems] == [(p.kind, p.field) for p in alone.problems]
