from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayback import SaybackError
from sayback.checking.checker import STRICT, Witnesses
from sayback.checking.usable import split_usable
from sayback.grounded.fields.statement_candidates import find_candidates
from sayback.grounded.wordings import split_wordings
from sayback.records import Fact
from sayback.records.named_patterns import flag_meaning
from sayback.records.objects import parse_json
from sayback.records.schema import Field
from sayback.records.statements import Learned, Statements, read_given
from sayback.records.templates import Style, Template, splice
from tests.judges import WRONG, FixedJudge
from tests.shops import SCHEMA, STATEMENTS
from tests.strategies import strings


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"name": "Orlo", "pockets": "1", "sort": "inn"}, "Orlo is an inn. It has 1 pocket."),
        (
            {"name": "Orlo", "brand": "Yippee!", "colour": ["red", "tan"]},
            "The brand of Orlo is Yippee! Its colour is red and tan.",
        ),
        ({"length": "8 km", "families": "no"}, "It is not family friendly. It is 8 km long."),
        ({"name": "Orlo"}, "Orlo."),
        ({"name": "{value}", "near": "{name}"}, "{value} is near {name}."),
        (
            [["Oslo", "isPartOf", "Norway"], ["Oslo", "leaderName", "Bo"]],
            "Oslo is part of Norway. The leader name of Oslo is Bo.",
        ),
    ],
)
def test_a_plain_text_is_whole_sentences(record, text):
    assert STATEMENTS.plain(parse_json(record)) == text


def test_outside_english_a_field_without_a_statement_is_a_label():
    statements = Statements({"Name": Field(), "Farbe": Field(is_list=True)}, Learned("de", "Name"))
    assert statements.plain(parse_json({"Name": "Orlo", "Farbe": ["rot", "grau"]})) == "Orlo. Farbe: rot und grau."


@given(st.fixed_dictionaries({"name": strings}, optional=dict.fromkeys(["near", "brand", "colour", "sort"], strings)))
def test_the_plain_text_of_any_usable_record_is_verified(facts):
    record, _ = split_usable(parse_json(facts), SCHEMA)
    witnesses = Witnesses(lambda _: FixedJudge(WRONG), STATEMENTS, strictness=STRICT)
    (verdict,) = witnesses.check([record], [STATEMENTS.plain(record)])
    assert [problem.kind for problem in verdict.problems] == ([] if record else ["empty"])


def test_a_users_statement_comes_first_and_may_differ_by_value():
    given = read_given(
        {"near": {"statement": "Find {name} by {value}."}, "families": {"statement": {"true": "Bring the kids."}}}
    )
    record = parse_json({"name": "Orlo", "near": "Pell", "families": "yes"})
    assert replace(STATEMENTS, given=given).plain(record) == "Find Orlo by Pell. Bring the kids."


@pytest.mark.parametrize(
    "statement", ["It is near.", "{name} is near {near}.", "{name.__class__} {value}", 3, {}, {"a": ""}]
)
def test_a_bad_statement_is_refused_by_its_field(statement):
    with pytest.raises(SaybackError, match=r"fields\.near"):
        read_given({"near": {"statement": statement}})


@pytest.mark.parametrize(
    ("literals", "value", "text"),
    [
        (["It has ", " pockets."], "1", "It has 1 pocket."),
        (["It has ", " small boxes inside."], "1", "It has 1 small box inside."),
        (["It has ", " pocket."], "3", "It has 3 pockets."),
        (["It is a ", " pocket bag."], "3", "It is a 3 pocket bag."),
        (["It lasts ", "."], "9 hour", "It lasts 9 hours."),
        (["It lasts ", " hours."], "8 hour", "It lasts 8 hours."),
        (["It has a ", " battery."], "8 hour", "It has an 8 hour battery."),
        (["It is an ", " bag."], "UV blue", "It is a UV blue bag."),
        (["It is a ", " game."], "Xbox", "It is an Xbox game."),
        (["It is a ", " bag."], "LED white", "It is an LED white bag."),
        (["It is a ", " bag."], "unironed white", "It is an unironed white bag."),
        (["The ", " is a bag."], "The Orlo", "The Orlo is a bag."),
        (["It is by ", "."], "Yippee!", "It is by Yippee!"),
        (["It serves ", " food."], "Fast food", "It serves Fast food."),
    ],
)
def test_nouns_agree_articles_go_by_sound_and_nothing_is_doubled(literals, value, text):
    assert splice(literals, [value], Style(english=True, counted=["pocket"])) == text


@pytest.mark.parametrize(("value", "unit", "said"), [("36", "cm", "36 cm"), ("15", "$", "$15"), ("9 in", "cm", "9 in")])
def test_a_bare_amount_gets_the_unit_that_the_pairs_always_had(value, unit, said):
    statements = Statements({"size": Field("number", implied_units=(unit,))})
    assert statements.plain(parse_json({"size": value})) == f"Its size is {said}."


def test_a_plain_text_has_no_word_that_must_agree_with_a_noun():
    patterns = {"Art": ["{name} ist eine {value}."], "Preis": ["Sie kostet {value}.", "Der Preis beträgt {value}."]}
    statements = Statements(dict.fromkeys(["Name", *patterns], Field()), Learned("de", "Name", by_field=patterns))
    text = statements.plain(parse_json({"Name": "Orlo", "Art": "Kocher", "Preis": "9 €"}))
    assert text == "Orlo. Art: Kocher. Der Preis beträgt 9 €."


@pytest.mark.parametrize(
    ("field", "text"),
    [("hasToItsNorth", "Oslo has to its north 4."), ("numberOfPiers", "Oslo has 4 piers.")],
)
def test_a_fields_name_makes_a_whole_sentence(field, text):
    assert Statements({}).plain(parse_json([["Oslo", field, "4"]])) == text


@pytest.mark.parametrize(("field", "meaning"), [("is_waterproof", False), ("size", None)])
def test_with_no_schema_n_is_a_flag_only_where_the_field_is_named_like_one(field, meaning):
    assert flag_meaning(Fact(field, "N")) is meaning


def test_a_participle_is_not_taken_for_the_noun_of_an_introduction():
    template = Template(["The ", " is a ", " made of ", "."], ["name", "brand", "colour"])
    found = find_candidates(split_wordings(template), STATEMENTS)
    assert not found.by_field
    assert not found.kinds
