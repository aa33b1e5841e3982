"""Choosing the source passages that are about a query, by the passage ranker and by signs of scraping."""

import calendar
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import torch

from sayback.checking.cited import Passage, spelling
from sayback.checking.sources import Citation
from sayback.longform.extraction import ParsedSentence
from sayback.longform.topics import Topic
from sayback.text.anaphora import contexts, refers_back
from sayback.text.language import ENGLISH
from sayback.text.passages import FUNCTION_WORDS, stems
from sayback.text.sentences import is_finished
from sayback.text.words import keys_of
from sayback.writing.ranker import RANKER, Ranker

_QUESTION_WORDS = frozenset("how what when where which who why".split())  # noqa: SIM905
_MONTHS = frozenset(calendar.month_name[1:])
_POOL = 100  # passages that the ranker reads, chosen by their TF-IDF relevance
_SHOWN = 9  # passages that an instruction model gets
# These are in the ranker's logits, and were tuned on WikiGenBench's development topics.
_DOUBT = 4  # what a passage loses for each sign that it makes a poor quote
_SLIGHT_DOUBT = 0.5  # the same, for a writer or in answer to a question
_SCRAPED = 3  # signs that a headline or a mark of scraping counts for, which rules out a quote
_LEAST = 1  # the least merit of a passage that is about the query. A site's notices score about -10
_LEAST_IF_NAMING = -4  # of one with every word of the query
_LEAST_ANSWER = -8  # of a question's best passage, which may be in other words
_OPENING = 2  # the bonus of a document's first passage, in the order of the quotes
_HALF_WAY = 5  # passages after which that bonus is halved

_JOINED = re.compile(r"\b\w*?(?:[a-z]{2}[A-Z][A-Za-z]|[a-z]{3}\d)\w*")  # a name such as "JavaScript", or two words
# A heading before a sentence's first word, a breadcrumb, or a tag.
_MARKED = re.compile(r"\w (?:The|This|An|In|On|It) |\w / \w.* / |^<|>$")
# A remark on the page itself, which is of no use to a writer either.
_REMARK = re.compile(
    r"\b(?:[Tt]he following (?:is|are)|[Tt]his (?:article|list|post|site|video)"
    r"|(?:web ?)?page|website|[Cc]lick|here\.$)(?!\w)"
)
# Surer signs of scraping: no space after a sentence's end, or a button's label three times over.
_RUN_ON = re.compile(r"[^\W\d_]{2}[.!?)]\d|[a-z\d][.!?)]”?[A-Z][a-z’']|\b(\w+)(?: \1\b){2}")

open_ranker = cache(Ranker)


class Selection(NamedTuple):
    query: str
    citable: list[Passage]  # all the passages that a written sentence may rest on
    shown: list[Passage]  # the best of those, for an instruction model. It can use a headline, for one
    quotable: list[Passage]  # those that are about the query and read well alone, best first


class _Candidate(NamedTuple):
    passage: Passage
    titled: str  # its text after its document's title, which is what the ranker reads
    bonus: float  # for being near the start of its document
    doubts: int


def select(topic: Topic, device: torch.device) -> Selection:
    """Find the topic's passages, and rank those that are about its query."""
    query, relevance, candidates = topic.query, topic.graph.relevance, list(_candidates(topic))
    candidates = [each for each in candidates if not refers_back(each.passage[0].sentence)] or candidates
    distinct = {spelling(each.passage): each for each in reversed(candidates)}
    pool = sorted(distinct.values(), key=lambda each: -relevance.get(each.passage[-1], 0))[:_POOL]
    scores = open_ranker(RANKER, device)(query, [each.titled for each in pool]) if pool else []
    logits, words = dict(zip(pool, scores, strict=True)), set(stems(query))
    is_question = query.endswith("?") or keys_of(query)[0] in _QUESTION_WORDS
    naming = [each for each in pool if words <= set(stems(each.titled)) and logits[each] >= _LEAST_IF_NAMING]
    answers = [each for each in pool if logits[each] >= _LEAST_ANSWER]
    spare = answers if is_question else [each for each in naming if each.doubts < _SCRAPED]

    def best_first(doubt: float) -> list[Passage]:
        merits = {each: logit - doubt * each.doubts for each, logit in logits.items()}
        good = {each for each in pool if merits[each] >= _LEAST} | {each for each in naming if not each.doubts}
        good = good or set(sorted(spare, key=merits.__getitem__)[-1:])
        return [each.passage for each in sorted(pool, key=lambda each: -merits[each] - each.bonus) if each in good]

    # A page's furniture repeats its title, but seldom answers a question, while a manual's "Click Save." does.
    quotable = best_first(_SLIGHT_DOUBT if is_question else _DOUBT)
    return Selection(query, [each.passage for each in candidates], best_first(_SLIGHT_DOUBT)[:_SHOWN], quotable)


def _candidates(topic: Topic) -> Iterator[_Candidate]:
    texts = {sentence.text for _, sentences in topic.sentences for sentence in sentences}
    joined = Counter(word for text in texts for word in set(_JOINED.findall(text)))
    for document, sentences in topic.sentences:
        chains = ([sentences[at] for at in chain] for chain in contexts([sentence.quote for sentence in sentences]))
        for place, own in enumerate(chain for chain in chains if all(each.is_source for each in chain)):
            passage = tuple(Citation(each.quote, document) for each in own)
            if not _names_a_rival(spelling(passage), topic.query):
                doubts = sum(_doubts(each, topic.query, joined) for each in own)
                yield _Candidate(
                    passage, own[0].title + spelling(passage), _OPENING * _HALF_WAY / (_HALF_WAY + place), doubts
                )


def _doubts(sentence: ParsedSentence, query: str, joined: Counter[str]) -> int:
    """Count the signs that a sentence makes a poor quote. `joined` counts the sentences with each mixed-case word."""
    if sentence.is_row:
        return 0
    text = sentence.text
    is_glued = any(joined[word] == 1 and word not in query for word in _JOINED.findall(text))
    is_marked, runs_on, is_remark = (
        any(found[0] not in query for found in sign.finditer(text)) for sign in (_MARKED, _RUN_ON, _REMARK)
    )
    is_personal = not ENGLISH.persons.isdisjoint(set(keys_of(text)) - set(keys_of(query)))
    is_cut = sum(map(text.count, '"“”')) % 2 == 1 or text.count("(") != text.count(")") or text[0] == "("
    fragment = sentence.is_fragment * (_SCRAPED - is_finished(text))  # the parser may have missed a sentence's verb
    return is_cut + is_personal + fragment + _SCRAPED * (is_glued + is_marked + runs_on + 4 * is_remark)


def _names_a_rival(text: str, query: str) -> bool:
    """Whether the text lacks a number of the query, and has another beside the same word. The ranker overlooks that.

    So too for a month.

    >>> [_names_a_rival(text, "2023 Orlo Cup") for text in ("The 2024 Orlo Cup is near.", "The Orlo Cup is near.")]
    [True, False]
    """

    def numbered(keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, bool, int], str]]:
        for pair in pairwise(keys):
            for number, word in (pair, pair[::-1]):
                if number[0].isdigit() and word.isalpha() and word not in FUNCTION_WORDS:
                    yield (word, number == pair[0], len(number)), number

    if not any(map(str.isdigit, query)):
        return False
    keys = keys_of(text)
    months = _MONTHS.intersection(re.findall(r"\w+", query))
    if months and months.isdisjoint(words := re.findall(r"\w+", text)) and _MONTHS.intersection(words):
        return True
    places = dict(numbered(keys))
    return any(number not in keys and place in places for place, number in numbered(keys_of(query)))
