"""Documents as sentences that can be quoted alone, and the question in a turn."""

import docx
import pytest

from sayback import longform
from sayback.dialog.questions import question_in
from sayback.dialog.store import read_knowledge
from sayback.longform.documents import read_documents
from sayback.text.passages import sentences_of


@pytest.mark.parametrize("name", ["Capt. Ames", "Sgt. Ames", "Orlo Inc. Chairman Ames", "the Ft. Pell crew"])
def test_an_abbreviation_before_a_name_ends_no_sentence(name):
    sentence = f"It is not true that {name} sank the ferry."
    assert sentences_of(f"{sentence} Nobody did.") == [sentence, "Nobody did."]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Adults are over the age of\n18. Children go free.", ["Adults are over the age of 18.", "Children go free."]),
        ("The dose is\n> 5 mg a day.", ["The dose is > 5 mg a day."]),
        ("Steps\n1. Go to the\n2. Wait.", ["Steps", "Go to the", "Wait."]),
    ],
)
def test_a_wrapped_sentence_keeps_what_looks_like_a_marker(text, sentences):
    assert sentences_of(text) == sentences


def test_no_piece_of_a_very_long_sentence_is_quoted():
    long = f"The tenant shall not {'paint the walls, ' * 39}keep a dog in the flat at any time."
    answer = longform.generate("a dog in the flat", {"text": f"{long} The flat has two rooms."})
    assert answer.text == "The flat has two rooms."


def test_a_repeated_sentence_stays_before_the_pronoun_that_needs_it():
    text = "The Orlo is a ferry boat. The Pell is a tug boat.\n\nThe Orlo is a ferry boat. It sank in a storm in 1902."
    assert "The Orlo is a ferry boat. It sank" in longform.generate("Which boat sank in a storm?", {"text": text}).text


def test_knowledge_keeps_its_headings_and_its_rows(write, tmp_path):
    expected = ["Gold plan: It costs $50.", "The basic plan costs $5.", "Basic plan: Child | 2 pounds"]
    markdown = "## Gold plan\nIt costs $50.\n\n## Basic plan\nThe basic plan costs $5.\n\nChild | 2 pounds"
    document = docx.Document()
    for heading, text in (("Gold plan", "It costs $50."), ("Basic plan", "The basic plan costs $5.")):
        document.add_heading(heading, 2)
        document.add_paragraph(text)
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Child", "2 pounds"), strict=True):
        cell.text = text
    document.save(tmp_path / "plans.docx")
    for path in (write("plans.md", markdown), tmp_path / "plans.docx"):
        assert [item.sentence for item in read_knowledge(path)] == expected


def test_the_lock_of_an_open_word_file_is_no_document(write, tmp_path):
    write("~$fares.docx", b"\x05lock")
    write("fares.txt", "The fare is low.")
    assert [document.text for document in read_documents(tmp_path)] == ["The fare is low."]


@pytest.mark.parametrize(
    ("turn", "question"),
    [
        ("What's the fare", "What's the fare"),
        ("Who built the tower.", "Who built the tower."),
        ("hi, when was the tower built", "when was the tower built"),
        ("Quick Question: when was the tower built?", "when was the tower built?"),
        ("I want to know the fare.", "the fare."),
        ("When was the tower built? Can you help?", "When was the tower built?"),
        ("I like Pell. When was it founded?", "When was Pell founded?"),
        ("Do dogs need their leads?", "Do dogs need their leads?"),
        ("When was it built?", "When was the mill built?"),
        ("What a view.", None),
        ("When I was young, I sailed.", None),
    ],
)
def test_a_question_is_found_as_people_type_it(turn, question):
    assert question_in(["Where is the mill?", "In the north.", turn]) == question
