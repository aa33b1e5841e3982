"""Verdicts as a user sees them: the real judge's on model-written cases that checkers get wrong, and a stub's."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sayback
from tests.judges import OK, UNSUPPORTED, WRONG, FixedJudge, WordJudge, use_by_default

TESTS = Path(__file__).parent
MODEL = TESTS / "format2" / "fields"
REPORTS = list(map(json.loads, (TESTS / "reports.jsonl").read_text(encoding="utf-8").splitlines()))
BAG = {"name": "Orlo", "colour": "red", "weight": "1.2 kg"}
INVOICE = {"invoice": "A-17", "amount_cents": 8450}
ORDER = {"order": "A-17", "status": "shipped"}
FLIGHT = {"flight": "LH 441", "departure": "15:00"}
RENTAL = {"car": "Fiat Panda", "price_per_day": "€42", "days": 5}
PAYMENT = {"payer": "Ada Pell", "payee": "Bo Holt", "amount": "$40"}
REPLICA = {"replica": "db-2", "lag_s": 38}
PARCEL = {"parcel": "A-17", "delivered_at": "2025-08-19T14:05:00Z"}
PROSE = (
    "The bag was drawn up in a small workshop by the harbour. Its main compartment closes with a roll top and a steel "
    "buckle. Two side pockets take bottles, and a sleeve inside takes a laptop. The straps are padded with foam."
)


def check(record, text, judge, **options):
    return sayback.check([(record, text)], judge=judge, **options)[0]


def kinds(result):
    return [problem.kind for problem in result.problems]


@pytest.mark.slow
@pytest.mark.parametrize("report", REPORTS, ids=lambda report: report["kind"])
def test_a_reported_kind_of_text_gets_the_right_verdict(shipped, report):
    assert check(report["record"], report["text"], shipped, allow=report["allow"]).verified == report["faithful"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("record", "text"),
    [
        (INVOICE, "Invoice A-17 is for $84.50."),
        (FLIGHT, "Flight LH 441 will depart at 15:00."),
        (FLIGHT, "Flight LH 441 departs at 3 PM."),
        ({"name": "Tam Lodge", "open": "Mon-Fri"}, "Tam Lodge is open on weekdays."),
        (RENTAL, "The Fiat Panda costs €42 a day, so 5 days come to €210."),
        (PAYMENT, "Ada Pell paid Bo Holt $40."),
        (REPLICA, "Replica db-2 lags by 38 seconds."),
    ],
)
def test_a_true_text_in_a_natural_voice_is_verified(shipped, record, text):
    assert check(record, text, shipped).problems == []


@pytest.mark.slow
def test_a_courtesy_is_no_fault_of_fact(shipped):
    assert check(ORDER, "Order A-17 has shipped. Thank you for your patience.", shipped).verified


@pytest.mark.slow
@pytest.mark.parametrize(
    ("record", "text", "words"),
    [
        (INVOICE, "Invoice A-17 is for $8,450.", "$8,450"),
        ({"name": "Orlo", "waterproof": False}, "Discover the waterproof Orlo.", "waterproof"),
        (ORDER, "Order A-17 was cancelled.", "cancelled"),
        (RENTAL, "The Fiat Panda costs €42 a day, so 5 days come to €220.", "€220"),
        (PAYMENT, "Bo Holt paid Ada Pell $40.", "Bo Holt"),
        (REPLICA, "Replica db-2 lags by 38 minutes.", "38 minutes"),
        ({"name": "Oat Crunch", "allergens": ["en:milk", "en:peanuts"]}, "Oat Crunch is peanut-free.", "peanut-free"),
        (PARCEL, "Parcel A-17 was delivered on 14 August.", "14 August"),
        ({"menu": [["Tea", "small", "£2"], ["Tea", "large", "£3"]]}, "A large tea costs £4.", "£4"),
    ],
)
def test_a_contradiction_is_wrong_whatever_is_allowed(shipped, record, text, words):
    (problem,) = check(record, text, shipped, allow="missing,opinion,repeated,unsupported").problems
    assert problem.kind == "wrong"
    assert words in problem.found


@pytest.mark.slow
@pytest.mark.parametrize("text", ["Orlo is not waterproof.", "Orlo may be waterproof."])
def test_unrelated_prose_hides_no_contradiction_and_no_hedge(shipped, text):
    record = BAG | {"waterproof": True}
    alone, beside = (check(record | more, text, shipped, allow="missing") for more in ({}, {"description": PROSE}))
    assert not alone.verified
    assert not beside.verified


@pytest.mark.slow
@pytest.mark.parametrize(
    ("title", "kind", "text"),
    [
        ("Ruler Boot", "Snowboard Boots", "The Ruler Boot has an Imprint™ 1 Liner."),
        ("Ruler Boot", "Snowboard Boots", "Imprint™ 1 Liner"),
        ("Gondy Beanie", "Beanies", "100% acrylic"),
    ],
)
def test_a_number_that_is_about_no_fact_is_no_contradiction(shipped, title, kind, text):
    record = {"title": title, "vendor": "Burton", "type": kind, "size": ["8", "9", "10"]}
    assert kinds(check(record, text, shipped, allow="missing")) == ["unsupported"]


@pytest.mark.slow
@pytest.mark.parametrize(("pronoun", "is_accepted"), [("It", True), ("She", False)])
def test_a_written_text_is_held_to_one_strictness_with_a_model_or_without(shipped, write, pronoun, is_accepted):
    template = write(
        "house.jinja", "{{ name }} is in the {{ area }}. " + pronoun + " has a door that is {{ door }} wide."
    )
    records = [{"name": "Elm Barn", "area": "hills", "door": "90 cm"}]
    (without,) = sayback.generate(records, judge=shipped, writer=template)
    (with_model,) = sayback.load(MODEL, judge=shipped, writer=template).generate(records)
    assert (without.writer == "template") == is_accepted
    assert (with_model.writer == "template") == is_accepted


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Elm Barn has a sauna.", []),
        ("There is a sauna at Elm Barn.", []),
        ("There is no sauna at Elm Barn.", ["wrong"]),
    ],
)
def test_a_model_uses_the_configs_statements_for_a_nested_record(shipped, text, expected):
    config = {"fields": {"q3": {"statement": {"yes": "{name} has a sauna.", "no": "{name} has no sauna."}}}}
    record = {"name": "Elm Barn", "q3": "yes", "size": {"door": "90 cm"}}
    (result,) = sayback.load(MODEL, judge=shipped, config=config).check([(record, text)], allow="missing")
    assert kinds(result) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("record", "text", "words", "field"),
    [
        ({"host": "web-1", "os": "Debian 12"}, "The host web-1 keeps its clock in UTC.", "clock in UTC", None),
        ({"name": "Orlo", "wifi": True}, "Orlo has no wifi.", "no wifi", "wifi"),
        (
            {"name": "Orlo", "colour": "red"},
            "Orlo is red, and it comes with a strap that was woven by hand from the wool of rare mountain sheep in a "
            "village in the highlands of Peru.",
            "woven by hand from the wool of rare mountain sheep in a village in the highlands of Peru",
            None,
        ),
    ],
)
def test_a_message_quotes_the_faulty_words_whole_and_names_a_field_only_when_sure(shipped, record, text, words, field):
    (problem,) = check(record, text, shipped, allow="missing").problems
    assert words in problem.message
    assert problem.field == field


@pytest.mark.slow
def test_a_path_is_a_json_pointer(shipped):
    (problem,) = check(
        {"name": "Orlo", "size": {"w/h": "20 cm"}}, "Its w/h is 30 cm.", shipped, allow="missing"
    ).problems
    assert problem.path == "/size/w~1h"


class GradedJudge(WordJudge):
    """Gives each word in `chances` those probabilities of `opinion`, `unsupported` and `wrong`, and the rest none."""

    def __init__(self, **chances):
        super().__init__()
        self.chances = chances

    def answer(self, line, text):
        def graded(token):
            opinion, unsupported, wrong = self.chances.get(text[token.start : token.end], OK)
            return token._replace(opinion=opinion, unsupported=unsupported, wrong=wrong)

        answer = super().answer(line, text)
        return answer._replace(tokens=list(map(graded, answer.tokens)))


GRADED = GradedJudge(new=(0, 0.05, 0), light=(0, 0.4, 0), waxed=(0, 0.9, 0))
CLAIMS = "Orlo is red. It is new. It is light. It is waxed."
CHANCES = st.lists(st.floats(0, 1), min_size=4, max_size=4).map(lambda own: [p / (sum(own) or 1) for p in own[:3]])
THRESHOLDS = st.floats(0.001, 0.999)
ALLOWED = st.sets(st.sampled_from(["missing", "opinion", "repeated", "unsupported"]))


@pytest.mark.parametrize("threshold", [0, 1, 0.0, 1.0, -0.5, 50, float("nan"), "0.5", True])
def test_a_threshold_must_lie_between_0_and_1(threshold):
    with pytest.raises(sayback.SaybackError, match="between 0 and 1"):
        check(BAG, CLAIMS, GRADED, threshold=threshold)


def test_the_threshold_trades_missed_faults_for_false_alarms():
    results = [
        check(BAG, CLAIMS, GRADED, allow="missing", threshold=threshold) for threshold in (0.01, 0.3, 0.85, 0.999)
    ]
    found = [[problem.found for problem in result.problems] for result in results]
    assert found == [["new", "light", "waxed"], ["light", "waxed"], ["waxed"], []]


@given(CHANCES, CHANCES, THRESHOLDS, THRESHOLDS)
def test_a_higher_threshold_never_adds_a_problem(new, light, one, other):
    judge = GradedJudge(new=new, light=light)
    low, high = (check(BAG, CLAIMS, judge, threshold=threshold) for threshold in sorted([one, other]))
    assert {problem.found for problem in high.problems} <= {problem.found for problem in low.problems}


def test_no_threshold_forgives_a_wrong_value():
    assert kinds(check(BAG, "Orlo weighs 3 kg.", FixedJudge(OK), threshold=0.999)) == ["wrong"]


def test_a_model_takes_the_threshold_too():
    model, pair = (
        sayback.load(MODEL, judge=GRADED),
        ({"name": "Elm Barn", "area": "hills"}, "Elm Barn is in the light hills."),
    )
    assert [model.check([pair], threshold=threshold)[0].verified for threshold in (0.1, 0.999)] == [False, True]


def test_the_command_takes_the_threshold_and_records_it(cli, write, monkeypatch):
    use_by_default(monkeypatch, GRADED)
    command = "check", write("pairs.jsonl", [{"record": BAG, "text": CLAIMS}]), "--allow", "missing"
    lenient = cli(*command, "--threshold", 0.999)
    assert cli(*command).status == 1
    assert lenient.status == 0
    assert lenient.rows[0]["checked_by"].endswith(",0.999")


@pytest.mark.parametrize("threshold", [0, 1, "nan"])
def test_the_command_refuses_a_threshold_out_of_range(cli, write, threshold):
    ran = cli("check", write("pairs.jsonl", [{"record": BAG, "text": CLAIMS}]), "--threshold", threshold)
    assert (ran.status, ran.out) == (2, "")
    assert "--threshold" in ran.err


@given(CHANCES, CHANCES, st.none() | THRESHOLDS, ALLOWED, st.sampled_from(["1.2 kg", "3 kg", "red"]))
def test_the_score_is_at_least_a_half_exactly_when_the_text_is_verified(new, light, threshold, allow, last):
    judge, text = GradedJudge(new=new, light=light), f"{CLAIMS} Its weight is just {last}."
    result = check(BAG, text, judge, allow=allow, threshold=threshold)
    assert 0 <= result.score <= 1
    assert (result.score >= 0.5) == result.verified


def test_a_value_that_is_said_twice_is_repeated_where_it_recurs():
    (problem,) = check(BAG, text := "Orlo is red. It is 1.2 kg, and red.", WordJudge()).problems
    assert (problem.kind, problem.field) == ("repeated", "colour")
    assert problem.start == text.rindex("red")


@pytest.mark.slow
def test_a_flag_that_is_said_twice_is_repeated(shipped):
    (problem,) = check({"name": "Orlo", "wifi": True}, "Orlo has wifi. It has wifi.", shipped).problems
    assert (problem.kind, problem.field) == ("repeated", "wifi")


@pytest.mark.parametrize(
    ("record", "text"),
    [
        pytest.param(BAG, "Orlo is red. Orlo is 1.2 kg.", id="the subject"),
        pytest.param(
            {"name": "Orlo", "colour": "red", "lining": "red"}, "Orlo is red, with a red lining.", id="two facts"
        ),
    ],
)
def test_a_name_may_recur_and_so_may_a_value_that_two_facts_share(record, text):
    assert kinds(check(record, text, WordJudge())) == []


@pytest.mark.parametrize(
    ("record", "fact"),
    [({"name": "Orlo", "wifi": None}, "wifi"), ({"name": "Orlo", "has": {"wifi": None}}, "/has/wifi")],
)
def test_a_claim_about_a_null_is_added(record, fact):
    judge, text = GradedJudge(wifi=UNSUPPORTED), "Orlo has wifi."
    (problem,) = check(record, text, judge).problems
    assert (problem.kind, problem.found) == ("added", "wifi")
    assert (problem.path or problem.field) == fact
    assert check(record, text, judge, allow="unsupported").verified


@pytest.mark.parametrize("nothing", [None, [], {}, "", [None], {"inner": None}, {"inner": []}], ids=repr)
@pytest.mark.parametrize(
    ("judge", "text"), [(WordJudge(), "Orlo is red."), ("none", "The colour of Orlo is red.")], ids=["judged", "plain"]
)
def test_a_null_or_an_empty_list_is_never_missing(nothing, judge, text):
    assert kinds(check({"name": "Orlo", "colour": "red", "extras": nothing}, text, judge)) == []


def test_a_statement_passes_unjudged_beside_a_sentence_that_fails():
    text = "The colour of Orlo is red. It floats. Its weight is 1.2 kg."
    judge = GradedJudge(colour=WRONG, red=WRONG, floats=UNSUPPORTED, kg=UNSUPPORTED)
    assert [problem.found for problem in check(BAG, text, judge).problems] == ["floats"]


def test_each_problem_names_its_witness():
    record = BAG | {"near": "Tam Lodge", "food": "Thai"}
    text = "Orlo is lovely, red, 1.2 kg and 37 kg. It floats. It is red. It is near Tam Lodge, which has Thai food."
    result = check(record | {"brand": "Norvik"}, text, GradedJudge(lovely=(1, 0, 0), floats=UNSUPPORTED))
    assert [(problem["kind"], problem["witness"]) for problem in result.to_dict()["problems"]] == [
        ("opinion", "judge"),
        ("unsupported", "exact"),  # it stands beside the true weight, and not in its place
        ("unsupported", "judge"),
        ("repeated", "judge"),
        ("unsupported", "cue"),
        ("missing", "judge"),
    ]


NOTICE = "All orders are sent by Tamsin Freight."


def shop(notices):
    """A Shopify export of eight products, of which the first few have the notice and the last an invention."""
    bodies = [
        f"<p>Bag{at} is by Orlo.</p>" + f"<p>{NOTICE}</p>" * (at < notices) + "<p>It floats.</p>" * (at == 7)
        for at in range(8)
    ]
    rows = [f"bag-{at},Bag{at},{body},Orlo,Title,Default Title\n" for at, body in enumerate(bodies)]
    return "".join(["Handle,Title,Body (HTML),Vendor,Option1 Name,Option1 Value\n", *rows])


def test_a_shops_notice_is_reported_once_and_hides_no_other_fault(cli, write, monkeypatch):
    use_by_default(monkeypatch, WordJudge())
    ran = cli("check", write("products.csv", shop(notices=8)), "--layout", "shopify")
    assert ran.err.count(NOTICE) == 1
    assert [row["verified"] for row in ran.rows] == [True] * 7 + [False]
    (problem,) = ran.rows[-1]["problems"]
    assert ran.rows[-1]["text"][problem["start"] : problem["end"]] == "floats"


def test_a_sentence_that_few_descriptions_have_is_no_notice(cli, write, monkeypatch):
    use_by_default(monkeypatch, WordJudge())
    ran = cli("check", write("products.csv", shop(notices=3)), "--layout", "shopify")
    assert [row["verified"] for row in ran.rows] == [False] * 3 + [True] * 4 + [False]
