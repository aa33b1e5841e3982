"""Exact checks of a text against its graph: names, numbers and denials. They do not show that it means the graph."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import resources
from itertools import pairwise

import regex

from sayback.amr.graphs import Part, concept_words
from sayback.amr.lexicon import frequencies
from sayback.amr.numerals import in_words
from sayback.checking.problems import Problem
from sayback.errors import excerpt
from sayback.text.language import language_of

_DENIALS = tomllib.loads((resources.files("sayback.amr") / "denials.toml").read_text(encoding="utf-8"))
_WORD = regex.compile(r"n['’]t\b|\d+(?:[.,:/]\d+)*|(?:(?!n['’]t\b)[\p{L}\p{M}])+")
_RAREST_VERB = 0.2  # times as common as its denial, as in "forget" and "don't forget"
_NUMBER_WORDS = (*range(2, 101), 1000)  # the word for 1 is often an article
_COMPARABLE = range(4, 10)  # numbers that are about as common as their neighbours
_HOMONYM = 2  # times as common as those


def check(parts: Sequence[Part], text: str, language: str, concepts: Sequence[str] = ()) -> list[Problem]:
    """Find the names, numbers and denials that a text lacks or adds.

    Args:
        parts: The linearised graph.
        text: The text that was written for it.
        language: The code of the text's language.
        concepts: The words that were copied into the text for rare concepts. They count as neither numbers nor
            negators.

    >>> from sayback.amr.graphs import linearise
    >>> [problem.kind for problem in check(linearise("(c / cat :quant 2 :polarity -)"), "drei Katzen", "de")]
    ['missing', 'unsupported', 'missing']
    """
    language, problems, rest = language.partition("-")[0], [], text
    wanted = dict.fromkeys(part[:2] for part in parts if part.kind in ("name", "number"))
    for kind, value in sorted(wanted, key=lambda each: -len(each[1])):
        forms = [value, *in_words(value, language)] if kind == "number" else [value]
        rest, is_stated = _blanked(rest, forms, language, may_inflect=kind == "name")
        if not is_stated:
            message = f"The text does not have the {kind} {excerpt(value)}."
            problems.append(Problem(kind="missing", value=value, message=message))
    words = list(_WORD.finditer(_blanked(rest, concepts, language, may_inflect=True)[0] if concepts else rest))
    problems += [
        Problem.at("unsupported", text, word.start(), word.end(), message="The graph does not have the number {found}.")
        for word in words
        if word[0][0].isdigit() or word[0].lower() in _number_words(language)
    ]
    if not any(_negators(language)):  # they are not known, so denials cannot be checked
        return problems
    return [*problems, *_denials(parts, text, [word.span() for word in words if _denies(word[0], language)])]


def _blanked(text: str, forms: Sequence[str], language: str, *, may_inflect: bool) -> tuple[str, bool]:
    """Replace each of `forms` in the text with spaces, and say whether there was any.

    With `may_inflect`, a form may have a suffix, unless that makes it a negator: "Nic" does not match in "nicht".
    """

    def blank(found: regex.Match[str]) -> str:
        return str(found[0]) if found[1] and _denies(found[0] + found[1], language) else " " * len(found[0])

    ending = r"(?!\d)" if may_inflect else r"(?!\w|[.,:/]\d)"
    pattern = rf"(?<!\w|\d[.,:/]|(?<!\w)[-−])\L<forms>{ending}(?=(\w*))"
    blanked = regex.compile(pattern, regex.IGNORECASE, forms=forms).sub(blank, text)
    return blanked, blanked != text


def _denials(parts: Sequence[Part], text: str, negators: list[tuple[int, int]]) -> Iterator[Problem]:
    """A problem if only one of the graph and the text has a negation. `negators` are spans of the text.

    They are not counted, as one negation may take several words ("ne ... pas").
    """
    is_denied = any((role.text, value.text) == (":polarity", "-") for role, value in pairwise(parts))
    concepts = (word for part in parts if part.kind == "concept" for word in concept_words(part.text).split())
    if is_denied and not negators:
        yield Problem(kind="missing", value=":polarity -", message="The graph denies something, and the text does not.")
    elif negators and not (is_denied or any(_denies(word, "en") for word in concepts)):
        yield Problem.at("wrong", text, *negators[0], message="With {found}, the text denies what the graph does not.")


def _denies(word: str, language: str) -> bool:
    word = word.lower().replace("’", "'")
    if word in _negators(language):
        return True
    if not (prefix := _DENIALS["prefixes"].get(language)) or not word.startswith(prefix):
        return False
    usual, is_lookalike = frequencies(language), word in _DENIALS["lookalikes"][language].split(", ")
    return not is_lookalike and usual.get(word.removeprefix(prefix), 0) > _RAREST_VERB * usual.get(word, 0)


@cache
def _negators(language: str) -> frozenset[str]:
    return language_of(language).negators.union(_DENIALS["words"].get(language, "").split(", "))


@cache
def _number_words(language: str) -> frozenset[str]:
    """The words for numbers, but not one that mostly means something else, as Italian "sei" does ("you are").

    Such a word is far commoner than the words for the numbers next to it.
    """
    usual = frequencies(language)

    def frequency(number: int) -> float:
        return sum(usual.get(form, 0) for form in in_words(str(number), language))

    def is_homonym(form: str, number: int) -> bool:
        nearby = max(frequency(number - 1), frequency(number + 1))
        return number in _COMPARABLE and usual.get(form, 0) > _HOMONYM * nearby

    forms = ((form, number) for number in _NUMBER_WORDS for form in in_words(str(number), language))
    return frozenset(form for form, number in forms if not is_homonym(form, number))
