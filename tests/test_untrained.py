"""Checking with no model. Stubs test the logic, and the real judge meaning."""

import csv
import json
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sayback
from sayback.records.nested import parse_any
from tests.judges import OK, UNSUPPORTED, WRONG, FixedJudge, WordJudge, use_by_default

SHIRT = {
    "title": "Orlo Tee",
    "brand": "Norvik",
    "care": {"waterproof": False, "organic": None, "washable": True},
    "price": {"amount": 10, "currency": "USD"},
    "variants": [{"size": "Small", "weight": "100 g"}, {"size": "Large", "weight": "140 g"}],
}
LONG = {"name": "Orlo", "tests": {f"trial {word}": f"passed in hall {word}" for word in map(chr, range(97, 117))}}
CAFE = {"name": "Orlo", "hours": {"Monday": "9:0-17:0", "Tuesday": "9:0-17:0", "Saturday": "11:0-21:0"}}
BAG = {"name": "Orlo", "colour": "red", "weight": "1.2 kg"}
STOCK = {
    "name": "Orlo",
    "kinds": [
        {"colour": "red", "price": "$10", "in_stock": True},
        {"colour": "blue", "price": "$12", "in_stock": False},
        {"colour": "green", "price": None, "in_stock": True},
    ],
}
REVIEWED = {"name": "Orlo", "stars": 4.5, "reviews": [{"stars": 2}, {"stars": 5}]}
POOLS = {"name": "Orlo", "indoor": {"pool": {"heated": True}}, "outdoor": {"pool": {"heated": False}}}
PLAIN_SHIRT = {key: part for key, part in SHIRT.items() if key != "care"}
TEE = {"title": "Orlo Tee", "brand": "Norvik", "material": ["cotton", "linen"], "waterproof": False, "organic": None}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/~ 0", max_size=3), inner, max_size=3),
    max_leaves=8,
)


def check(record, text, judge=None, allow="missing"):
    return sayback.check([(record, text)], judge=judge or FixedJudge(OK), allow=allow)[0]


def faults(*arguments, **options):
    return [(each.kind, each.found, each.path or each.field) for each in check(*arguments, **options).problems]


def pointed(tree, path):
    for step in path.split("/")[1:]:
        tree = tree[int(step)] if isinstance(tree, list) else tree[step.replace("~1", "/").replace("~0", "~")]
    return tree


@pytest.mark.slow
@pytest.mark.parametrize(
    ("record", "text"),
    [
        (PLAIN_SHIRT, "The Orlo Tee costs $10."),
        (PLAIN_SHIRT, "Size Small weighs 100 g, and size Large weighs 140 g."),
        (PLAIN_SHIRT, "There is size Small. It weighs 100 g. It is in size Large too. It weighs 140 g."),
        (SHIRT, "It is washable."),
        (SHIRT, "It is not waterproof."),
        (TEE, "The Orlo Tee by Norvik is made of cotton and linen."),
        (BAG, "Orlo weighs 1,200 g."),
        (BAG, "Orlo is a red bag."),
        (CAFE, "It opens from 9 am to 5 pm on Monday and Tuesday, and from 11 am to 9 pm on Saturdays."),
        (LONG, "Orlo passed each trial in the hall."),
        (STOCK, "The red Orlo is in stock. The blue Orlo is not in stock."),
        (STOCK, "Orlo comes in red, or for $12 in blue."),
        (STOCK, "Red and blue cost $10 and $12."),
        (REVIEWED, "A review gives 2 stars."),
        (POOLS, "The indoor pool is heated."),
        ({"wifi": True, "pool": False}, "It has wifi but no pool."),
        ({"name": "Orlo", "price from": "$15"}, "The price of Orlo is from $15."),
    ],
)
def test_a_true_text_has_no_fault(shipped, record, text):
    assert faults(record, text, shipped) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("record", "text", "kind", "words", "fact"),
    [
        (PLAIN_SHIRT, "The Orlo Tee costs €10.", "wrong", "€10", "/price/amount"),
        (PLAIN_SHIRT, "It is not from Norvik.", "wrong", "not from Norvik", "/brand"),
        (PLAIN_SHIRT, "It is a fantastic tee.", "opinion", "fantastic", None),
        (SHIRT, "It is waterproof.", "wrong", "waterproof", "/care/waterproof"),
        (SHIRT, "It is not washable.", "wrong", "washable", "/care/washable"),
        (TEE, "The Orlo Tee by Tamsin is made of cotton.", "wrong", "Tamsin", "brand"),
        (TEE, "The Orlo Tee is made of organic cotton.", "unsupported", "organic", None),
        (TEE, "The Orlo Tee by Norvik is made in Peru.", "unsupported", "Peru", None),
        (TEE, "Made in Peru.", "unsupported", "Peru", None),
        (BAG, "Made in Peru.", "unsupported", "Peru", None),
        (
            BAG | {"note": "It is a bag that we sew by hand in our own shop."} | LONG,
            "Made in Peru.",
            "unsupported",
            "Peru",
            None,
        ),
        (BAG, "Orlo weighs over 1.2 kg.", "wrong", "over 1.2 kg", "weight"),
        (BAG, "Orlo may be red.", "unsupported", "may", None),
        (BAG, "Orlo is a red fake.", "unsupported", "fake", None),
        (BAG, "Orlo is very red. Orlo is very red.", "repeated", "red", "colour"),
        (CAFE, "It opens from 9 am to 5 pm on Saturday.", "wrong", "9 am to 5 pm", "/hours/Saturday"),
        ({"name": "Orlo", "price": "10", "currency": "USD"}, "Orlo costs £10.", "wrong", "£10", "price"),
        ({"name": "Orlo", "brand": "Norvik"}, "The brand of Orlo is Tamsin.", "wrong", "Tamsin", "brand"),
        ({"wifi": False, "pool": False}, "It has wifi but no pool.", "wrong", "wifi", "wifi"),
        ({"delivery": False}, "It delivers.", "wrong", "delivers", "delivery"),
    ],
)
def test_a_fault_is_one_problem_with_its_kind_its_words_and_its_fact(shipped, record, text, kind, words, fact):
    (problem,) = check(record, text, shipped).problems
    assert problem.kind == kind
    assert words in problem.found
    assert (problem.path or problem.field) == fact


@pytest.mark.slow
@pytest.mark.parametrize(
    ("record", "text", "kind", "words", "fact"),
    [
        (PLAIN_SHIRT, "Size Small weighs 140 g.", "wrong", "140 g", "/variants/0/weight"),
        (SHIRT, "It is organic.", "unsupported", "organic", "/care/organic"),
        (SHIRT, "It is not organic.", "unsupported", "organic", "/care/organic"),
        (TEE, "The Orlo Tee is a waterproof cotton shirt.", "wrong", "waterproof", "waterproof"),
        (STOCK, "The blue Orlo is in stock.", "wrong", "stock", "/kinds/1/in_stock"),
        (STOCK, "Red and blue cost $12 and $10.", "wrong", "$12 and $10", "/kinds/0/price"),
        (REVIEWED, "Orlo has 2 stars.", "wrong", "2", "/stars"),
        (POOLS, "The outdoor pool is heated.", "wrong", "heated", "/outdoor/pool/heated"),
        ({"title": "Orlo", "origin": "Italy"}, "Made in Peru.", "wrong", "Peru", "origin"),
    ],
)
def test_a_fault_whose_link_may_be_unsure_names_its_own_fact_or_none(shipped, record, text, kind, words, fact):
    (problem,) = check(record, text, shipped).problems
    assert problem.kind == kind
    assert words in problem.found
    assert (problem.path or problem.field) in (fact, None)


@pytest.mark.slow
@pytest.mark.parametrize(("value", "said"), [("1200 g", "1.200 g"), ("1,250 kg", "1,25 kg"), ("1.125 kg", "1.125 kg")])
def test_an_amount_may_have_the_decimal_mark_of_its_language_or_of_its_record(shipped, value, said):
    text = f"Das Gewicht von Orlo ist {said}, und das ist sein Gewicht."
    assert faults({"name": "Orlo", "gewicht": value}, text, shipped) == []


def test_with_no_judge_only_plain_statements_are_verified():
    plain = "The colour of Orlo is red. Its weight is 1.2 kg."
    assert faults(BAG, plain, "none", allow=()) == []
    assert faults(BAG, "The colour of Orlo is red.", "none", allow=()) == [("missing", None, "weight")]
    assert faults(BAG, f"{plain} Orlo is red.", "none", allow=()) == [("unchecked", "Orlo is red.", None)]


def test_unchecked_words_cannot_be_allowed():
    assert not check(BAG, "Orlo is blue.", "none", allow="missing,opinion,repeated,unsupported").verified


@pytest.mark.parametrize("record", [[[1, 2], [3, 4]], 5, True, {"": "red"}, [{"a": None}], {"a": {}}])
def test_any_json_is_a_record(record):
    assert not check(record, "Made in Peru.", WordJudge()).verified


def test_a_flat_record_keeps_its_nulls():
    assert check({"name": "Orlo", "wifi": None}, "Orlo.").record == {"name": "Orlo", "wifi": None}


def test_plain_statements_are_true_without_asking():
    judge = FixedJudge(UNSUPPORTED)
    assert check(BAG, "The colour of Orlo is red. Its weight is 1.2 kg.", judge, allow=()).verified
    assert judge.asked == []


def test_allowed_problems_move_and_no_longer_block():
    text = "Orlo is lovely and red. It is from Peru."
    strict = check(BAG, text, WordJudge(), allow=())
    assert [each.kind for each in strict.problems] == ["opinion", "unsupported", "missing"]
    assert strict.allowed is None
    lenient = check(BAG, text, WordJudge(), allow=["missing", "opinion", "repeated", "unsupported"])
    assert lenient.verified
    assert lenient.score >= 0.5
    assert lenient.allowed == strict.problems
    assert not check(BAG, "Orlo is blue.", FixedJudge(WRONG), allow="missing,opinion,repeated,unsupported").verified


def test_a_contradiction_cannot_be_allowed():
    with pytest.raises(sayback.SaybackError, match="'wrong' cannot be allowed"):
        check(BAG, "Orlo.", allow="wrong")


def test_a_model_takes_allow_and_nested_records():
    model = sayback.load(Path(__file__).parent / "format2" / "fields", judge=WordJudge())
    (result,) = model.check([(SHIRT, "It is waterproof.")], allow="missing")
    assert [each.path for each in result.problems] == ["/care/waterproof"]
    assert "reader:none" in result.checked_by


def test_spans_are_in_the_text_as_given():
    text = "<p>Orlo <b>weighs</b> 3&nbsp;kg.</p>"
    (problem,) = check(BAG, text).problems
    assert text[problem.start : problem.end] == "3&nbsp;kg"


def test_a_verdict_does_not_depend_on_its_neighbours():
    pairs = [(SHIRT, "It is organic."), (BAG, "Orlo is a red bag."), (LONG, "Made in Peru.")]
    alone = [sayback.check([pair], judge=WordJudge())[0] for pair in pairs]
    assert sayback.check(pairs, judge=WordJudge()) == alone


@settings(max_examples=60)
@given(JSON, st.text("aB 1.,-é", max_size=30))
def test_any_json_gets_a_verdict_and_each_path_leads_to_its_value(part, text):
    record = {"text": {"a/b": part}}
    result = check(record, text, WordJudge(), allow=())
    assert "failed" not in [each.kind for each in result.problems]
    for fact in parse_any(record):
        assert str(pointed(record, fact.path)).casefold() == fact.value.casefold()


ROWS = [
    {"record": BAG, "text": "The colour of Orlo is red. Its weight is 1.2 kg.", "kept": {"id": "a"}},
    {"record": BAG, "text": "=Orlo is lovely and red.", "kept": {"id": "b"}},
    {"record": SHIRT, "text": "It is waterproof.", "kept": {"id": "c"}},
]


def test_the_command_needs_no_model_and_sums_up_by_kind_and_field(cli, write, monkeypatch):
    use_by_default(monkeypatch, WordJudge())
    ran = cli("check", write("pairs.jsonl", ROWS), "--allow", "missing")
    assert ran.status == 1
    assert [row["verified"] for row in ran.rows] == [True, False, False]
    assert ran.rows[2]["record"]["care"] == SHIRT["care"]
    assert "Problems: 1 opinion, 1 wrong" in ran.err
    assert "care waterproof: 1 wrong" in ran.err


def test_the_sheet_has_a_row_for_each_problem_with_contradictions_first(cli, write, tmp_path, monkeypatch):
    use_by_default(monkeypatch, WordJudge())
    ran = cli("check", write("pairs.jsonl", ROWS), "--problems", "problems.csv")
    with (tmp_path / "problems.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == sum(len(row["problems"]) for row in ran.rows)
    assert (rows[0]["kind"], rows[0]["path"], rows[0]["kept.id"]) == ("wrong", "/care/waterproof", "c")
    assert rows[-1]["kind"] == "opinion"
    assert rows[-1]["text"].startswith("'=")


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_results_with_nested_records_can_be_checked_again(cli, write, name, monkeypatch):
    use_by_default(monkeypatch, WordJudge())
    first = cli("check", pairs := write("pairs.jsonl", ROWS))
    cli("check", pairs, "-o", name)
    assert cli("check", name).rows == first.rows


def test_workers_give_the_same_rows(cli, write):
    pairs = write("pairs.jsonl", ROWS * 30)
    assert cli("check", pairs, "--workers", 2).rows == cli("check", pairs).rows


def test_a_run_with_no_model_goes_on_only_with_the_same_allowances(cli, write, tmp_path, monkeypatch):
    command = "check", write("pairs.jsonl", ROWS), "-o", "out.jsonl"
    straight = cli("check", command[1], "--allow", "missing").rows
    with monkeypatch.context() as patch:
        patch.setattr("sayback.cli.job.write_rows", Mock(side_effect=KeyboardInterrupt))
        assert cli(*command, "--allow", "missing").status == 130
    assert "differs from the interrupted one in its options" in cli(*command, "--resume").err
    assert "Going on after 3 of 3" in cli(*command, "--resume", "--allow", "missing").err
    assert list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())) == straight
