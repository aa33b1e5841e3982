import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayback.records.objects import parse_json
from sayback.tokens.templates import Style, Template, decode_template, encode_template, fill
from tests.strategies import strings
from tests.test_tokenizer import TOKENIZER


@given(strings, st.lists(st.tuples(st.sampled_from(TOKENIZER.fields), strings), max_size=3))
def test_any_template_survives(first, rest):
    template = Template([first, *(literal for _, literal in rest)], [field for field, _ in rest])
    assert decode_template(encode_template(template, TOKENIZER), TOKENIZER) == template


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


def test_a_slot_that_the_record_cannot_fill_gives_no_text():
    assert fill(Template(["", "."], ["it"]), parse_json({"other": "x"}), Style()) is None
