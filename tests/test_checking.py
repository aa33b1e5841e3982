"""How the witnesses come to a verdict, with judges that are stubs."""

import pytest

from sayback.checking.judge import JudgeAnswer, RememberingJudge
from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence, ReadBack
from sayback.records import Fact
from tests.judges import NO, SILENT, YES, FixedJudge, WordJudge
from tests.shops import kinds, verdict

UNSUPPORTED = "unsupported", None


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
        ({"families": "no", "area": "riverside"}, "is not family friendly or in the riverside.", ("wrong", "area")),
        ({"range": "less than £20"}, "costs over £20.", ("wrong", "range")),
        ({"rating": "3 out of 5"}, "is rated 3.3 out of 5.", ("wrong", "rating")),
        ({"rating": "3 out of 5"}, "is rated 3 out of 3.", ("wrong", "rating")),
        ({"price": "$15"}, "costs -$15.", ("wrong", "price")),
        ({"price": "15"}, "costs £15.", ("wrong", "price")),
        ({"released": "2001-03-14"}, "came out on 15 March 2001.", ("wrong", "released")),
        ({"length": "8 km"}, "is 8 km long and takes 3 hours.", UNSUPPORTED),
        ({"length": "8 km"}, "is 8 km kilometres long.", ("repeated", "length")),
        ({"brand": "A"}, "is made by A+.", UNSUPPORTED),
        ({"near": "Tam Lodge"}, "is near Tam Lodges.", ("missing", "near")),
        ({"near": "Tam Lodge", "food": "Thai"}, "is near Tam Lodge, which serves Thai food.", ("missing", "food")),
        ({"near": "Tam Lodge", "food": "Thai"}, "is near Tam Lodge, which serves Thai food.", UNSUPPORTED),
        ({"near": "Tam Lodge", "sort": "pub"}, "is near Tam Lodge, a pub.", UNSUPPORTED),
        ({"near": "Tam Lodge", "range": "cheap"}, "is near the cheap Tam Lodge.", UNSUPPORTED),
        ({"families": "yes"}, "is family friendly?", UNSUPPORTED),
        ({"sort": "pub"}, "will be a pub.", UNSUPPORTED),
        ({"sort": "pub"}, "was a pub.", UNSUPPORTED),
        ({"food": "Thai"}, "served Thai food.", UNSUPPORTED),
        ({"families": "yes"}, "is a pub. Is it family friendly.", UNSUPPORTED),
        ({"families": "no"}, "is not not family friendly.", UNSUPPORTED),
        ({"length": "8 km", "brand": "Penny Bridge"}, "is 8 km from Penny Bridge.", UNSUPPORTED),
        ({"length": "8 km"}, "is 8 km away.", UNSUPPORTED),
        ({"weight": "2 kg"}, "has a 2 kg load.", UNSUPPORTED),
        ({"weight": "2 kg"}, "takes 2 kg of load.", UNSUPPORTED),
        ({"price": "$15"}, "costs from $15.", UNSUPPORTED),
        ({"released": "2001-03-14"}, "came out by 14 March 2001.", UNSUPPORTED),
        ({"brand": "Penny Bridge"}, "is close to Penny Bridge.", UNSUPPORTED),
        ({"near": "Tam Lodge", "sort": "pub"}, "is near Tam Lodge pub.", UNSUPPORTED),
        ({"length": "8 km"}, "is long.\n\n> 8 km long.", ("wrong", "length")),
        ({"pockets": "1" * 30}, f"has {'1' * 29}2 pockets.", ("wrong", "pockets")),
        ({"sort": "pub"}, "is probably a pub.", UNSUPPORTED),
        ({"colour": "red"}, "is available in red.", UNSUPPORTED),
        ({"sort": "pub"}, "is a nice pub.", ("opinion", None)),
        ({"sort": "pub", "rating": "good"}, "is a good pub.", ("opinion", None)),
        ({"sort": "pub"}, "is a pub. Make it yours today.", ("opinion", None)),
        ({"sort": "pub"}, "is a pub. <s>Free<s> It costs $5.</p>", UNSUPPORTED),
    ],
)
def test_an_exact_finding_is_final_whatever_the_judge_says(facts, text, expected):
    assert expected in kinds(verdict(FixedJudge(YES), facts, f"The Mill {text}"))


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
def test_a_value_in_another_spelling_reaches_the_judge_as_the_record_has_it(facts, text):
    assert kinds(verdict(WordJudge(), facts, text)) == set()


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
    assert UNSUPPORTED in kinds(verdict(FixedJudge(YES), {"sort": "pub"}, text))


def test_a_statement_word_for_word_needs_no_judge():
    judge = FixedJudge(NO)
    found = verdict(
        judge, {"sort": "inn", "colour": ["red", "tan"]}, text := "The Mill is an inn. Its colour is red and tan."
    )
    assert found.problems == []
    assert judge.asked == []
    assert [text[each.start : each.end] for each in found.evidence] == ["The Mill", "inn", "red", "tan"]


def test_praise_is_taken_out_before_the_rest_is_judged():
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


@pytest.mark.parametrize(
    ("judge", "strict", "is_verified"),
    [
        (FixedJudge(YES), False, True),
        (FixedJudge(JudgeAnswer(0.7, 0)), False, False),
        (FixedJudge(YES), True, False),
        (None, False, False),
    ],
)
def test_only_a_sure_judge_clears_what_the_reader_doubts_and_never_in_a_models_own_text(judge, strict, is_verified):
    found = verdict(judge, {"food": "Thai"}, "The Mill cooks Thai food.", reading("cooks", food="Thai"), strict=strict)
    assert [problem.found for problem in found.problems if problem.kind == "unsupported"] == (
        [] if is_verified else ["cooks"]
    )
    assert (found.score >= 0.5) == is_verified


def test_a_contradiction_is_wrong_and_silence_is_missing():
    assert kinds(verdict(WordJudge(), {"families": "yes"}, "The Mill is not at all family friendly.")) == {
        ("wrong", "families")
    }
    assert kinds(verdict(FixedJudge(SILENT), {"families": "yes"}, "The Mill.")) == {("missing", "families")}


def test_texts_that_share_a_wording_share_their_questions():
    judge = RememberingJudge(inner := WordJudge())
    for name, near, length in [("The Mill", "Tam Lodge", "8 km"), ("Oak Inn", "Orlo", "12.5 km")]:
        text, facts = f"{name} is {length} long and near {near}.", {"name": name, "near": near, "length": length}
        assert verdict(judge, facts, text, reading(**facts), strict=True).problems == []
    assert len(inner.asked) == 2
    assert not any("Tam" in part for question in inner.asked for part in question)


def test_a_surer_problem_gives_a_lower_score():
    scores = [
        verdict(FixedJudge(JudgeAnswer(p, 0)), {"sort": "pub"}, "The Mill is one pub.").score
        for p in (1, 0.95, 0.8, 0.1)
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
    problem = verdict(FixedJudge(YES), facts, "The Mill.").problems[0]
    assert problem.kind == "unknown-value"
    assert repr(problem.value) in problem.message
    assert remedy in problem.message
