import pytest

from sayback.checking.cited import SourceChecker, Sources
from sayback.checking.sources import Citation
from tests.judges import OK, FixedJudge, WordJudge

GOALTENDER, STUDIES, RINK, _ = PASSAGES = [
    (Citation("Wylie Rogers is an American ice hockey goaltender.", "a.txt"),),
    (Citation("He attended the University of Alaska for four seasons, until 2008.", "a.txt"),),
    (Citation("The rink seats 4,500 people and opened on the 3rd of May.", "b.txt"),),
    (Citation("A stand for 700 came later.", "b.txt"),),
]


def checked(sentence, judge=None, **options):
    return SourceChecker(lambda _: judge).check(sentence, Sources(PASSAGES), **options)


@pytest.mark.parametrize(
    ("text", "flagged"),
    [
        ("Wylie Rogers attended the University of Alaska until 2008.", []),
        ("Later he played 4 seasons before 4500 people, on May 3.", []),
        ("Ice hockey is one of the best.", []),
        ("Rogers coached at North Carolina in 2012.", ["North Carolina", "2012"]),
        ("Wylie Alaska played five seasons.", ["Wylie Alaska", "five"]),
        ("Fairbanks has 450 seats, and twenty rinks from the 1990s.", ["Fairbanks", "450", "twenty", "1990"]),
        ("Hmm, OK, it opened in May at 3:20, and in the US.", ["3:20", "US"]),
        ("He joined the US team in Łódź.", ["US", "Łódź"]),
    ],
)
def test_names_and_numbers_that_no_source_holds_are_flagged(text, flagged):
    problems = checked(text, FixedJudge(OK)).problems
    assert [problem.found for problem in problems] == flagged
    assert [text[problem.start : problem.end] for problem in problems] == flagged


@pytest.mark.parametrize(
    ("sentence", "passages"),
    [
        ("Rogers is a hockey goaltender.", [GOALTENDER]),
        ("Rogers is an ice hockey goaltender since 2008.", [GOALTENDER, STUDIES]),
        ("Rogers is a hockey goaltender who attended a university.", [GOALTENDER, STUDIES]),
        ("It is so.", []),
    ],
)
def test_a_sentence_cites_a_second_source_only_for_what_the_first_lacks(sentence, passages):
    assert checked(sentence).passages == passages


def test_the_judge_reads_both_sources_and_no_third():
    assert not checked("Rogers is a hockey goaltender who attended a university.", WordJudge()).problems
    assert checked("Rogers is a hockey goaltender who attended a university with a rink.", WordJudge()).problems


@pytest.mark.parametrize(("number", "follows"), [("5,200", True), ("3,800", True), ("5,300", False), ("5,203", False)])
def test_a_number_may_follow_from_two_others_by_one_step(number, follows):
    support = checked(f"The rink now seats {number} people.", FixedJudge(OK), is_answer=True)
    assert (not support.problems) == follows
    assert len(support.passages) == 1 + follows


@pytest.mark.parametrize(("judge", "is_answer"), [(FixedJudge(OK), False), (None, True)])
def test_a_number_is_worked_out_only_in_an_answer_and_with_a_judge(judge, is_answer):
    (problem,) = checked("The rink now seats 5,200 people.", judge, is_answer=is_answer).problems
    assert (problem.kind, problem.found) == ("unsupported", "5,200")
