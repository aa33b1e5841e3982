import pytest

from benchmarks.calibration import check_system
from benchmarks.checkers import e2e, films
from benchmarks.checkers.errors import slot_error

RECORD = {"name": "The Low Pub", "priceRange": "cheap", "customer rating": "high", "familyFriendly": "no"}


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        ("The Low Pub has low prices and a high rating. It isn't kid friendly.", ((), (), ())),
        ("The Low Pub costs under £20, is rated 5 out of 5, and is for adults.", ((), (), ())),
        (
            "The Low Pub has high prices and a low rating. It is kid friendly.",
            ((), (), tuple(sorted(RECORD.keys() - {"name"}))),
        ),
        (
            "The Low Pub is cheap and highly rated, by the river near Quill.",
            (("familyFriendly",), ("area", "near"), ()),
        ),
    ],
)
def test_the_e2e_checker(text, errors):
    assert e2e.check(RECORD, text, {"name": [], "near": ["Quill"]})[1:] == errors


@pytest.mark.parametrize(("system", "percent"), [("tuda", 0), ("slug", 1.1), ("tgen", 3.5)])
def test_the_e2e_checker_is_calibrated(corpora, system, percent):
    errors = check_system(corpora / f"e2e-system-outputs/primary/{system}.tsv")
    assert round(100 * slot_error(errors), 1) == percent


def test_the_films_checker():
    record = {"title": ["War Song"], "year": ["1950"], "genres": ["Romance", "War"], "cast": ["Bo Elm"]}
    assert films.check(record, "War Song is a 1950 romantic war film. It stars Bo Elm.").total == 0
    assert films.check(record, "War Song is a 1951 French romance by Bo Elm.")[1:3] == (
        ("year", "genres"),
        ("1951", "French"),
    )
