"""Finding and comparing values, however they are written."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayback.text.language import LANGUAGES, UNKNOWN, detect_language
from sayback.text.values import find_values, parse_value, states


def is_stated(text, value, language=LANGUAGES["en"]):
    wanted = parse_value(value, language)
    assert wanted is not None
    return any(states(found.value, wanted, language) for found in find_values(text, language))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("$15.00", "15.00 USD"),
        ("USD 15", "15.00 USD"),
        ("fifteen dollars", "$15"),
        ("1.2 kilograms", "1.2 kg"),
        ("1,200 g", "1.2 kg"),
        ("two feet", "24 in"),
        ("46 watts", "46 watt"),
        ("an 8-kilometre walk", "8 km"),
        ("8\nkm", "8 km"),
        ("£20–25", "£20-25"),
        ("between £20 and £25", "£20-25"),
        ("twenty-five", "25"),
        ("one hundred and five", "105"),
        ("under £20", "less than £20"),
        ("£30 or more.", "at least £30"),
        ("up to 12", "<=12"),
        ("£30+", "≥ £30"),
        ("03/04/2001", "3/4/2001"),
        ("3/5", "3 out of 5"),
        ("five stars", "5 out of 5"),
        ("March 14th, 2001", "2001-03-14"),
        ("14/03/2001", "14 March 2001"),
        ("$100", "100 (USD)"),
        ("60 km", "60.0 (kilometres)"),
    ],
)
def test_another_spelling_states_the_same_value(text, value):
    assert is_stated(text, value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-$15", "$15"),
        ("£15", "$15"),
        ("15 EUR", "15 USD"),
        ("8", "8 km"),
        ("100 EUR", "100 (USD)"),
        ("60 MB", "60 (GB)"),
        (".8 km", "8 km"),
        ("8 miles", "8 km"),
        ("8 km²", "8 km"),
        ("8 km/h", "8 km"),
        ("5-8 km", "8 km"),
        ("<8 km", "8 km"),
        ("8 km each way.", "8 km"),
        ("1.21 kg", "1200 g"),
        ("1000 MB", "1 GB"),
        ("over £20", "less than £20"),
        ("no less than £20", "less than £20"),
        ("£20", "less than £20"),
        ("£20+", "£20"),
        ("up to £20", "less than £20"),
        ("under 12", "≤12"),
        ("£30 or more.", "more than £30"),
        ("03/04/2001", "2001-03-04"),
        ("3 April 2001", "03/04/2001"),
        ("04/03/2001", "03/04/2001"),
        ("£25", "£20-25"),
        ("3.3 out of 5", "3 out of 5"),
        ("3 out of 3", "3 out of 5"),
        ("15 March 2001", "2001-03-14"),
        ("2001", "2001-03-14"),
    ],
)
def test_a_near_miss_is_another_value(text, value):
    assert not is_stated(text, value)


@pytest.mark.parametrize(
    ("code", "text", "value"),
    [
        ("de", "zwei Stunden", "120 min"),
        ("de", "am 14. März 2001", "2001-03-14"),
        ("de", "unter 20 Euro", "less than €20"),
        ("cs", "mezi 140 a 220 Kč", "between 140 and 220 Kč"),
        ("fr", "vingt-cinq kilomètres", "25 km"),
    ],
)
def test_values_are_found_in_other_languages(code, text, value):
    assert is_stated(text, value, LANGUAGES[code])


PIECES = ["1", "20", ".", ",", "-", " ", "£", "km", "to", "out of", "one", "hundred", "May", "2001", "+", "over", '"']


@given(st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from([*LANGUAGES.values(), UNKNOWN]))
def test_every_span_lies_within_the_text(pieces, language):
    text = "".join(pieces)
    assert all(0 <= found.span[0] < found.span[1] <= len(text) for found in find_values(text, language))


@pytest.mark.parametrize(
    ("text", "code"),
    [("it is a lamp with a shade", "en"), ("je to lampa se stínidlem", "cs"), ("tämä lamppu valaisee hyvin", "")],
)
def test_a_language_is_told_by_its_function_words(text, code):
    assert detect_language(Counter(text.split())).code == code
