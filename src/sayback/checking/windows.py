"""Asking the judge about records and texts of any length, in linear time.

A long text is read in *windows* of whole sentences. Each comes after the sentence before it, which says what its
pronouns mean. A window is read with the whole record if that is short, and otherwise with the part that it may rest on.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayback.checking.judge.protocol import Answer, Judge, Question
from sayback.checking.retrieval import Retriever
from sayback.checking.tree import RecordTree
from sayback.text.sentences import chunks, sentence_spans

# In tokens. Tuned on the development sets of long records.
WHOLE_RECORD = 1100  # up to which a record is read whole
RETRIEVED = 600  # of a longer one, for each window
WINDOW = 300
RETRIEVING_WINDOW = 130  # a shorter window needs fewer facts
_CONTEXT = 60


class _Window(NamedTuple):
    question: Question
    offset: int  # of the question's text in the whole text
    start: int  # of the window itself, after its context


def read(judge: Judge, trees: Sequence[RecordTree], texts: Sequence[str]) -> list[Answer]:
    """The judge's answer for each whole text. A leaf that no window was given has no entry in `stated`."""
    windows = [list(_windows(judge, tree, text)) for tree, text in zip(trees, texts, strict=True)]
    answers = iter(judge.ask([window.question for own in windows for window in own]))
    return [_joined(own, [next(answers) for _ in own]) for own in windows]


def _windows(judge: Judge, tree: RecordTree, text: str) -> Iterator[_Window]:
    line = tree.line(tree.shown)
    record_tokens, text_tokens = judge.lengths([line.text, text])
    retriever = Retriever(tree, judge) if record_tokens > WHOLE_RECORD else None
    if not retriever and text_tokens <= WINDOW:
        yield _Window(Question(line, text), 0, 0)
        return
    most = RETRIEVING_WINDOW if retriever else WINDOW
    spans = [part for span in sentence_spans(text) for part in _within(judge, text, span, most)]
    first = 0
    while first < len(spans):
        last, tokens = first + 1, spans[first][2]
        while last < len(spans) and tokens + spans[last][2] <= most:
            last, tokens = last + 1, tokens + spans[last][2]
        read = spans[first - (first > 0 and spans[first - 1][2] <= _CONTEXT) : last]
        own_line = retriever.line_for([text[start:end] for start, end, _ in read], RETRIEVED) if retriever else line
        yield _Window(
            Question(own_line, text[read[0][0] : read[-1][1]]), read[0][0], spans[first - 1][1] if first else 0
        )
        first = last


def _within(judge: Judge, text: str, span: tuple[int, int], most: int) -> Iterator[tuple[int, int, int]]:
    """Cut a sentence until each part has at most `most` tokens. Gives each part's span and its number of tokens."""
    start, end = span
    if (tokens := judge.lengths([text[start:end]])[0]) <= most:
        yield start, end, tokens
        return
    for first, last in chunks(text[start:end], max(1, (end - start) * most * 3 // (4 * tokens))):
        yield from _within(judge, text, (start + first, start + last), most)


def _joined(windows: Sequence[_Window], answers: Sequence[Answer]) -> Answer:
    whole = Answer([], {})
    for (_, offset, start), answer in zip(windows, answers, strict=True):
        moved = (token._replace(start=token.start + offset, end=token.end + offset) for token in answer.tokens)
        whole.tokens.extend(token for token in (moved if offset else answer.tokens) if token.end > start)
        whole.stated.update({path: max(chance, whole.stated.get(path, 0)) for path, chance in answer.stated.items()})
    return whole
