"""What the grounded method works out from unpaired texts before any network trains. The corpus is model-written."""

import random

import pytest

from sayback.grounded.fields.lexicon import Detection, Scan
from sayback.grounded.fields.questions import Questions
from sayback.grounded.training.fields.lexicon import learn_lexicon
from sayback.grounded.training.fields.reader import ReaderTraining
from sayback.grounded.training.fields.swaps import swap_values
from sayback.grounded.training.generator import Example
from sayback.records import Fact, Record
from sayback.records.objects import parse_json
from sayback.records.schema import Field, learn_schema
from sayback.records.templates import Style, Template, fill
from sayback.text.words import NAME, Span, collapse, split_words

BOOKS = [
    f"{first} {second}" for first in ("Red", "Old", "Far", "Dim", "Wet") for second in ("Sky", "Oak", "Bay", "Inn")
]
PARAPHRASES = {"short": "slim", "long": "hefty", "medium": "middling"}


def book(stream, *, paraphrased):
    """A book always has the same length, but its stars and its act are drawn afresh."""
    number, stars, act = stream.randrange(len(BOOKS)), stream.choice("135"), stream.choice(["tell", "ask"])
    length = list(PARAPHRASES)[number % 3]
    record = {"@act": act, "name": BOOKS[number], "length": length, "mark": f"{stars} of 5 points"}
    length = PARAPHRASES[length] if paraphrased and stream.random() < 0.2 else length
    mark = f"{stars} stars" if paraphrased and stream.random() < 0.2 else record["mark"]
    body = f"{stream.choice(['a', 'a', 'a', 'one', 'some', 'that'])} {length} book with {mark}"
    return parse_json(record), f"{BOOKS[number]} is {body}." if act == "tell" else f"Is {BOOKS[number]} {body}?"


@pytest.fixture(scope="module")
def training():
    stream = random.Random(0)
    pairs = [book(stream, paraphrased=False) for _ in range(20)]
    records = [book(stream, paraphrased=False)[0] for _ in range(400)]
    texts = [book(stream, paraphrased=True)[1] for _ in range(600)]
    return ReaderTraining(learn_schema(records, pairs), pairs, records, texts, 0)


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("a hefty book", [Fact("length", "long")]),
        ("a slim book", [Fact("length", "short")]),
        ("with 3 stars", [Fact("mark", "3 of 5 points")]),
        ("some book with stars", []),
    ],
)
def test_wordings_that_no_pair_has_are_learned_from_loose_texts(training, text, facts):
    assert [fact for _, fact in training.anchors.find(split_words(text))] == facts


def test_acts_spread_from_the_pairs_to_the_loose_texts(training):
    labelled = {(text.words[-1].key, act.value) for text in training._with_acts for act in text.labels}
    assert (labelled, len(training._with_acts) > 500) == ({(".", "tell"), ("?", "ask")}, True)


def test_under_an_asking_act_a_field_is_asked_about_and_not_stated():
    records = ["quiz(cover_colour[])", "quiz(is_signed[])", "tell(is_signed[yes], cover_size[big])"]
    questions = Questions.learn([parse_json(record) for record in records])

    def read(act):
        found = [Detection(Fact("@act", act), 0), Detection(Fact("is_signed", "yes"), 3)]
        questions.apply(scan := Scan(split_words("Which colours of autographed books?"), found, []))
        return [detection.fact for detection in scan.detections[1:]]

    assert read("quiz") == [Fact("cover_colour", ""), Fact("is_signed", "")]
    assert read("tell") == [Fact("is_signed", "yes")]


def test_a_value_that_no_text_has_takes_the_place_of_another():
    schema = {"tone": Field("closed", values=("Dry", "Odd"))}
    example = Example(Record((Fact("tone", "Dry"),)), Template(["It is a ", "dry tale."], [Fact("tone", "Dry")]))
    swapped = swap_values([example] * 30, schema, 0)
    assert {(record, fill(template, record, Style(english=True))) for record, template in swapped} == {
        (Record((Fact("tone", "Odd"),)), "It is an odd tale.")
    }


def scan_of(text, *facts):
    """The first word is a name, and any other fact is stated where its value is."""
    words = collapse(split_words(text), [(Span(0, 1), NAME)])
    keys = [word.key for word in words]
    detections = [Detection(Fact("name", "X"), 0, True), *(Detection(fact, keys.index(fact.value)) for fact in facts)]
    return Scan(words, detections, [])


def unexplained(lexicon, scan):
    return [word.key for span in lexicon.unexplained(scan) for word in scan.words[slice(*span)]]


def test_where_texts_say_more_than_records_a_common_word_can_be_a_claim():
    scans = [scan_of(f"X is a {'rare ' * (n % 4 == 0)}book bound by Q{chr(97 + n % 26)}{n}.") for n in range(100)]
    lexicon = learn_lexicon(scans, [], {"name": Field()}, {})
    assert unexplained(lexicon, scan_of("X is a book.")) == []
    assert unexplained(lexicon, scan_of("X is a rare book bound.")) == ["rare", "bound"]


def test_a_word_that_is_near_a_field_only_across_a_full_stop_is_no_cue_for_it():
    def scan(number):
        words = collapse(
            split_words("X sells Y. It comes in red, green, blue or black Z."),
            [(Span(at, at + 1), NAME) for at in (0, 2, 14)],
        )
        places = {"name": 0, "maker": 2, "colour": 14}
        return Scan(words, [Detection(Fact(name, str(number)), at, True) for name, at in places.items()], [])

    lexicon = learn_lexicon(list(map(scan, range(50))), [], {name: Field() for name in ("name", "maker", "colour")}, {})
    assert "comes" not in lexicon.cues
    assert "maker" in lexicon.cues["sells"]
    assert unexplained(lexicon, scan(0)) == []


def test_a_value_that_pairs_mostly_state_without_having_is_idle():
    book, atlas = Fact("sort", "book"), Fact("sort", "atlas")
    pairs = [(Record((book,) * (n < 3)), scan_of("X is a book.", book)) for n in range(20)]
    pairs += [(Record((atlas,) * (n > 2)), scan_of("X is an atlas.", atlas)) for n in range(20)]
    schema = {"name": Field(), "sort": Field("closed", values=("book", "atlas"))}
    assert learn_lexicon([scan for _, scan in pairs], pairs, schema, {}).idle == ["sort[book]"]


def test_denying_a_wording_that_is_negative_already_is_unexplained():
    no = Fact("dogs", "no")
    texts = {"X is closed to dogs.": 2, "X does not take dogs.": 3}

    def scan(text, at):
        return (found := scan_of(text))._replace(detections=[*found.detections, Detection(no, at)])

    lexicon = learn_lexicon(
        [scan(*text) for text in texts.items()] * 20, [], {"dogs": Field("flag", values=("no",))}, {}
    )
    assert [unexplained(lexicon, scan(*text)) for text in texts.items()] == [[], []]
    assert unexplained(lexicon, scan("X is not closed to dogs.", 3)) == ["closed", "to"]
