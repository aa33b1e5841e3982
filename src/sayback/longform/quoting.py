"""Extractive summarisation: choosing the source passages that say most about a query."""

import re
from collections.abc import Iterator
from math import sqrt
from statistics import fmean

from sayback.checking.cited import Passage, spelling
from sayback.checking.sources import Citation
from sayback.longform.extraction import ParsedSentence
from sayback.longform.topics import Topic
from sayback.text.anaphora import contexts, refers_back
from sayback.text.language import ENGLISH
from sayback.text.passages import stems
from sayback.text.words import keys_of

_POOL = 300  # how many of the highest-scoring passages are considered
_WORTH_TELLING = 0.1  # selection stops below this share of the first passage's gain
_DOUBTFUL = 0.3  # a passage's score is multiplied by this for each sign that it makes a poor quote
_HALF_WAY = 5  # the lead bias, a bonus for a document's opening, is halved after this many passages
_GLUED = re.compile(r"[a-z]{3}[A-Z][A-Za-z]")  # where scraping has joined a heading or a link to a sentence
# Surer signs of scraping: no space after a sentence's end, or a button's label three times over.
_RUN_ON = re.compile(r"[^\W\d_]{2}[.!?)](?:\d|[A-Z][a-z’'])|\b(\w+)(?: \1\b){2}")


def passages_of(topic: Topic) -> dict[Passage, float]:
    """The passages that may be quoted or cited, each with a score for its relevance and quality.

    Passages that open by referring to something outside them are returned only if there are no others.
    """
    passages, relevance = {}, topic.graph.relevance
    for document, sentences in topic.sentences:
        earlier = 0
        for chain in contexts([sentence.quote for sentence in sentences]):
            passage = tuple(Citation(sentences[at].quote, document) for at in chain)
            own = [sentences[at] for at in chain]
            if all(each.is_quotable for each in own) and all(map(relevance.__contains__, passage)):
                doubts = sum(_doubts(each, topic.query) for each in own)
                lead, earlier = 1 + _HALF_WAY / (_HALF_WAY + earlier), earlier + 1
                passages[passage] = sqrt(fmean(map(relevance.__getitem__, passage))) * _DOUBTFUL**doubts * lead
    alone = {each: weight for each, weight in passages.items() if not refers_back(each[0].sentence)}
    return alone or passages


def _doubts(sentence: ParsedSentence, query: str) -> int:
    """Count the signs that a sentence makes a poor quote.

    They are: no triple, an unmatched quotation mark, the first or second person, and words run together by scraping.
    """
    marks = sum(map(sentence.text.count, '"“”'))
    is_personal = not ENGLISH.persons.isdisjoint(keys_of(sentence.text))
    is_glued = any(joint not in query for joint in _GLUED.findall(sentence.text))
    runs_on = any(joint[0] not in query for joint in _RUN_ON.finditer(sentence.text))
    return (not sentence.triples) + marks % 2 + is_personal + is_glued + 2 * runs_on


def best_first(topic: Topic, passages: dict[Passage, float]) -> Iterator[Passage]:
    """Yield passages greedily, by the importance of their new words for their length, until the rest add little."""
    importance, said = topic.graph.importance, set[str]()
    waiting = {each: stems(spelling(each)) for each in sorted(passages, key=passages.__getitem__)[-_POOL:]}

    def worth(passage: Passage) -> float:
        gain = sum(importance.get(stem, 0) for stem in sorted(set(waiting[passage]) - said))
        return passages[passage] * gain / sqrt(1 + len(waiting[passage]))

    least = None
    while waiting:
        best = max(waiting, key=worth)
        if worth(best) < (least := least or _WORTH_TELLING * worth(best)):
            return
        said.update(waiting.pop(best))
        said.difference_update(stems(topic.query))
        yield best
