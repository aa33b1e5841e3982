"""Choosing the part of a long record that a window of a text may rest on.

The record is cut into *pieces*: a leaf, a few sentences of a long value, or a whole element of an array. A window gets
the pieces that share its rarest terms, and then the small ones beside those and at the top of the record, since a
paraphrase may share no term.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from sayback.checking.judge.linearise import OMITTED, Line, key_words, linearise
from sayback.checking.judge.protocol import Judge
from sayback.checking.tree import RecordTree
from sayback.text.sentences import chunks
from sayback.text.words import keys_of

Steps = tuple[str | int, ...]  # the keys and indices that lead to a node

_LARGEST_ELEMENT = 600  # characters of an element that is one piece
_PASSAGE = 300  # characters of a long value in one piece
_BEST = 3  # pieces for each sentence, which come before all others
_MANY = 50  # pieces whose keys share a word
_NAMING = 2  # the first leaves of an object, which come with any piece inside it because they usually say what it is
_MOST_POSTINGS = 200  # pieces that are looked at for one term
_PREFIX = 5  # words that share this many first letters count as one term, in any language
_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)*")


class _Piece(NamedTuple):
    steps: Steps
    content: Any
    naming: tuple[int, ...]  # the pieces that come with it


class Retriever:
    def __init__(self, tree: RecordTree, judge: Judge) -> None:
        self._tree, self._judge, self._pieces = tree, judge, list[_Piece]()
        self._cut(tree.shown, (), ())
        shown = [f"{_label(piece.steps[-2:])}: {linearise(piece.content).text}; " for piece in self._pieces]
        self._tokens = judge.lengths(shown)
        self._terms = [
            _terms(f"{_label(piece.steps)} {words}") for piece, words in zip(self._pieces, shown, strict=True)
        ]
        self._postings: dict[str, list[int]] = {}
        for number, terms in enumerate(self._terms):
            for term in terms:
                self._postings.setdefault(term, []).append(number)
        # Of many pieces with like keys, only the text's own words can tell which are meant. So those fill no room.
        keys = [_terms(_label(piece.steps[-1:])) for piece in self._pieces]
        counts = Counter(term for own in keys for term in own)
        distinct = [number for number, own in enumerate(keys) if max(map(counts.__getitem__, own), default=0) <= _MANY]
        by_depth = sorted(distinct, key=lambda n: (len(shown[n]) > _PASSAGE / 2, len(self._pieces[n].steps)))
        self._fillers = by_depth[:_MOST_POSTINGS]
        self._small_siblings: dict[Steps, list[int]] = defaultdict(list)
        for number in (number for number in by_depth if len(shown[number]) <= _PASSAGE / 2):
            self._small_siblings[self._pieces[number].steps[:-1]].append(number)

    def line_for(self, sentences: Sequence[str], most_tokens: int) -> Line:
        """The record's line with only the pieces for these sentences, in at most `most_tokens` tokens."""
        rankings = [self._ranked(_terms(sentence)) for sentence in sentences]
        chosen, room = dict[int, None](), most_tokens
        best = list(_in_turn([islice(ranking, _BEST) for ranking in rankings]))
        beside = _in_turn(
            [islice(self._small_siblings[self._pieces[number].steps[:-1]], _MOST_POSTINGS) for number in best]
        )
        weaker = (number for number in islice(_in_turn(rankings), _MOST_POSTINGS) if self._tokens[number] < room / 8)
        others = _in_turn([iter(dict.fromkeys(beside)), iter(self._fillers), weaker])
        for number in chain(best, others):
            new = [each for each in (*self._pieces[number].naming, number) if each not in chosen]
            if (cost := sum(self._tokens[each] for each in new)) <= room:
                chosen, room = chosen | dict.fromkeys(new), room - cost
        while self._judge.lengths([(line := self._line(sorted(chosen))).text])[0] > most_tokens:
            chosen = dict.fromkeys(islice(chosen, len(chosen) * 9 // 10))  # the keys above a piece cost tokens too
        return line

    def _ranked(self, terms: set[str]) -> Iterator[int]:
        """The pieces that share terms with a sentence, best first. A term counts for less once a piece has it."""
        weights = {
            t: math.log(1 + len(self._pieces) / len(self._postings[t])) for t in sorted(terms) if t in self._postings
        }
        shared = {n: sorted(self._terms[n] & terms) for term in weights for n in self._postings[term][:_MOST_POSTINGS]}

        def merit(number: int) -> float:
            return sum(map(weights.__getitem__, shared[number])) / (1 + self._tokens[number] / 100)

        shared = {number: shared[number] for number in sorted(shared, key=merit, reverse=True)[:_MOST_POSTINGS]}
        while shared:
            yield (best := max(shared, key=merit))
            for term in shared.pop(best):
                weights[term] /= 2

    def _cut(self, node: Any, steps: Steps, naming: tuple[int, ...]) -> None:
        is_element = bool(steps) and isinstance(steps[-1], int)
        if isinstance(node, str) and len(node) > _PASSAGE:
            self._pieces += [_Piece(steps, node[start:end], naming) for start, end in chunks(node, _PASSAGE)]
        elif self._tree.is_triples and is_element:
            self._pieces += [
                _Piece(steps, [*node[:2], node[2][start:end]], naming) for start, end in chunks(node[2], _PASSAGE)
            ]
        elif not (isinstance(node, dict | list) and node) or (is_element and len(str(node)) <= _LARGEST_ELEMENT):
            self._pieces.append(_Piece(steps, node, naming))
        else:
            own = 0
            for step, child in node.items() if isinstance(node, dict) else enumerate(node):
                self._cut(child, (*steps, step), naming)
                is_name = isinstance(child, str) and len(child) <= _PASSAGE / 2 and isinstance(step, str)
                if is_name and own < _NAMING and (is_element or not steps):
                    naming, own = (*naming, len(self._pieces) - 1), own + 1

    def _line(self, numbers: Sequence[int]) -> Line:
        def part(node: Any, pieces: list[_Piece], depth: int) -> Any:
            if pieces and len(pieces[0].steps) == depth:
                if self._tree.is_triples:
                    return [*node[:2], " ".join(piece.content[2] for piece in pieces)]
                return " ".join(piece.content for piece in pieces) if pieces[1:] else pieces[0].content
            inside: dict[Any, list[_Piece]] = {}
            for piece in pieces:
                inside.setdefault(piece.steps[depth], []).append(piece)
            kept = {step: part(node[step], own, depth + 1) for step, own in inside.items()}
            return kept if isinstance(node, dict) else [kept.get(at, OMITTED) for at in range(max(kept, default=0) + 1)]

        if not numbers:
            return Line("", ())
        return self._tree.line(part(self._tree.shown, [self._pieces[number] for number in numbers], 0))


def _label(steps: Steps) -> str:
    return " ".join(key_words(step) for step in steps if isinstance(step, str))


def _terms(text: str) -> set[str]:
    """The beginnings of the words, and the digits of the numbers, so that 8450 and $84.50 share a term."""
    numbers = (re.sub("[.,]", "", number).strip("0") for number in _NUMBER.findall(text))
    return {key if key.isdigit() else key.removesuffix("s")[:_PREFIX] for key in keys_of(text) if key.isalnum()} | {
        *numbers
    }


def _in_turn(rankings: Sequence[Iterator[int]]) -> Iterator[int]:
    """The first of each ranking, then the second of each, and so on."""
    return (number for turn in zip_longest(*rankings) for number in turn if number is not None)
