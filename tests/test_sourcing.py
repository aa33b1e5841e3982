import pytest

from sayback.checking.sources import Citation, trace

SOURCES = [
    Citation("Wylie Rogers is an American ice hockey goaltender.", "a.txt"),
    Citation("He attended the University of Alaska for four seasons, until 2008.", "a.txt"),
    Citation("The rink seats 4,500 people and opened on the 3rd of May.", "b.txt"),
]


def traced(text):
    return trace(text, SOURCES, lambda word: word in {"later", "hockey", "wow"})


@pytest.mark.parametrize(
    ("text", "flagged"),
    [
        ("Wylie Rogers attended the University of Alaska until 2008.", []),
        ("Later he played 4 seasons before 4500 people, on May 3.", []),
        ("Wow, I like it. Hockey is one of the best.", []),
        ("Rogers coached at North Carolina in 2012.", ["North Carolina", "2012"]),
        ("Wylie Alaska played five seasons.", ["Wylie Alaska", "five"]),
        ("Fairbanks has 450 seats, and twenty rinks from the 1990s.", ["Fairbanks", "450", "twenty", "1990"]),
        ("Hmm, OK. It opened in May at 3:20, and in the US.", ["3:20", "US"]),
        ("He went home. He joined the US team in Łódź.", ["US", "Łódź"]),
    ],
)
def test_names_and_numbers_that_no_source_holds_are_flagged(text, flagged):
    _, problems = traced(text)
    assert [problem.found for problem in problems] == flagged
    assert [text[problem.start : problem.end] for problem in problems] == flagged


def test_each_sentence_and_each_number_gets_its_source():
    assert traced("Rogers is a hockey goaltender.")[0] == SOURCES[:1]
    assert traced("Rogers is an ice hockey goaltender since 2008. It is so.")[0] == SOURCES[:2]
    assert traced("It is so.") == ([], [])
