import pytest

from benchmarks.calibration import check_system
from benchmarks.checkers import e2e, films, viggo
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


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        ("I liked Puzzle Moon, a single-player RPG. It is on Steam, but not on Linux.", ((), (), ())),
        ("Puzzle Moon is a good RPG on Steam, with no multiplayer. Linux is not supported.", ((), (), ())),
        (
            "Puzzle Moon is a mediocre multiplayer RPG from 2001 for Linux.",
            (("available_on_steam",), ("release_year",), ("has_linux_release", "has_multiplayer", "rating")),
        ),
    ],
)
def test_the_viggo_checker(text, errors):
    record = {"@act": ["inform"], "name": ["Puzzle Moon"], "rating": ["good"], "genres": ["role-playing"]}
    record |= {"has_multiplayer": ["no"], "available_on_steam": ["yes"], "has_linux_release": ["no"]}
    assert viggo.check(record, text, {})[1:] == errors


def test_the_films_checker():
    record = {"title": ["War Song"], "year": ["1950"], "genres": ["Romance", "War"], "cast": ["Bo Elm"]}
    assert films.check(record, "War Song is a 1950 romantic war film. It stars Bo Elm.").total == 0
    assert films.check(record, "War Song is a 1951 French romance by Bo Elm.")[1:3] == (
        ("year", "genres"),
        ("1951", "French"),
    )
