import pytest
from hypothesis import given
from hypothesis import strategies as st

import sayback
from sayback.text.markup import strip_markup


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ("<ul><li>Oak</li><li>Ash.</li></ul>", "Oak. Ash."),
        ("<P>Gr&ouml;&szlig;e&nbsp;M<BR>und L</P>", "Größe M und L."),
        ("<style>p {color: red}</style><!-- old --><p>New.</p>", "New."),
        ("<table><tr><td>Weight</td><td>5 kg</td></tr></table>", "Weight 5 kg."),
        ('<p><img alt="a > b">Now <del>9 €</del>5 €</p>', "Now 5 €."),
        ("Oak\n\nAsh", "Oak. Ash"),
        ("Oak\nand ash", "Oak\nand ash"),
        ("Bar {x} <3, a < b > c, R&D </s>", "Bar {x} <3, a < b > c, R&D </s>"),
    ],
)
def test_markup_goes_and_the_words_stay(given, plain):
    assert strip_markup(given).text.strip() == plain


def test_a_value_that_looks_like_markup_stays():
    assert strip_markup("<p>A <br> B &amp; C</p>", ["A <br> B"]).text.strip() == "A <br> B & C."


@given(st.lists(st.sampled_from(["<p>", "</p>", "<br>", "<b>", "&amp;", "&nbsp;", "\n\n", " ", "é", "."]), max_size=12))
def test_a_word_is_traced_to_its_place_in_the_text_as_given(pieces):
    text = "".join([*pieces[::2], " Pell ", *pieces[1::2]])
    plain = strip_markup(text)
    start = plain.text.index("Pell")
    assert text[slice(*plain.origin(start, start + 4))] == "Pell"


def test_evidence_and_problems_point_into_the_html(grounded):
    model = sayback.load(grounded)
    text = "<p><b>Pell House</b> is in the old&nbsp;town.</p><ul><li>It has free parking</li></ul>"
    (parsed,), (checked,) = model.parse([text]), model.check([({"name": "Pell House", "area": "old town"}, text)])
    assert [text[found.start : found.end] for found in parsed.evidence] == ["Pell House", "old&nbsp;town"]
    assert [(p.kind, text[p.start : p.end]) for p in checked.problems] == [("unsupported", "It has free parking")]
    assert checked.text == text
