"""Splitting strings and templates into sentences."""

import pytest

from sayback.grounded.wordings import split_template
from sayback.records.templates import Template
from sayback.text.sentences import split_at_gaps


@pytest.mark.parametrize(
    "sentences",
    [
        ("It comes in size M.", "It is red."),
        ("Made in the U.S.", "The lid is new."),
        ("It is by J. R. Ames.", "Ames is Welsh."),
        ("It has ca. 40 seats!", "Book one."),
        ("It is made by Mr. Kipling in St. Ives.", "Kipling bakes."),
        ("It weighs approx. 2 kg.",),
        ('It is called "Orlo."', "It is red."),
        ("It runs at 50 Hz.", "Orlo is quiet."),
        ("It is 3.5 m long.",),
        ("",),
    ],
)
def test_a_string_splits_into_its_sentences(sentences):
    assert split_at_gaps(" ".join(sentences)) == sentences


def test_a_unit_after_a_slot_is_no_initial():
    template = Template(["", " draws ", " W. ", " is red."], ["name", "power", "name"])
    assert list(split_template(template)) == [
        Template(["", " draws ", " W."], ["name", "power"]),
        Template(["", " is red."], ["name"]),
    ]
