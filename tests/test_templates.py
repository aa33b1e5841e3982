import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayback.grounded.fluency import Fluency
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.records import Fact
from sayback.records.objects import parse_json
from sayback.records.schema import Field, worded_facts
from sayback.records.templates import Style, Template, fill
from tests.strategies import strings
from tests.test_tokenizer import TOKENIZER

SCHEMA = {
    "name": Field(),
    "cast": Field(is_list=True),
    "tone": Field("closed", is_list=True, values=("odd", "dry", "grim")),
}
MARKS = SlotVocabulary(Tokenizer(TOKENIZER.pieces_json, list(SCHEMA)), SCHEMA)
ODD, DRY, GRIM = worded_facts(SCHEMA)


@given(strings, st.lists(st.tuples(st.sampled_from(["name", "cast", ODD, DRY]), strings), max_size=3))
def test_any_template_survives(first, rest):
    template = Template([first, *(literal for _, literal in rest)], [slot for slot, _ in rest])
    assert MARKS.decode_template(MARKS.encode_template(template)) == template


def test_the_generator_sees_neither_a_copied_value_nor_the_order_of_facts():
    def encode(**record):
        return MARKS.encode_record(parse_json(record))

    one = encode(name="Up", cast=["A", "B"], tone=["odd", "dry"])
    assert one == encode(tone=["dry", "odd"], cast=["C", "D", "E"], name="Щука")
    assert one != encode(name="Up", cast=["A"], tone=["odd", "dry"])


@pytest.mark.parametrize(
    "phrase",
    ["an oak", "a pine", "an hour", "a unit", "an 8 km", "an 1874", "a 1934", "a 110", "an MP3", "a NASA", "an Étoile"],
)
def test_the_english_article_follows_the_value(phrase):
    record = parse_json({"it": phrase.split(" ", 1)[1]})
    for article in ("a", "an"):
        assert fill(Template([f"See {article} ", "."], ["it"]), record, Style(english=True)) == f"See {phrase}."


def test_outside_english_a_is_left_alone():
    assert fill(Template(["Va a ", "."], ["it"]), parse_json({"it": "Oslo"}), Style()) == "Va a Oslo."


def test_the_english_article_follows_a_wording_and_is_not_doubled():
    template = Template(["It is a ", "odd tale by the ", "."], [Fact("tone", "odd"), "name"])
    assert fill(template, parse_json({"name": "The Mole"}), Style(english=True)) == "It is an odd tale by The Mole."


def test_fluency_counts_new_runs_of_words_but_not_new_values():
    fluency = Fluency.learn([Template(["", " is a very ", "odd tale."], ["name", ODD])])
    assert sum(fluency.unseen_ngrams(Template(["", " is a very ", "dry and ", "grim tale."], ["name", DRY, GRIM]))) == 0
    assert sum(fluency.unseen_ngrams(Template(["", " is very a ", "odd tale."], ["name", ODD]))) > 0


def test_fluency_does_not_take_a_name_that_is_said_twice_for_a_list():
    fluency = Fluency.learn([Template(["The ", " is red."], ["name"])])
    assert max(fluency.unseen_ngrams(Template(["The ", " is The ", " is red."], ["name", "name"]))) > 1
