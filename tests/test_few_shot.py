"""The examples that an instruction model is shown."""

from sayback.records.nested import parse_any
from sayback.records.objects import parse_json
from sayback.writing.examples import SHOWN, examples_for, go_together

SKI = {"name": "Alto", "vendor": "Anon", "type": "Skis", "color": "Red", "size options": ["160", "170"]}


def fields_of(examples):
    return {name.casefold() for record, _ in examples for name in record}


def test_the_examples_have_the_records_fields():
    examples = examples_for(parse_json(SKI))
    assert len(examples) == SHOWN
    assert fields_of(examples) >= {"vendor", "type", "color"}


def test_the_records_of_a_catalogue_get_the_same_examples():
    other = {"name": "Rime", "vendor": "Volta", "type": "Helmets", "size": "M", "color options": ["Red", "Tan"]}
    assert examples_for(parse_json(other)) == examples_for(parse_json(SKI))


def test_a_nested_record_gets_examples_by_its_inner_fields():
    examples = examples_for(parse_any({"order": {"book": {"author": "Pell", "pages": 312}}}))
    assert "author" in fields_of(examples)


def test_a_short_record_gets_short_examples_and_the_last_has_its_field():
    examples = examples_for(parse_json({"name": "Alto", "scent": "Fig"}), SKI)
    assert max(len(record) for record, _ in examples) <= 3
    assert "scent" in examples[-1][0]


def test_a_short_example_takes_the_records_name_for_its_field():
    record, text = examples_for(parse_json({"name": "Alto", "finish outer": "Gloss"}))[-1]
    assert "finish outer" in record
    assert text.endswith(" finish.")


def test_a_short_example_takes_the_records_name_for_its_subject():
    examples = examples_for(parse_json({"title": "Arden", "finish": "Gloss"}))
    assert {next(iter(record)) for record, _ in examples} == {"title"}


def test_an_amount_in_an_unknown_field_gets_an_example_with_an_amount():
    _, text = examples_for(parse_json({"name": "Alto", "xyzzy": "4 Nm"}))[-1]
    assert any(map(str.isdigit, text))


def test_only_related_fields_go_together():
    assert go_together("type", "vendor")
    assert not go_together("climate", "size options")
