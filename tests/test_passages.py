"""Documents as sentences that can be quoted alone, and the question in a turn."""

import docx
import pytest

from sayback import longform
from sayback.dialog.questions import question_in
from sayback.dialog.store import read_knowledge
from sayback.files.pages import unwrap
from sayback.longform.documents import read_documents
from sayback.text.passages import sentences_of
from tests.rankers import word_ranker  # noqa: F401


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
    expected = ["Gold plan: It costs $50.", "The basic plan costs $5.", "Basic plan: Child: 2 pounds."]
    markdown = "## Gold plan\nIt costs $50.\n\n## Basic plan\nThe basic plan costs $5.\n\n|||\n|-|-|\nChild|2 pounds"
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


@pytest.mark.parametrize(
    "turn",
    [
        "whats the wifi password",
        "What time does the shop open.",
        "At what time does the ferry leave",
        "Is there parking.",
        "Explain the refund policy.",
        "Is it true that dogs are allowed?",
    ],
)
def test_a_question_needs_no_question_mark_and_keeps_a_dummy_it(turn):
    assert question_in(["Where is the mill?", "In the north.", turn]) == turn


def test_a_pronoun_stands_for_what_was_named_last():
    assert question_in(["I'm Anna. Where is the ferry?", "Here.", "When does it go?"]) == "When does the ferry go?"
    assert question_in(["Who built the mill?", "Ann Lee did.", "When did she die?"]) == "When did Ann Lee die?"


@pytest.mark.parametrize(
    "sentence",
    [
        "The shop opens at 9 a.m. Monday to Friday.",
        "The call is at 5 p.m. GMT on the day.",
        "The bridge cost approx. $40 million in all.",
        "Dogs are allowed in Sec. B of the hall.",
        "The table holds 2**10 keys in items[0] alone.",
        "> 40 degrees is dangerous.",
    ],
)
def test_a_sentence_is_neither_cut_nor_altered(sentence):
    assert sentences_of(f"{sentence}\n\n<!-- The fee\nis $90. -->\nIt is ~~not~~ **so**.") == [sentence, "It is so."]


def test_an_item_is_quoted_after_its_lead_in(write, tmp_path):
    quote = "Visitors must not: Feed the animals in the park."
    document = docx.Document()
    document.add_paragraph("Visitors must not:")
    document.add_paragraph("Feed the animals in the park.", "List Bullet")
    document.add_paragraph("The gate is shut at six.")
    document.save(tmp_path / "rules.docx")
    markdown = "Visitors must not:\n\n- Feed the animals in the park.\n\nThe gate is shut at six."
    for path in (write("rules.md", markdown), tmp_path / "rules.docx"):
        assert longform.generate("Can I feed the animals?", path).text == quote
        assert [item.sentence for item in read_knowledge(path)][1:] == [quote, "The gate is shut at six."]


def test_a_sentence_keeps_each_heading_that_sets_it_apart(write):
    sections = (f"## {plan}\n### Price\n```\n# a comment\n```\nThe fee is ${fee}.\n" for plan, fee in ("A5", "B2"))
    path = write("plans.md", "# Plans\n" + "".join(sections).replace("A", "Gold").replace("B", "Silver"))
    fees = ["Gold: Price: The fee is $5.", "Silver: Price: The fee is $2."]
    assert [item.sentence for item in read_knowledge(path) if "$" in item.sentence] == fees
    assert longform.generate("What is the fee for Silver?", path).sentences[0].text == fees[1]


def test_an_answer_is_kept_with_its_question(write):
    path = write("faq.txt", "Q: Can I bring a dog?\nA: No.\n\nIs there parking? Yes, behind the hall.")
    items = ["Q: Can I bring a dog? A: No.", "Is there parking? Yes, behind the hall."]
    assert [item.sentence for item in read_knowledge(path)] == items


def test_a_price_list_is_read_by_its_rows(write):
    rows = [f"Item {number:03} Oak dining chair with a natural finish and arms {number}.00" for number in range(50)]
    for text in ("\n".join(["We sell these.", *rows, "Ask us."]), "".join(unwrap([["We sell these.", *rows]]))):
        assert [item.sentence for item in read_knowledge(write("prices.txt", text))][1:51] == rows


def test_a_name_in_mixed_case_and_a_denial_are_quoted():
    text = "PostgreSQL is safe for tables over a terabyte. PostgreSQL is not safe for tables under a terabyte."
    assert set(sentences_of(longform.generate("Is PostgreSQL safe?", {"text": text}).text)) == set(sentences_of(text))


def test_a_pdfs_pages_lose_their_numbers_and_nothing_else():
    pages = [
        ["Orlo Handbook", "The lighthouse is old.", "In winter the old light-", "house is certainly not", "Page 7"],
        ["Orlo Handbook", "open to visitors.", "Emergency phone", "112", "Page 8"],
    ]
    assert sentences_of("".join(unwrap(pages))) == [
        "The lighthouse is old.",
        "In winter the old lighthouse is certainly not open to visitors.",
        "Emergency phone 112",
        "Orlo Handbook",
    ]
