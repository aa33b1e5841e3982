import json

import pytest
from hypothesis import given

from sayback import SaybackError
from sayback.records import Fact, Record
from sayback.records.fields import summarise
from sayback.records.objects import format_json, parse_json
from sayback.records.slots import format_slots, parse_slots
from tests.strategies import flat_records, records


@given(flat_records)
def test_a_record_survives_slot_notation(record):
    assert parse_slots(format_slots(record)) == record


@given(records)
def test_a_record_survives_json(record):
    assert parse_json(json.loads(json.dumps(format_json(record)))).key() == record.key()


@pytest.mark.parametrize(
    ("notation", "facts"),
    [
        ("name[Zizzi], customer rating[5 out of 5]", [("name", "Zizzi"), ("customer rating", "5 out of 5")]),
        ("inform(name[Up (2009)], tags[a, b])", [("@act", "inform"), ("name", "Up (2009)"), ("tags", "a, b")]),
        ("request(developer[])", [("@act", "request"), ("developer", "")]),
        ("goodbye()", [("@act", "goodbye")]),
        ("weight (kg)[3] near[A],near[B]", [("weight (kg)", "3"), ("near", "A"), ("near", "B")]),
        (r"path[C:\new]", [("path", r"C:\new")]),
    ],
)
def test_slot_notation_as_corpora_write_it(notation, facts):
    assert [(fact.field, fact.value) for fact in parse_slots(notation)] == facts


@pytest.mark.parametrize("notation", ["name[Zizzi", "name[A], area", "[A]", "name[A]]", "just words"])
def test_broken_slot_notation_is_refused(notation):
    with pytest.raises(SaybackError, match=r"field\[value\]"):
        parse_slots(notation)


def test_equal_records_share_a_key_whatever_their_order_or_accents():
    composed = Record((Fact("name", "Caf\u00e9"), Fact("area", "north")))
    decomposed = Record((Fact("area", "north"), Fact("name", "Cafe\u0301")))
    assert composed.key() == decomposed.key() != Record(composed.facts[:1]).key()


def test_empty_json_values_are_no_facts():
    record = parse_json({"a": None, "b": "", "c": [], "d": float("nan"), "e": 0, "f": False})
    assert record.by_field() == {"e": ["0"], "f": ["false"]}


def test_fields_come_in_the_order_that_records_give_them():
    pool = map(parse_slots, ["b[1], c[1]", "a[1], b[2], c[1], c[2]", "a[1], c[1]"])
    fields = summarise(pool)
    assert list(fields) == ["a", "b", "c"]
    assert (fields["c"].records, fields["c"].repeating, fields["b"].repeating) == (3, 1, 0)
