"""The Wikipedia films corpus: a title, year, genres and cast, each with the opening of the film's article."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sayback.corpora.splits import three_ways
from sayback.files.item import Pair
from sayback.files.reading import read_rows
from sayback.records.objects import parse_json

_WORDS = range(7, 106)  # the paper's filter on the length of an abstract


def read_films(paths: list[Path]) -> list[list[Pair]]:
    """Training, development and test pairs. The corpus has no official split, so this one has a fixed seed."""
    by_abstract: dict[str, Pair] = {}
    film: Any
    for place, film in (row for path in paths for row in read_rows(path)):
        abstract = " ".join((film.get("extract") or "").split())
        # Films that share an abstract are mostly filed under an article about just one of them.
        if abstract and (abstract not in by_abstract or abstract.startswith(film["title"])):
            cast = list(dict.fromkeys(filter(_is_name, film["cast"])))
            record = {"title": film["title"], "year": film["year"], "genres": film["genres"], "cast": cast}
            by_abstract[abstract] = Pair(parse_json(record), abstract, place)
    return as_in_the_paper(by_abstract.values())


def as_in_the_paper(pairs: Iterable[Pair]) -> list[list[Pair]]:
    """Filter by length and split into training, development and test, as the paper did with Wikipedia Company."""
    return three_ways([pair for pair in pairs if len(pair.text.split()) in _WORDS], seed=0)


def _is_name(item: str) -> bool:
    """Whether a cast entry is a name, and not debris from scraping such as "and", "(" or "voices of"."""
    return item[:1].isalnum() and not item.islower() and item.count("(") == item.count(")")
