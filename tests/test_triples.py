import json
import random
from itertools import product

import pytest
from playwright.sync_api import expect

import sayback
from sayback.checking.cues import Context
from sayback.checking.judge.protocol import Thresholds
from sayback.checking.verdict import Evidence
from sayback.files.reading import read_pairs
from sayback.grounded.training.triples.examples import example
from sayback.grounded.triples.attachment import misattached_triples
from sayback.grounded.triples.reader import MaskedText
from sayback.records import Fact, Record
from sayback.records.statements import Statements
from sayback.records.templates import Style, Template, fill
from sayback.text.entities import Entities
from sayback.text.words import split_words
from tests.judges import OK, FixedJudge, WordJudge
from tests.test_service import serving

STREAM = random.Random(0)
NAMES = [
    "".join(parts).title() for parts in product(["bal", "dor", "fen", "kir", "mos", "tav"], "aeiou", ["n", "ld", "sk"])
]
PEOPLE = [f"{first} {last}" for first, last in zip(NAMES[:40], NAMES[:39:-1], strict=False)]
TOWNS, LANDS = NAMES[40:70], NAMES[70:80]
WORDINGS = {
    "birthPlace": ["was born in", "has the birth place"],
    "deathPlace": ["died in"],
    "mentor": ["was taught by", "has the mentor"],
    "spouse": ["married", "has the spouse"],
    "employer": ["worked for", "has the employer"],
}
FACTS = {
    person: {name: STREAM.choice(TOWNS if "Place" in name else PEOPLE[20:]) for name in WORDINGS}
    for person in PEOPLE[:20]
}
LAND = {town: STREAM.choice(LANDS) for town in TOWNS}


def pair():
    person = STREAM.choice(PEOPLE[:20])
    values = {FACTS[person][name]: name for name in STREAM.sample(list(WORDINGS), STREAM.randint(1, 3))}
    record = [[person, name, value] for value, name in values.items()]
    text = f"{person} {' and '.join(f'{STREAM.choice(WORDINGS[name])} {value}' for _, name, value in record)}."
    if (town := record[-1][2]) in LAND and STREAM.random() < 0.5:
        record, text = [*record, [town, "country", LAND[town]]], f"{text} {town} lies in {LAND[town]}."
    return {"record": record, "text": text}


PAIRS = [pair() for _ in range(60)]
RECORDS, TEXTS = [{"record": pair()["record"]} for _ in range(300)], [pair()["text"] for _ in range(500)]
NEW = [["Łucja Żak", "birthPlace", "Ørsta"], ["Ørsta", "country", "Vestland"], ["Łucja Żak", "spouse", "Ode Marsh"]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("triples")
    config = {"grounded": {"reader_steps": 250}, "network": {"hidden": 96, "embedding": 48}}
    sayback.train(PAIRS, RECORDS, TEXTS, out=out, steps=300, config=config, quiet=True)
    return out


@pytest.fixture(scope="module")
def model(folder):
    return sayback.load(folder)


def test_new_entities_are_stated_verified_and_parsed_back(model):
    (result,) = model.generate([{"record": NEW}])
    assert result.verified and all(entity in result.text for triple in NEW for entity in triple[::2])
    (parsed,) = model.parse([result.text])
    assert sorted(parsed.record) == sorted(NEW)
    assert [(each.subject, result.text[each.start : each.end]) for each in parsed.evidence] == [
        (subject, value) for subject, _, value in parsed.record
    ]


def test_triples_that_share_no_entity_are_stated_apart(model):
    record = [["Ode Marsh", "deathPlace", "Quito"], ["Ivy Cole", "deathPlace", "Lima"]]
    assert model.generate([{"record": record}])[0].text == "Ivy Cole died in Lima. Ode Marsh died in Quito."
    text = "Ode Marsh died in Quito and married Ivy Cole. Ivy Cole died in Lima."
    assert "added" in [problem.kind for problem in model.check([{"record": record, "text": text}])[0].problems]


def test_the_page_takes_triples(visit, model):
    with serving(model) as url:
        panel = visit(url, tab="Generate").get_by_role("tabpanel")
        for row, triple in enumerate(NEW):
            for name, cell in zip(("Subject", "Property", "Value"), triple, strict=True):
                panel.get_by_label(name).nth(row).fill(cell)
        panel.get_by_label("Value").first.press("Enter")
        expect(panel.locator(".verdict").first).to_have_text("Verified")
        panel.get_by_role("button", name="Edit and check").first.click()
        expect(panel.get_by_label("Subject").nth(1)).to_have_value("Ørsta")
        expect(panel.locator(".verdict")).to_have_text("Verified")


def test_the_order_of_the_triples_changes_nothing(model):
    assert len({result.text for result in model.generate([{"record": NEW}, {"record": NEW[::-1]}])}) == 1


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Ode Marsh was born in Ørsta and married Ivy Cole.", set()),
        ("Ode Marsh was born in Ørsta.", {"missing"}),
        ("Ode Marsh died in Ørsta and married Ivy Cole.", {"missing"}),
        ("Ivy Cole was born in Ørsta and married Ode Marsh.", {"missing"}),
        ("Ode Marsh was born in Quito and married Ivy Cole.", {"wrong"}),
        ("Ode Marsh was born in Ørsta and married Ivy Cole and died in Quito.", {"added"}),
        ("Ode Marsh was born in Ørsta and secretly married Ivy Cole.", {"unsupported"}),
        ("Ode Marsh was not born in Ørsta and married Ivy Cole.", {"unsupported"}),
        ("", {"empty"}),
    ],
)
def test_check_finds_each_kind_of_fault(model, text, kinds):
    record = [["Ode Marsh", "birthPlace", "Ørsta"], ["Ode Marsh", "spouse", "Ivy Cole"]]
    (result,) = model.check([{"record": record, "text": text}])
    assert result.verified == (not kinds) and kinds <= {problem.kind for problem in result.problems}
    assert all(problem.subject for problem in result.problems if problem.field)


def test_a_fact_that_is_no_triple_is_not_verified(model):
    assert model.generate([{"spouse": "Ivy Cole"}])[0].problems[0].kind == "unknown-value"


def test_a_new_property_is_stated_from_its_name_beside_the_models_own_words(model):
    record = [["Ode_Marsh", "spouse", "Ivy Cole"], ["Ivy Cole", "electedOn", "2001-05-03"]]
    (result,) = model.generate([{"record": record}])
    assert result.text == "Ode Marsh married Ivy Cole. Ivy Cole was elected on May 3, 2001."
    assert result.verified
    assert result.writer == "model+plain"
    assert [[each.subject, each.field, each.value] for each in result.evidence] == record
    assert model.check([{"record": record, "text": result.text}])[0].verified


def test_a_writer_states_a_new_property(folder, tmp_path):
    (template := tmp_path / "writer.jinja").write_text("Ode Marsh has the sponsor {{ sponsor }}.")
    model = sayback.load(folder, judge=WordJudge(), writer=template)
    (result,) = model.generate([{"record": [["Ode Marsh", "sponsor", "Ivy Cole"]]}])
    assert result.text == "Ode Marsh has the sponsor Ivy Cole."
    assert result.verified


def test_the_judge_checks_a_new_property_by_its_name(folder):
    texts = "Ode Marsh has the sponsor Ivy Cole.", "Ode Marsh married Ivy Cole."
    pairs = [{"record": [["Ode Marsh", "sponsor", "Ivy Cole"]], "text": text} for text in texts]
    assert [result.verified for result in sayback.load(folder, judge=WordJudge()).check(pairs)] == [True, False]


def test_a_pretrained_network_takes_a_new_property(tiny_model):
    config = {"grounded": {"reader_steps": 2}}
    model = sayback.train(PAIRS, network=tiny_model("t5"), steps=1, config=config, quiet=True)
    (result,) = model.generate([{"record": [["Ode Marsh", "sponsor", "Ivy Cole"]]}])
    assert (result.text, result.verified) == ("The sponsor of Ode Marsh is Ivy Cole.", True)


def test_the_commands_take_triples_through_a_table(cli, write, folder):
    assert cli("generate", folder, write("in.jsonl", [{"record": NEW}]), "-o", "out.csv").status == 0
    assert cli("check", folder, "out.csv").status == 0
    scores = json.loads(cli("evaluate", folder, write("test.jsonl", PAIRS), "--json", "--no-meteor").out)
    assert min(scores["f_score"], scores["verified"]) > 0.9


def test_triples_and_other_records_cannot_be_mixed():
    with pytest.raises(sayback.SaybackError, match="without a subject"):
        sayback.train(PAIRS, [{"spouse": "Ivy Cole"}], quiet=True)


@pytest.mark.parametrize(
    ("entity", "spelling"),
    [
        ("1932-03-15", "March 15th, 1932"),
        ("Mermaid (Train song)", "Mermaid"),
        ("São Paulo", "Sao Paulo"),
        ("United States", "U.S"),
        ("2989.0", "2,989"),
        ("1932-09-15", "15 Sept. 1932"),
        ("60.0 (kilometres)", "60 km"),
    ],
)
def test_an_entity_is_found_as_people_spell_it(entity, spelling):
    words = split_words(text := f"It is {spelling}.")
    ((span, entities),) = Entities([entity]).find(text, words)
    assert (text[words[span.first].start : words[span.last - 1].end], list(entities)) == (spelling, [entity])


@pytest.mark.parametrize(
    ("entity", "text"), [("6", "It is -6 high."), ("52.0 (minutes)", "It took 52 days."), ("C++", "It is in C#.")]
)
def test_another_sign_unit_or_symbol_is_another_entity(entity, text):
    assert Entities([entity]).find(text, split_words(text)) == []


def test_a_unit_that_a_value_brings_is_not_said_again():
    template, record = (
        Template(["It covers ", " square metres."], ["area"]),
        Record((Fact("area", "9 (square metres)"),)),
    )
    assert fill(template, record, Style()) == "It covers 9 (square metres)."


def test_an_amount_with_a_unit_of_several_words_is_stated_plainly(model):
    assert model.generate([{"record": [["Ode Marsh", "mentor", "9 (square metres)"]]}])[0].writer == "plain"


@pytest.mark.parametrize(("mark", "faults"), [("", ["Oslo"]), (",", [])])
def test_a_triple_may_not_stand_in_a_clause_about_another_entity(mark, faults):
    text = f"Ada was born in Pell, which lies in Peru{mark} and died in Oslo."
    record = Record((Fact("born", "Pell", "Ada"), Fact("land", "Peru", "Pell"), Fact("died", "Oslo", "Ada")))
    evidence = [Evidence.of(fact, at := text.index(fact.value), at + 4) for fact in record]
    rulings = misattached_triples(Context(text, record, Statements({}), evidence))
    assert [text[ruling.start : ruling.end] for ruling in rulings] == faults


def test_webnlg_is_read_whole_with_plain_values(cli, corpora):
    assert cli("data", "webnlg", "--from", corpora / "webnlg", "--out", "d", "--pairs", 500).status == 0
    entities = {entity for pair in read_pairs("d/dev.jsonl") for entity in pair.record.strings()}
    assert {"Alan Bean", "1932-03-15"} <= entities and not any(entity[0] == entity[-1] == '"' for entity in entities)
    assert len(read_pairs("d/test.jsonl")) == 5_150


def test_a_text_without_a_full_stop_is_taught_with_one():
    text = "Orlo lies in Pell"
    masked = MaskedText(text, split_words(text), {0: "Orlo", 3: "Pell"})
    taught = example(masked, [Fact("region", "Pell", "Orlo")], Record((Fact("a", "Orlo"), Fact("b", "Pell"))))
    assert list(taught.template.literals) == ["", " lies in ", "."]


def test_a_slight_doubt_stops_a_models_own_text_but_not_a_users(folder):
    class Uneasy(WordJudge):
        version, thresholds = "uneasy", Thresholds(relations=0.005)

        def classify(self, chances):
            return 0.0, 0.02, 0.0

    (easy,) = sayback.load(folder, judge=FixedJudge(OK)).generate([{"record": NEW}])
    wary = sayback.load(folder, judge=Uneasy())
    (written,) = wary.generate([{"record": NEW}])
    texts = [{"record": NEW, "text": each.text} for each in (easy, written)]
    are_statements = [result.verified for result in sayback.check(texts, judge="none")]
    assert are_statements == [False, True]
    assert wary.check([{"record": NEW, "text": easy.text}], allow=["missing"])[0].verified
