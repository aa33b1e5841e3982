"""The parsers take any input: each gives a result that holds together, or the one error."""

import csv
import io
import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from sayback import Input, SaybackError
from sayback.files.excel_formats import shown
from sayback.files.json_text import parse_json_text, read_array
from sayback.files.reading import ItemReader
from sayback.records.slots import format_slots, parse_slots
from sayback.text.markup import strip_markup
from sayback.text.values import find_values, parse_value, states


def made_of(pieces, most=25):
    return st.lists(st.sampled_from(pieces.split("¦")), max_size=most).map("".join)


def named(content, name):
    stream = io.BytesIO(content)
    stream.name = name
    return stream


@given(made_of("<p>¦</p>¦<s>¦</s>¦<br>¦<b hidden>¦</b>¦<!--¦-->¦&amp;¦&#¦9¦;¦*¦**¦~~¦[¦](x)¦# ¦- ¦\n¦ ¦a¦B¦.¦<¦>¦é"))
def test_each_word_of_stripped_markup_has_its_place_in_the_text(text):
    plain = strip_markup(text)
    letters = [(at, letter) for at, letter in enumerate(plain.text) if letter in "Bé"]
    assert [text[slice(*plain.origin(at, at + 1))] for at, _ in letters] == [letter for _, letter in letters]


@given(made_of("1¦20¦0¦2001¦.¦,¦-¦–¦/¦ ¦£¦$¦%¦km¦kg¦ out of ¦over ¦ to ¦March¦twenty¦five¦k¦+¦<¦٣¦²¦İ"))
def test_values_have_spans_in_order_and_state_themselves(text):
    edges = [edge for found in find_values(text) for edge in found.span]
    assert all(0 <= edge <= len(text) for edge in edges)
    assert edges[::2] == sorted(edges[::2])
    value = parse_value(text)
    assert value is None or states(value, value)


@given(made_of("a¦b ¦[¦]¦(¦)¦,¦;¦\\¦ ¦\n¦a[x]"))
def test_slot_notation_that_is_read_can_be_written_and_read_again(notation):
    with suppress(SaybackError):
        record = parse_slots(notation)
        assert parse_slots(format_slots(record)).key() == record.key()


@given(
    made_of("name¦text¦mr¦a¦1¦Total¦km¦2024-01-31¦,¦;¦\t¦\"¦\n¦\r\n¦ ¦sep=¦[¦]¦{¦}¦:¦'¦=¦\ufeff", 40),
    st.sampled_from(["a.csv", "a.txt", "a.json", "a.jsonl", "piped"]),
    st.sampled_from([None, "records", "texts", "pairs"]),
)
def test_any_file_is_read_or_refused_by_name(content, name, shape):
    try:
        places = [item.place.file for item in ItemReader(named(content.encode(), name), shape)]
    except SaybackError as error:
        places = [error.file]
    assert all(place.startswith(name) for place in places)


xml_parts = st.recursive(
    st.just("@"),
    lambda inner: st.builds(
        "<{0}{1}>{2}</{0}>".format,
        st.sampled_from(["tag", "tags", "g:tag", "name", "value", "unit", "p"]),
        st.sampled_from(["", ' name="@"', ' unit="@"', ' value="@"', ' href="@"']),
        st.lists(inner, max_size=3).map("".join),
    ),
    max_leaves=8,
)


@given(st.lists(xml_parts, max_size=4))
def test_every_value_of_an_xml_record_is_in_its_fields(parts):
    pieces = f"<rss><channel><item><id>@</id>{''.join(parts)}</item></channel></rss>".split("@")
    values = [f"v{number:03}" for number in range(1, len(pieces))]
    content = "".join(piece + value for piece, value in zip(pieces, [*values, ""], strict=True))
    (item,) = ItemReader(named(content.encode(), "a.xml"))
    assert [value for value in values if value not in str(item.record.by_field())] == []


cells = made_of('a¦B¦7¦,¦;¦\t¦"¦\n¦ ¦|¦é', 6).map(lambda cell: f"x{cell}y")


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t|"), st.booleans())
def test_a_table_comes_back_whole_whatever_its_separator(rows, separator, is_told):
    csv.writer(written := io.StringIO(), delimiter=separator).writerows([("name", "text"), *rows])
    source = Input(named(written.getvalue().encode(), "a.csv"), separator=separator if is_told else None)
    assert [(item.record.strings()[0], item.text) for item in ItemReader(source, "pairs")] == rows


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(values, max_size=5), st.integers(1, 9), st.sampled_from([None, 1]))
def test_a_streamed_array_is_the_same_however_it_is_cut(items, size, indent):
    text = json.dumps(items, indent=indent)
    assert list(read_array(text[at : at + size] for at in range(0, len(text), size))) == parse_json_text(text)


@given(
    st.floats(-1e22, 1e22) | st.integers(-(10**6), 10**6),
    made_of('0¦#¦?¦.¦,¦;¦%¦E+¦/¦@¦"k"¦\\¦_¦*¦[Red]¦[>5]¦[h]¦[$-407]¦[$¦]¦yy¦m¦mmm¦d¦h¦ss¦.0¦AM/PM¦A/P¦General¦ ¦"', 8),
)
def test_any_number_under_any_format_is_shown_or_refused(number, code):
    with suppress(SaybackError):
        assert isinstance(shown(number, code, None), str)
