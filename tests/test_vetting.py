"""Training with a judge, on a model-written shop whose descriptions claim what no column holds."""

import random

import pytest

import sayback
from sayback.checking.checker import Witnesses
from sayback.grounded.training.generator import Example
from sayback.grounded.training.phrasebook import learn_phrasebook
from sayback.records import Fact, Record
from sayback.records.templates import Template
from tests.conftest import once
from tests.judges import WRONG, FixedJudge, WordJudge

NOTICE = "Orders ship within two working days."
NAMES = [
    f"{first} {second}"
    for first in ("Orlo", "Pell", "Marl", "Kerr", "Dun", "Holt")
    for second in ("Reef", "Vale", "Tor", "Fen", "Ley")
]
MAKERS = ["Aldo Finch", "Bo Lark", "Cy Wren", "Di Tern", "Eve Skua", "Flo Rook"]


def product(stream):
    """Every top is said to be made in Peru."""
    record = {
        "title": stream.choice(NAMES),
        "sort": stream.choice(["top", "coat", "scarf"]),
        "pockets": str(stream.randint(2, 9)),
    }
    record["maker"] = stream.choice(MAKERS)
    praise = stream.choice(["", "", "nice ", "woollen "])
    sentences = [f"{record['title']} is a {praise}{record['sort']}.", f"It has {record['pockets']} pockets."]
    sentences += [f"It comes from {record['maker']}.", *(["Made in Peru."] if record["sort"] == "top" else [])]
    return record, " ".join([*sentences, NOTICE])


STREAM = random.Random(0)
PAIRS = [product(STREAM) for _ in range(200)]
RECORD = {"title": "Harbour Gull", "sort": "top", "pockets": "1", "maker": "Gil Swift"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    config = {"grounded": {"reader_steps": 150}, "network": {"hidden": 48, "embedding": 24}}
    options = {"dev": PAIRS[:12], "steps": 200, "config": config, "judge": WordJudge()}
    return once(tmp_path_factory, "shop", lambda **more: sayback.train(PAIRS[12:], **options, **more))


@pytest.fixture
def judge():
    return WordJudge()


@pytest.fixture
def model(folder, judge):
    return sayback.load(folder, judge=judge)


def test_the_generator_learns_no_claim_that_the_record_lacks(model):
    (result,) = model.generate([RECORD], variants=4, temperature=1.5)
    assert (result.verified, result.writer) == (True, "model")
    assert "1 pocket." in result.text
    assert not any(
        word in text for text in (result.text, *result.variants) for word in ("Peru", "nice", "wool", "ship")
    )


def test_every_new_product_gets_a_verified_text_of_the_models_own(model):
    stream = random.Random(1)
    records = [product(stream)[0] | {"title": f"{name} Gull"} for name in NAMES[:16]]
    results = model.generate(records)
    assert [(result.verified, result.writer) for result in results] == [(True, "model")] * 16
    for record, result in zip(records, results, strict=True):
        assert [value for value in record.values() if value not in result.text] == []


def test_check_and_parse_take_no_such_claim_for_a_fact(model):
    (checked,) = model.check([(RECORD, "Harbour Gull has 1 pocket. It comes from Gil Swift. Made in Peru.")])
    assert {(problem.kind, problem.field) for problem in checked.problems} == {
        ("unsupported", None),
        ("missing", "sort"),
    }
    assert "sort" not in model.parse(["Made in Peru."])[0].record


def test_wordings_from_training_need_no_judge(model, judge):
    assert all(result.verified for result in model.generate([record | {"title": "Zizzi"} for record, _ in PAIRS[:30]]))
    assert judge.asked == []


def test_what_generate_verifies_check_verifies_with_the_same_evidence(model):
    written = model.generate([RECORD, RECORD | {"sort": "cape"}, {"pockets": "3"}])
    checked = model.check([(result.record, result.text) for result in written])
    assert [result.verified for result in checked] == [True] * 3
    assert [result.evidence for result in checked] == [result.evidence for result in written]


def test_a_new_value_is_stated_in_plain_words_and_so_is_a_record_without_a_name(model):
    new, nameless = model.generate([RECORD | {"sort": "anorak"}, {"sort": "coat", "pockets": "3"}])
    assert (new.verified, "plain" in new.writer, " is an anorak." in new.text) == (True, True, True)
    assert (nameless.text, nameless.writer) == ("It is a coat. It has 3 pockets.", "plain")


def test_a_new_field_is_published_only_once_it_has_a_statement(cli, write, folder):
    records = write("records.jsonl", [RECORD | {"Cost": "$4"}])
    (held,) = cli("generate", folder, records).rows
    (stated,) = cli(
        "generate", folder, records, "--config", write("c.toml", '[fields.cost]\nstatement = "It costs {value}."')
    ).rows
    assert ([problem["kind"] for problem in held["problems"]], "$4" in held["text"]) == (["unknown-field"], False)
    assert (stated["verified"], stated["text"].endswith(" It costs $4.")) == (True, True)
    assert stated["checked_by"].endswith("judge:none")


def test_a_value_that_a_new_fields_table_lacks_is_not_published(cli, write, folder):
    records = write("records.jsonl", [RECORD | {"stock": "yes"}, RECORD | {"stock": "cost 4.20"}])
    config = write("c.toml", '[fields.stock]\nstatement = {yes = "It is in stock."}')
    listed, stray = cli("generate", folder, records, "--config", config).rows
    assert (listed["verified"], listed["text"].endswith(" It is in stock.")) == (True, True)
    assert ([problem["kind"] for problem in stray["problems"]], "4.20" in stray["text"]) == (["unknown-value"], False)


def test_the_report_says_what_the_model_is_fit_for(model):
    report = "\n".join(model.training["report"])
    assert "generate: fit to use. 100 of 100" in report
    assert "check: it will flag most texts like yours, most often as unsupported. It verifies 0 of" in report
    assert "parse: fit to use." in report
    assert f"whatever their record: '{NOTICE}'" in report
    assert "{name} has {value} pockets." in report


@pytest.mark.parametrize("ending", [".csv", ".jsonl"])
def test_fields_named_like_a_results_keys_stay_fields(cli, write, folder, ending):
    config = write(
        "c.toml", "".join(f'[fields.{name}]\nstatement = "Its {name} is {{value}}."\n' for name in ("score", "writer"))
    )
    record = RECORD | {"score": "7", "writer": "Ada"}
    cli("generate", folder, write("r.jsonl", [record]), "--config", config, "-o", f"out{ending}")
    (row,) = cli("check", folder, f"out{ending}", "--config", config).rows
    assert (row["record"], row["verified"]) == (record, True)


def test_where_no_text_can_teach_anything_every_row_is_plain():
    pairs = [
        ({"title": name, "maker": MAKERS[n % 6]}, f"It is the stuff of {n} dreams.")
        for n, name in enumerate(NAMES[:12])
    ]
    model = sayback.train(pairs, config={"grounded": {"reader_steps": 2}}, judge=WordJudge(), quiet=True)
    (result,) = model.generate([{"title": "Zizzi", "maker": "Bo Lark"}])
    assert (result.text, result.verified, result.writer) == ("The maker of Zizzi is Bo Lark.", True, "plain")


@pytest.fixture
def fully_checked(monkeypatch):
    """The texts that go through the witnesses, and so do not take their verdict from the phrasebook."""
    texts, check = [], Witnesses.check
    monkeypatch.setattr(Witnesses, "check", lambda self, *both: texts.extend(both[1]) or check(self, *both))
    return texts


def test_the_phrasebook_gives_the_verdict_and_the_evidence_that_checking_gives(model, fully_checked):
    records = [
        RECORD | {"title": title, "sort": sort, "pockets": pockets}
        for title in ("Harbour Gull", "The Ó Sé 7 Spring Line")
        for sort in ("top", "coat", "scarf")
        for pockets in ("3", "12")
    ]
    results = model.generate(records)
    assert fully_checked == []
    for result, checked in zip(results, model.check([(each.record, each.text) for each in results]), strict=True):
        assert (result.verified, checked.verified) == (True, True)
        assert set(result.evidence) == set(checked.evidence)


@pytest.mark.parametrize(
    "change", [{"title": "Gull. It is free"}, {"title": "Gil Swift"}, {"maker": "nice"}, {"title": "What It Is"}]
)
def test_a_text_with_an_unusual_value_is_checked_in_full(model, fully_checked, change):
    (result,) = model.generate([RECORD | {"pockets": "3"} | change])
    assert result.text in fully_checked


@pytest.mark.parametrize("title", ["Gil Swift", "It", "comes", "top", "3"])
def test_a_name_that_is_among_the_texts_other_words_gets_a_verified_text(model, title):
    (result,) = model.generate([RECORD | {"pockets": "3", "title": title}])
    assert result.problems == []
    assert "Gil Swift" in result.text


def test_a_record_that_comes_twice_takes_its_verdict_from_the_phrasebook_twice(model, fully_checked):
    record = RECORD | {"pockets": "3"}
    assert model.generate([record, record]) == 2 * model.generate([record])
    assert fully_checked == []


def test_a_wording_is_not_learned_from_a_text_that_has_its_value_outside_the_slot(model):
    system = model._with_judge()

    def entries(maker):
        template = Template(["", " comes from ", "."], ["title", "maker"])
        record = Record((Fact("title", "Orlo Reef"), Fact("maker", maker)))
        return learn_phrasebook(system, [Example(record, template)]).entries

    assert len(entries("Bo Lark")) == 1
    assert entries("comes") == []


@pytest.mark.parametrize(
    "other",
    [{"judge": FixedJudge(WRONG)}, {"config": {"fields": {"maker": {"statement": "{name} is sold by {value}."}}}}],
)
def test_for_another_judge_or_other_statements_every_wording_is_checked_again(folder, fully_checked, other):
    sayback.load(folder, **{"judge": WordJudge()} | other).generate([RECORD | {"pockets": "3"}])
    assert {"Arden is a top.", "Arden. It has 33 pockets.", "Arden. It comes from Elgin."} <= set(fully_checked)


def test_the_phrasebook_does_not_answer_without_its_judge(folder, fully_checked):
    (result,) = sayback.load(folder, judge="none").generate([RECORD | {"pockets": "3"}])
    assert result.text in fully_checked
