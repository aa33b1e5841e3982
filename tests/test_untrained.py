"""Checking with no model. The judge is a stub; tests/test_judge.py has cases for the real one."""

import csv
import json
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sayback
from sayback.records.nested import parse_any
from tests.judges import SILENT, YES, FixedJudge, WordJudge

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
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/~ 0", max_size=3), inner, max_size=3),
    max_leaves=8,
)


def check(record, text, judge=None, allow="missing"):
    return sayback.check([(record, text)], judge=judge or FixedJudge(YES), allow=allow)[0]


def faults(*arguments, **options):
    return [(each.kind, each.found, each.path or each.field) for each in check(*arguments, **options).problems]


def pointed(tree, path):
    for step in path.split("/")[1:]:
        tree = tree[int(step)] if isinstance(tree, list) else tree[step.replace("~1", "/").replace("~0", "~")]
    return tree


@pytest.mark.parametrize(
    ("record", "text", "expected"),
    [
        (SHIRT, "The Orlo Tee costs $10.", []),
        (SHIRT, "The Orlo Tee costs €10.", [("wrong", "€10", "/price/amount")]),
        (SHIRT, "Size Small weighs 100 g, and size Large weighs 140 g.", []),
        (SHIRT, "Size Small weighs 140 g.", [("wrong", "140 g", "/variants/0/weight")]),
        (SHIRT, "There is size Small. It weighs 140 g.", [("wrong", "140 g", "/variants/0/weight")]),
        (SHIRT, "There is size Small. It weighs 100 g. It is in size Large too. It weighs 140 g.", []),
        (SHIRT, "It is not from Norvik.", [("wrong", "not from Norvik", "/brand")]),
        (SHIRT, "It is a fantastic tee.", [("opinion", "fantastic", None)]),
        (BAG, "Orlo weighs 1,200 g.", []),
        (BAG, "Orlo weighs over 1.2 kg.", [("wrong", "over 1.2 kg", "weight")]),
        (BAG, "Orlo may be red.", [("unsupported", "may", None)]),
        (BAG, "Orlo is very red. Orlo is very red.", [("repeated", "Orlo is very red.", None)]),
        ({"name": "Orlo", "price": "10", "currency": "USD"}, "Orlo costs £10.", [("wrong", "£10", "price")]),
        (CAFE, "It opens from 9 am to 5 pm on Monday and Tuesday, and from 11 am to 9 pm on Saturdays.", []),
        (CAFE, "It opens from 9 am to 5 pm on Saturday.", [("wrong", "9 am to 5 pm", "/hours/Saturday")]),
        (CAFE, "It opens from 9:00 to 17:00 on Friday.", [("unsupported", "9:00 to 17:00", None)]),
    ],
)
def test_the_exact_checks_stand_whatever_the_judge_says(record, text, expected):
    assert faults({key: part for key, part in record.items() if key != "care"}, text) == expected


@pytest.mark.parametrize(
    ("value", "said", "is_true"),
    [
        ("1200 g", "1.200 g", True),
        ("1200 g", "1,200 g", False),
        ("1,250 kg", "1250 kg", False),
        ("1,250 kg", "1,25 kg", True),
        ("1.125 kg", "1.125 kg", True),
        ("1.125 kg", "1,125 kg", True),
    ],
)
def test_an_amount_is_read_by_the_decimal_mark_of_its_language(value, said, is_true):
    text = f"Das Gewicht von Orlo ist {said}, und das ist sein Gewicht."
    (result,) = sayback.check([({"name": "Orlo", "gewicht": value}, text)], judge="none")
    assert [each.found for each in result.problems if each.kind == "wrong"] == ([] if is_true else [said])


@pytest.mark.parametrize(
    ("record", "text", "found"),
    [
        ({"price": "$15"}, "The price of Orlo is from $15.", ["from $15"]),
        ({"date": "2001-03-14"}, "The date of Orlo is by 14 March 2001.", ["by 14 March 2001"]),
        ({"price from": "$15"}, "The price of Orlo is from $15.", []),
    ],
)
def test_a_word_that_changes_a_values_meaning_is_unsupported(record, text, found):
    (result,) = sayback.check([({"name": "Orlo"} | record, text)], judge="none")
    assert [problem.found for problem in result.problems] == found


def test_a_date_with_two_readings_gets_a_message_that_says_so():
    (result,) = sayback.check([({"name": "Orlo", "sold": "03/04/2001"}, "Orlo sold on 4 March 2001.")], judge="none")
    assert "2001-04-03 or 2001-03-04" in result.problems[0].message


@pytest.mark.parametrize("judge", [WordJudge(), "none"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is washable.", []),
        ("It is not waterproof.", []),
        ("It is waterproof.", [("wrong", "waterproof", "/care/waterproof")]),
        ("It is not washable.", [("wrong", "washable", "/care/washable")]),
        ("It is organic.", [("unsupported", "organic", "/care/organic")]),
        ("It is not organic.", [("unsupported", "organic", "/care/organic")]),
    ],
)
def test_a_null_or_a_false_flag_supports_no_claim(text, expected, judge):
    assert faults(SHIRT, text, judge) == expected


@pytest.mark.parametrize(
    "record", [BAG, LONG, BAG | {"note": "It is a bag that we sew by hand in our own shop."} | LONG]
)
def test_an_invention_is_unsupported_whatever_the_size_of_the_record(record):
    assert faults(record, "Made in Peru.", WordJudge()) == [("unsupported", "Peru", None)]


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


@pytest.mark.parametrize(
    ("record", "text", "expected"),
    [
        (STOCK, "The red Orlo is in stock. The blue Orlo is not in stock.", []),
        (STOCK, "The blue Orlo is in stock.", [("wrong", "stock", "/kinds/1/in_stock")]),
        (STOCK, "The green Orlo costs $10.", [("unsupported", "$10", "/kinds/2/price")]),
        (STOCK, "Orlo comes in red, or for $12 in blue.", []),
        (STOCK, "Red and blue cost $10 and $12.", []),
        (
            STOCK,
            "Red and blue cost $12 and $10.",
            [("wrong", "$12", "/kinds/0/price"), ("wrong", "$10", "/kinds/1/price")],
        ),
        (REVIEWED, "Orlo has 2 stars.", [("wrong", "2", "/stars")]),
        (REVIEWED, "A review gives 2 stars.", []),
        (POOLS, "The indoor pool is heated.", []),
        (POOLS, "The outdoor pool is heated.", [("wrong", "heated", "/outdoor/pool/heated")]),
        ({"wifi": True, "pool": False}, "It has wifi but no pool.", []),
        ({"wifi": False, "pool": False}, "It has wifi but no pool.", [("wrong", "wifi", "wifi")]),
        ({"delivery": False}, "It delivers.", [("wrong", "delivers", "delivery")]),
        ({"seats": "40", "outdoor_seating": None}, "It has seating.", [("unsupported", "seating", "outdoor_seating")]),
    ],
)
def test_a_value_or_a_flag_holds_only_of_its_own_part_of_the_record(record, text, expected):
    assert faults(record, text, "none") == expected


@pytest.mark.parametrize("record", [[[1, 2], [3, 4]], 5, True, {"": "red"}, [{"a": None}], {"a": {}}])
def test_any_json_is_a_record(record):
    assert not check(record, "Made in Peru.", "none").verified


def test_a_flat_record_keeps_its_nulls():
    assert check({"name": "Orlo", "wifi": None}, "Orlo.").record == {"name": "Orlo", "wifi": None}


def test_a_long_records_own_words_need_no_firm_word_from_the_judge():
    assert faults(LONG, "Orlo passed each trial in the hall.", FixedJudge(SILENT)) == []


def test_the_noun_that_calls_the_subject_is_no_claim():
    assert faults(BAG, "Orlo is a red bag.", WordJudge()) == []
    assert faults(BAG, "Orlo is a bag.", WordJudge()) == [("unsupported", "bag", None)]
    assert faults(BAG | {"type": "box"}, "Orlo is a red bag.", WordJudge()) == [("unsupported", "bag", None)]
    assert faults(BAG, "Orlo is a red fake.", WordJudge(fake="bad")) == [("unsupported", "fake", None)]


def test_a_name_that_fits_a_missing_facts_place_is_wrong():
    text = "The brand of Orlo is Tamsin."
    assert faults({"name": "Orlo", "brand": "Norvik"}, text, WordJudge()) == [("wrong", "Tamsin", "brand")]


def test_plain_statements_are_true_without_asking():
    judge = FixedJudge(SILENT)
    assert check(BAG, "The colour of Orlo is red. Its weight is 1.2 kg.", judge, allow=()).verified
    assert judge.asked == []


def test_allowed_problems_move_and_no_longer_block():
    text = "Orlo is a lovely red bag. Made in Peru."
    strict = check(BAG, text, WordJudge(), allow=())
    assert [each.kind for each in strict.problems] == ["opinion", "unsupported", "missing"]
    assert strict.allowed is None
    lenient = check(BAG, text, WordJudge(), allow=["missing", "opinion", "repeated", "unsupported"])
    assert lenient.verified
    assert lenient.score >= 0.5
    assert lenient.allowed == strict.problems
    assert not check(BAG, "Orlo weighs 2 kg.", allow="missing,opinion,repeated,unsupported").verified


def test_a_contradiction_cannot_be_allowed():
    with pytest.raises(sayback.SaybackError, match="'wrong' cannot be allowed"):
        check(BAG, "Orlo.", allow="wrong")


def test_a_model_takes_allow_and_nested_records(grounded):
    model = sayback.load(grounded)
    (result,) = model.check([(SHIRT, "It is waterproof.")], allow="missing")
    assert [each.path for each in result.problems] == ["/care/waterproof"]
    assert "reader:none" in result.checked_by


def test_spans_are_in_the_text_as_given():
    text = "<p>Orlo <b>weighs</b> 2&nbsp;kg.</p>"
    (problem,) = check(BAG, text).problems
    assert text[problem.start : problem.end] == "2&nbsp;kg"


def test_the_judge_is_asked_in_step_with_the_text_not_the_record():
    parts = [{"code": f"K{number}", "weight": f"{number + 1} g"} for number in range(1000)]
    judge = FixedJudge(YES)
    text = " ".join(f"Its part {each['code']} weighs {each['weight']} in all." for each in parts[:250])
    assert check({"name": "Orlo", "parts": parts}, text, judge).verified
    assert len(judge.asked) <= 250
    assert max(len(question.premise.split()) for question in judge.asked) < 80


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


def test_the_command_needs_no_model_and_sums_up_by_kind_and_field(cli, write):
    ran = cli("check", write("pairs.jsonl", ROWS), "--allow", "missing")
    assert ran.status == 1
    assert [row["verified"] for row in ran.rows] == [True, False, False]
    assert ran.rows[2]["record"]["care"] == SHIRT["care"]
    assert "Problems: 1 opinion, 1 wrong" in ran.err
    assert "care waterproof: 1 wrong" in ran.err


def test_the_sheet_has_a_row_for_each_problem_with_contradictions_first(cli, write, tmp_path):
    ran = cli("check", write("pairs.jsonl", ROWS), "--problems", "problems.csv")
    with (tmp_path / "problems.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == sum(len(row["problems"]) for row in ran.rows)
    assert (rows[0]["kind"], rows[0]["path"], rows[0]["kept.id"]) == ("wrong", "/care/waterproof", "c")
    assert rows[-1]["kind"] == "opinion"
    assert rows[-1]["text"].startswith("'=")


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_results_with_nested_records_can_be_checked_again(cli, write, name):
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
