import unicodedata
from dataclasses import replace

import pytest
import torch

import sayback
from sayback.api.evaluation import evaluate
from sayback.grounded.training.fields.unstated_fields import find_unstated
from sayback.records.objects import parse_json
from sayback.records.schema import learn_schema
from sayback.records.templates import Template
from tests.corpus import AWKWARD
from tests.houses import PAIRS, PEOPLE, RECORDS, TEXTS, houses

QUICK = {"grounded": {"reader_steps": 60}, "network": {"hidden": 32}, "training": {"validate_every": 4}}


@pytest.fixture(scope="module")
def model(grounded):
    return sayback.load(grounded)


def problems(model, record, text):
    (result,) = model.check([(record, text)])
    assert result.verified == (not result.problems)
    return [(problem.kind, problem.field) for problem in result.problems]


def test_new_records_are_written_verified_and_parsed_back(model):
    records = [record for record, _ in houses(100, seed=2)]
    results = model.generate(records)
    assert all(result.verified for result in results)
    for record, result, parsed in zip(records, results, model.parse([r.text for r in results]), strict=True):
        assert all(record[field] in result.text for field in ("name", "founded", "door") if field in record)
        assert ("not" in result.text.split()) == (record.get("f7") == "no")
        assert parsed.record.keys() == record.keys()


@pytest.mark.parametrize(
    "name",
    [
        "Łódź Żurek",
        "Phở Đức",
        "Щука",
        "寿司さくら",
        "Bar {x} <3 ~^",
        "Oh ! Pasta",
        "1,204,000.50",
        "riverside",
        AWKWARD,
    ],
)
def test_any_name_comes_through_exactly(model, name):
    (result,) = model.generate([{"name": name, "area": "hills"}])
    assert (result.text, result.verified) == (f"{name} is in the hills.", True)


@pytest.mark.parametrize("number", ["1,204,000.50", "-0.07", "07:30"])
def test_any_number_comes_through_exactly(model, number):
    (result,) = model.generate([{"name": "Ash Hall", "founded": number}])
    assert (f" {number}," in result.text, result.verified) == (True, True)


@pytest.mark.parametrize("filler", ["n/a", "-", "#DIV/0!"])
def test_a_filler_in_place_of_a_number_is_not_stated(model, filler):
    (result,) = model.generate([{"name": "Ash Hall", "area": "hills", "founded": filler}])
    assert (result.text, [p.kind for p in result.problems]) == ("Ash Hall is in the hills.", ["unknown-value"])


def test_composed_and_decomposed_accents_are_equal(model):
    text = unicodedata.normalize("NFD", "Café Croft is in the hills.")
    assert problems(model, {"name": "Café Croft", "area": "hills"}, text) == []


def test_a_name_alone_gets_no_invented_fact(model):
    (result,) = model.generate([{"name": "Zizzi"}])
    assert (result.text in ("Zizzi is a house.", "Zizzi."), result.verified) == (True, True)


def test_more_facts_than_training_ever_had_are_all_stated(model):
    record = {"name": "Ash Hall", "founded": "1801", "area": "hills", "beds": "5", "baths": "3", "price": "123000"}
    record |= {"f7": "no", "door": "99 cm", "material": "stone", "owners": PEOPLE[:9]}
    (result,) = model.generate([record])
    assert result.verified
    owners = ", ".join(PEOPLE[:8]) + f" and {PEOPLE[8]}"
    for part in ("1801", "hills", "5 bedrooms", "3 bathrooms", "£123000", "not", "99 cm", "stone", owners):
        assert part in result.text


def test_a_new_field_is_left_out_and_a_new_value_is_stated_as_it_is(model):
    field, value = model.generate(
        [{"name": "Ash Hall", "roof": "slate"}, {"name": "Ash Hall", "material": "sandstone"}]
    )
    assert [(p.kind, p.field, p.value) for p in field.problems] == [("unknown-field", "roof", "slate")]
    assert "slate" not in field.text
    assert (value.text, value.verified, value.writer) == ("Ash Hall is built of sandstone.", True, "plain")


def test_a_parse_points_at_its_evidence(model):
    text = "Zizzi Towers is by the river. It is not pet friendly. It belongs to Xu Wen."
    (result,) = model.parse([text])
    assert result.record == {"name": "Zizzi Towers", "area": "riverside", "f7": "no", "owners": ["Xu Wen"]}
    for found, words in zip(result.evidence, ["Zizzi Towers", "river", "not pet", "Xu Wen"], strict=True):
        assert words in text[found.start : found.end]
        assert found.end - found.start < 20


def test_a_long_text_is_read_to_its_end_or_refused(model):
    filler = "The rain fell all day on the lane and the lawn. "
    read, refused = model.parse([filler * count + "Pell House is by the riverside." for count in (82, 500)])
    assert read.record["area"] == "riverside"
    assert "Pell House" in read.record["name"]
    assert [(problem.kind, problem.limit) for problem in refused.problems] == [("too-long", 5000)]


def test_a_value_that_a_text_repeats_is_parsed_once(model):
    (result,) = model.parse(["Ash Hall is a house. It belongs to Bo Elm, Bo Elm, Cy Dun, Bo Elm and Cy Dun."])
    assert result.record["owners"] == ["Bo Elm", "Cy Dun"]


def test_a_generator_that_never_stops_gives_way_to_the_plain_text(grounded):
    broken = sayback.load(grounded)
    with torch.no_grad():
        broken._system.generator.lstm.output.bias[broken._system.slots.encode_template(Template(["is"], []))[0]] = 1000
    (result,) = broken.generate([{"name": "Ash Hall", "area": "hills"}])
    assert (result.text, result.verified, result.writer) == ("Ash Hall is in the hills.", True, "plain")


@pytest.mark.parametrize(
    ("facts", "text", "expected"),
    [
        ({"founded": "1847"}, ", founded in 1874, is a house.", [("wrong", "founded")]),
        ({"area": "riverside"}, " is a house.", [("missing", "area")]),
        ({}, " is in the hills.", [("added", "area")]),
        ({"area": "Hills", "f7": True}, " is in the hills. Pets are allowed.", []),
        ({"f7": "yes"}, " is a house. Pets are not allowed.", [("wrong", "f7")]),
        ({"area": "hills"}, " is in the hills. Orlo Mills is in the hills.", [("repeated", "area")]),
        ({"beds": 3, "baths": 2}, " has 2 bedrooms, 3 bathrooms.", [("wrong", "beds"), ("wrong", "baths")]),
        ({"beds": 2, "baths": 2}, " has 2 bedrooms, 2 bathrooms.", []),
        ({"beds": 3, "baths": 2}, " has three bedrooms and two bathrooms.", []),
        ({"door": "120 cm"}, " is a house. The door is 120 mm wide.", [("wrong", "door")]),
        ({"price": 450000}, " is a house. It costs £450k.", []),
        ({"price": 450000}, " is a house. It costs $450k.", [("wrong", "price")]),
        ({"door": "4 spans"}, " is a house. The door is 4 spans wide.", []),
        ({"door": "120 cm"}, " is a house. The door is > 120 cm wide.", [("wrong", "door")]),
        ({"material": "brick, stone"}, " is a house. It is built of stone and brick.", []),
    ],
)
def test_check_names_each_problem(model, facts, text, expected):
    assert problems(model, {"name": "Orlo Mills", **facts}, "Orlo Mills" + text) == expected


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Zizzi is by the river and has free parking.", "free parking"),
        ("Zizzi is by the river. It is a house.", "It is a house"),
        ("Zizzi is by the river and is built wide.", "built"),
        ("Zizzi is not by the river.", "not"),
    ],
)
def test_a_claim_that_no_fact_explains_is_unsupported(model, text, claim):
    (result,) = model.check([({"name": "Zizzi", "area": "riverside"}, text)])
    assert not result.verified
    assert any(claim in text[p.start : p.end] for p in result.problems if p.kind == "unsupported")


def test_a_text_may_leave_out_an_optional_fact_and_a_false_flag_that_is_stated_when_true(grounded):
    model = sayback.load(grounded)
    schema = model._system.reader.schema
    schema |= {"area": replace(schema["area"], stated="optional"), "f7": replace(schema["f7"], stated="when-true")}
    record = {"name": "Ash Hall", "area": "hills", "f7": "no"}
    assert model.generate([record])[0].text == "Ash Hall is in the hills."
    assert problems(model, record, "Ash Hall is a house.") == []
    assert problems(model, record | {"f7": "yes"}, "Ash Hall is a house.") == [("missing", "f7")]
    assert problems(model, record, "Ash Hall is by the river. Pets are allowed.") == [
        ("wrong", "area"),
        ("wrong", "f7"),
    ]


def test_a_flag_that_texts_mention_only_when_it_is_on_is_found_out():
    pairs = [
        (parse_json({"name": f"Lamp{n}", "dimmable": n % 2 == 0}), f"Lamp{n} is a {'' if n % 2 else 'dimmable '}lamp.")
        for n in range(40)
    ]
    schema = learn_schema([record for record, _ in pairs], pairs)
    assert find_unstated(schema, pairs).false_flags == ["dimmable"]


def test_a_record_that_contradicts_itself_is_not_verified(model):
    (result,) = model.generate([{"name": "Ash Hall", "f7": ["yes", "no"]}])
    assert [(problem.kind, problem.value) for problem in result.problems] == [
        ("unknown-value", "yes"),
        ("unknown-value", "no"),
    ]
    assert "pet" not in result.text.casefold()


def test_variants_differ_and_each_is_verified(model):
    record = {"name": "Ash Hall", "area": "riverside", "f7": "no"}
    (result,) = model.generate([record], variants=3)
    assert len({result.text, *result.variants}) == 3
    assert all(checked.verified for checked in model.check([(record, text) for text in result.variants]))


def test_a_text_does_not_depend_on_its_neighbours(model):
    assert model.generate(RECORDS[:20], batch_size=7) == [model.generate([record])[0] for record in RECORDS[:20]]


def test_the_check_command_sums_up_by_field(cli, write, grounded):
    rows = [{"name": "Ash Hall", "area": area, "text": "Ash Hall is in the hills."} for area in ("hills", "old town")]
    assert cli("check", grounded, write("good.jsonl", rows[:1])).status == 0
    ran = cli("check", grounded, write("both.jsonl", rows))
    assert (ran.status, [row["verified"] for row in ran.rows]) == (1, [True, False])
    assert "1 of 2 texts are verified.\nProblems: 1 wrong\n  area: 1 wrong" in ran.err


def test_the_report_gives_each_field_and_the_mislabelled_pair(model):
    report = "\n".join(model.training["report"])
    assert all(f"\n  {field} " in report for field in ("name", "area", "f7", "owners"))
    assert "pairs, item 1: area is 'hills', but the text says 'old town'" in report


def test_pairs_alone_are_enough_to_train_on():
    model = sayback.train(
        PAIRS, steps=150, config=QUICK | {"grounded": {"reader_steps": 200}, "training": {}}, quiet=True
    )
    assert model.generate([{"name": "Zizzi", "area": "hills"}])[0].text == "Zizzi is in the hills."


def test_a_resumed_run_equals_a_straight_one(tmp_path):
    def train(name, steps, **options):
        sayback.train(
            PAIRS[:19], RECORDS, TEXTS[:200], out=tmp_path / name, steps=steps, config=QUICK, quiet=True, **options
        )
        return sorted(path.name for path in (tmp_path / name).glob("*.safetensors"))  # the names hold checksums

    first, straight = train("split", 8), train("straight", 14)
    assert first != straight == train("split", 14, resume=True)
    (tmp_path / "split/training/checkpoint.safetensors").unlink()  # as if killed before the generator began
    assert train("split", 14, resume=True) == straight


def test_a_resumed_run_may_not_gain_a_field_setting(tmp_path):
    given = {"pairs": PAIRS[:19], "out": tmp_path, "steps": 1, "quiet": True}
    sayback.train(**given, config=QUICK)
    with pytest.raises(sayback.SaybackError, match="differs from the saved one in its fields"):
        sayback.train(**given, config=QUICK | {"fields": {"area": {"stated": "optional"}}}, resume=True)


def test_halves_that_were_cut_off_do_not_pass_as_a_whole(model, monkeypatch):
    monkeypatch.setattr("sayback.grounded.writer.Candidate.truncated", property(lambda _: True))
    (result,) = model.generate([{"name": "Ash Hall", "area": "hills", "f7": "yes"}])
    assert result.writer == "plain"


def test_a_list_is_scored_by_its_items_under_a_name_in_any_case(model):
    text = "Ash Hall is a house. It is built of stone and brick."
    pairs = [({"NAME": "Ash Hall", "Material": "stone, brick"}, text)]
    assert evaluate(model, pairs, with_meteor=False)["f_score"] == 1
