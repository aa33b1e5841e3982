"""How the witnesses come to a verdict, given a model's statements. Stubs test the logic, and the real judge meaning."""

import pytest
import torch

from sayback.checking.judge.loading import open_judge
from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence, ReadBack
from sayback.records import Fact
from sayback.text.language import ENGLISH
from tests.judges import OK, WRONG, FixedJudge, WordJudge
from tests.shops import kinds, verdict

UNSUPPORTED = "unsupported", None


@pytest.fixture
def judge(shipped):
    return open_judge(shipped, ENGLISH, torch.device("cpu"))


def doubting(chance):
    """A judge that finds every fact stated, and gives every word this probability of being unsupported."""
    judge = FixedJudge((0.0, chance, 0.0))
    judge.stated = lambda *_: 1.0
    return judge


@pytest.mark.slow
@pytest.mark.parametrize(
    ("facts", "text", "expected"),
    [
        (
            {"families": "no", "food": "Italian"},
            "is not family friendly and does not serve Italian food.",
            ("wrong", "food"),
        ),
        ({"area": "city centre"}, "lies outside the city centre.", ("wrong", "area")),
        ({"food": "Italian"}, "serves all but Italian food.", ("wrong", "food")),
        ({"range": "less than £20"}, "costs over £20.", ("wrong", "range")),
        ({"rating": "3 out of 5"}, "is rated 3.3 out of 5.", ("wrong", "rating")),
        ({"rating": "3 out of 5"}, "is rated 3 out of 3.", ("wrong", "rating")),
        ({"price": "$15"}, "costs -$15.", ("wrong", "price")),
        ({"released": "2001-03-14"}, "came out on 15 March 2001.", ("wrong", "released")),
        ({"near": "Tam Lodge", "food": "Thai"}, "is near Tam Lodge, which serves Thai food.", UNSUPPORTED),
        ({"near": "Tam Lodge", "sort": "pub"}, "is near Tam Lodge, a pub.", UNSUPPORTED),
        ({"near": "Tam Lodge", "range": "cheap"}, "is near the cheap Tam Lodge.", UNSUPPORTED),
        ({"sort": "pub"}, "will be a pub.", UNSUPPORTED),
        ({"sort": "pub"}, "was a pub.", UNSUPPORTED),
        ({"food": "Thai"}, "served Thai food.", UNSUPPORTED),
        ({"families": "yes"}, "is a pub. Is it family friendly.", UNSUPPORTED),
        ({"families": "no"}, "is not not family friendly.", UNSUPPORTED),
        ({"length": "8 km", "brand": "Penny Bridge"}, "is 8 km from Penny Bridge.", UNSUPPORTED),
        ({"brand": "Penny Bridge"}, "is close to Penny Bridge.", UNSUPPORTED),
        ({"length": "8 km"}, "is long.\n\n> 8 km long.", ("wrong", "length")),
        ({"pockets": "1" * 30}, f"has {'1' * 29}2 pockets.", ("wrong", "pockets")),
        ({"sort": "pub"}, "is probably a pub.", UNSUPPORTED),
        ({"sort": "pub"}, "is a nice pub.", ("opinion", None)),
        ({"sort": "pub"}, "is a pub. Make it yours today.", ("opinion", None)),
        ({"sort": "pub"}, "is a pub. <s>Free<s> It costs $5.</p>", UNSUPPORTED),
    ],
)
def test_a_small_edit_is_found(judge, facts, text, expected):
    assert expected in kinds(verdict(judge, facts, f"The Mill {text}"))


class LinkingJudge(WordJudge):
    """Finds every word fine and every fact stated, and rests every word on the record's last leaf."""

    def answer(self, line, text):
        answer, links = FixedJudge(OK).answer(line, text), ((line.leaves[-1].path, 1.0),)
        return answer._replace(tokens=[token._replace(links=links) for token in answer.tokens])


@pytest.mark.parametrize(
    ("field", "value", "text"),
    [
        ("range", "less than £20", "costs over £20."),
        ("rating", "3 out of 5", "is rated 3.3 out of 5."),
        ("rating", "3 out of 5", "is rated 3 out of 3."),
        ("released", "2001-03-14", "came out on 15 March 2001."),
        ("length", "8 km", "is long.\n\n> 8 km long."),
    ],
)
def test_a_wrong_value_is_final_whatever_the_judge_says(field, value, text):
    (problem,) = verdict(LinkingJudge(), {field: value}, f"The Mill {text}").problems
    assert (problem.kind, problem.field) == ("wrong", field)
    assert problem.witness == "exact"


@pytest.mark.parametrize(
    ("facts", "text"),
    [
        ({"near": "Tam Lodge", "food": "Thai"}, "is near Tam Lodge, which serves Thai food."),
        ({"near": "Tam Lodge", "sort": "pub"}, "is near Tam Lodge, a pub."),
        ({"near": "Tam Lodge", "range": "cheap"}, "is near the cheap Tam Lodge."),
        ({"sort": "pub"}, "was a pub."),
        ({"food": "Thai"}, "served Thai food."),
    ],
)
def test_a_fact_said_of_a_neighbour_or_of_the_past_fails_whatever_the_judge_says(facts, text):
    (problem,) = verdict(FixedJudge(OK), facts, f"The Mill {text}").problems
    assert problem.kind == "unsupported"
    assert problem.witness == "cue"


def test_a_fact_that_is_only_asked_about_is_missing():
    text = "The Mill is a pub. Are there families?"
    assert kinds(verdict(FixedJudge(OK), {"sort": "pub", "families": "yes"}, text)) == {("missing", "families")}


@pytest.mark.slow
def test_a_question_in_a_statements_words_states_nothing(judge):
    assert ("missing", "families") in kinds(verdict(judge, {"families": "yes"}, "The Mill is family friendly?"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("facts", "text"),
    [
        ({"price": "15.00 USD"}, "The Mill costs $15."),
        ({"weight": "1.2 kg"}, "The Mill weighs 1,200 g."),
        ({"length": "8 km"}, "# The Mill\n\n**The Mill** is **8\nkm** long."),
        ({"weight": "2 kg", "load": "9 kg"}, "The Mill has a 2 kg weight and a 9 kg load."),
        ({"weight": "2 kg", "load": "9 kg"}, "The Mill has weight 2 kg load: 9 kg."),
        ({"pockets": "25"}, "The Mill has twenty-five pockets."),
        ({"released": "2001-03-14"}, "The Mill came out on March 14th, 2001."),
        ({"sort": "men's jackets"}, "The Mill is a men's jacket."),
        ({"sort": "pub", "food": "Thai"}, "The Mill is a pub and it serves Thai food."),
        ({"name": "Not Nice? 99", "sort": "pub"}, "Not Nice? 99 is also a pub."),
    ],
)
def test_a_value_in_another_spelling_is_verified(judge, facts, text):
    assert kinds(verdict(judge, facts, text)) == set()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("facts", "text", "expected"),
    [
        ({"sort": "pub", "families": "yes"}, "Families are welcome at The Mill pub.", set()),
        ({"sort": "pub", "families": "no"}, "Families are welcome at The Mill pub.", {("wrong", "families")}),
        ({"sort": "pub", "range": "cheap"}, "The Mill is a cheap pub that is expensive.", {("unsupported", None)}),
        ({"sort": "pub"}, "The Mill is a pub. Made in Peru.", {("unsupported", None)}),
        ({"families": "yes"}, "The Mill is not at all family friendly.", {("wrong", "families")}),
        ({"families": "yes"}, "The Mill.", {("missing", "families")}),
        ({"power": "46 watt"}, "The Mill has a power of 46 watts.", set()),
        (
            {"name": "Marl Jacket", "brand": "Homecore", "sort": "men's jackets", "colour": "Grey"},
            "Homecore presents the Marl Jacket, a men's jacket finished in grey.",
            set(),
        ),
    ],
)
def test_meaning_is_judged(judge, facts, text, expected):
    assert kinds(verdict(judge, facts, text)) == expected


@pytest.mark.parametrize(
    "hidden", ["<span hidden>{}</span>", '<p style="display: none">{}</p>', "~~{}~~", "<!-- {} -->"]
)
def test_words_that_nobody_sees_state_nothing(hidden):
    text = "The Mill is a pub. " + hidden.format("It is family friendly.")
    assert kinds(verdict(WordJudge(), {"sort": "pub", "families": "yes"}, text)) == {("missing", "families")}


@pytest.mark.parametrize(
    "shown",
    [
        "<p>~~{}~~</p>",
        '<p title="display:none">{}</p>',
        '<p style="--mobile-display:none">{}</p>',
        '<p style="display:none;display:block">{}</p>',
        '<p style="visibility:hidden"><b style="visibility:visible">{}</b></p>',
    ],
)
def test_words_that_a_browser_shows_are_read(shown):
    text = "The Mill is a pub. " + shown.format("It costs $5.")
    assert UNSUPPORTED in kinds(verdict(WordJudge(), {"sort": "pub"}, text))


def test_a_statement_word_for_word_needs_no_judge():
    judge = FixedJudge(WRONG)
    found = verdict(
        judge, {"sort": "inn", "colour": ["red", "tan"]}, text := "The Mill is an inn. Its colour is red and tan."
    )
    assert found.problems == []
    assert judge.asked == []
    assert [text[each.start : each.end] for each in found.evidence] == ["The Mill", "inn", "red", "tan"]


def test_praise_is_an_opinion_and_no_fault_of_the_rest():
    text = "The Mill is a lovely pub."
    (problem,) = verdict(WordJudge(), {"sort": "pub"}, text).problems
    assert (problem.kind, text[problem.start : problem.end]) == ("opinion", "lovely")
    assert "'lovely'" in problem.message


def reading(*doubts, **spans):
    """A reader that finds each field's value where the text first has these words, and doubts those others."""

    def read_back(records, texts):
        def span(words):
            return texts[0].index(words), texts[0].index(words) + len(words)

        values = records[0].by_field()
        evidence = [Evidence.of(Fact(name, values[name][0]), *span(words)) for name, words in spans.items()]
        return [ReadBack(evidence, [Problem.at("unsupported", texts[0], *span(words)) for words in doubts])]

    return read_back


def test_the_judge_vetoes_a_wording_that_the_reader_knows():
    reader = reading(name="The Mill", families="closed")
    assert verdict(None, {"families": "no"}, "The Mill is closed.", reader).problems == []
    assert kinds(verdict(WordJudge(), {"families": "no"}, "The Mill is closed.", reader)) == {
        UNSUPPORTED,
        ("missing", "families"),
    }


@pytest.mark.parametrize(("judge", "is_verified"), [(FixedJudge(OK), True), (doubting(0.05), False), (None, False)])
def test_only_a_sure_judge_clears_what_the_reader_doubts(judge, is_verified):
    found = verdict(
        judge, {"food": "Thai"}, "The Mill cooks Thai food.", reading("cooks", name="The Mill", food="Thai")
    )
    assert [problem.found for problem in found.problems] == ([] if is_verified else ["cooks"])
    assert (found.score >= 0.5) == is_verified


def test_a_judge_that_is_as_unsure_passes_what_no_reader_doubts():
    assert verdict(doubting(0.05), {"food": "Thai"}, "The Mill cooks Thai food.").problems == []


def test_with_no_judge_a_readers_problem_names_the_reader():
    found = verdict(None, {"food": "Thai", "sort": "pub"}, "The Mill cooks Thai food.", reading("cooks", food="Thai"))
    assert {problem.kind for problem in found.problems} == {"unsupported", "missing"}
    assert {problem.witness for problem in found.problems} == {"reader"}


@pytest.mark.parametrize(
    ("judge", "text"), [(doubting(0.15), "The Mill is one pub."), (FixedJudge(OK), "She is The Mill pub.")]
)
def test_a_written_text_gets_no_benefit_of_the_doubt(judge, text):
    assert kinds(verdict(judge, {"sort": "pub"}, text)) == set()
    assert kinds(verdict(judge, {"sort": "pub"}, text, strict=True)) == {UNSUPPORTED}


def test_a_surer_problem_gives_a_lower_score():
    scores = [
        verdict(doubting(chance), {"sort": "pub"}, "The Mill is one pub.").score for chance in (0, 0.05, 0.6, 0.9)
    ]
    assert scores == sorted(set(scores), reverse=True)


@pytest.mark.parametrize(
    ("facts", "remedy"),
    [
        ({"near": "N/A"}, "Input(empty='N/A')"),
        ({"near": "nan"}, "Input(empty='nan')"),
        ({"length": "2001-03-14"}, "Give a number"),
        ({"near": "None"}, "Input(empty='None')"),
        ({"length": "2001-03-14 00:00:00"}, "Give a number"),
        ({"length": "£8"}, "such as km"),
        ({"length": "8 kg or so"}, "such as km"),
        ({"weight": "8"}, "Add the unit"),
        ({"families": "maybe"}, "neither yes nor no"),
        ({"near": ["Orlo", "Pell"]}, "is_list = true"),
    ],
)
def test_an_unusable_value_is_named_with_its_remedy(facts, remedy):
    problem = verdict(FixedJudge(OK), facts, "The Mill.").problems[0]
    assert problem.kind == "unknown-value"
    assert repr(problem.value) in problem.message
    assert remedy in problem.message
