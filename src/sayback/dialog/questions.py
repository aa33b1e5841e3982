"""Finding the question in an English turn, and rewriting it so that it can be understood alone."""

import re
from collections.abc import Sequence
from itertools import chain, takewhile

from sayback.checking.sources import first_name
from sayback.text.anaphora import with_antecedent
from sayback.text.language import ENGLISH
from sayback.text.passages import FUNCTION_WORDS, content_words
from sayback.text.sentences import split_prose

_WH = r"who|whom|whose|what|when|where|which|why|how"
_AUXILIARY = r"is|are|was|were|do|does|did|has|have|can|could|may|must|will|would|should"
_OPENING = r"(?:(?:and|so|please|hi|hello|hey|thanks|ok|okay),? |[\w ]{1,20}: ){0,6}"  # unbounded, it backtracks badly
_WISH = r"I(?: want| would like|['’]d like| need) to know"
_REQUEST = rf"do you know|{_WISH}|(?:(?:can|could) you )?tell me"
_PREPOSITION = r"at|by|for|from|in|on|to|until|with"
_ASKS = re.compile(
    rf"(?i){_OPENING}(?:(?:(?:{_PREPOSITION}) (?={_WH}))?(?:(?:{_WH}|{_AUXILIARY})(?:['’]?s)? (?!.*[.!]$)"
    rf"|(?:(?:{_WH})(?:['’]?s| (?:{_AUXILIARY}))|(?:what|which) (?!an? )\w+ (?:{_AUXILIARY})|who"
    rf"|how (?:much|many|long|far|old)|(?:is|are) there|(?:can|do|does|is|are) (?:I|we|you|it|the)) .*\.$)"
    rf"|(?:{_REQUEST}) (?!more\W*$)|(?:explain|describe) )|.*\?\W*$"
)
_POLITE = re.compile(rf"(?i)^{_OPENING}(?:(?:{_REQUEST}),? )?")
_DUMMY_IT = re.compile(r"\bit \w+ (?:(?:\w+ )?to|that)\b")  # "does it cost to park", "is it true that"


def question_in(history: Sequence[str]) -> str | None:
    """Return the last turn's question: its last wh-question, or else its last question of any kind.

    A pronoun with no noun before it in the question is replaced by what the user last named. For "he" or "she", that
    is the last name that either speaker gave.

    >>> question_in(["Where is the mill?", "It is in the north.", "Thanks. Do you know when it was built?"])
    'when the mill was built?'
    """
    sentences = list(split_prose(history[-1]))
    questions = [sentence for sentence in sentences if _ASKS.match(sentence)]
    if not questions:
        return None
    asked = max(reversed(questions), key=is_wh_question)
    question = _POLITE.sub("", asked) or asked
    before, *after = re.split(r"\b(it|its|he|his|she|her|they|their)\b", question)
    is_person = bool(after) and after[0] in ENGLISH.gendered
    turns = (split_prose(turn) for turn in (history[-2::-1] if is_person else history[-3::-2]))
    earlier = (each for turn in chain([sentences[: sentences.index(asked)]], turns) for each in reversed(list(turn)))
    subject = next(filter(None, map(_name_in if is_person else subject_of, earlier)), None)
    has_plural = after[:1] in (["they"], ["their"]) and any(word.endswith("s") for word in content_words(before))
    if subject and not (subject_of(before) or has_plural or _DUMMY_IT.search(question)):
        return with_antecedent(question, subject)
    return question


def impersonal(question: str) -> str:
    """Replace "I", "we" and "you" with "people", since a QA model trained on encyclopedias finds no answer about them.

    >>> impersonal("Where can I park my car?")
    'Where can people park their car?'
    """
    return re.sub(r"(?i)\b(?:my|our)\b", "their", re.sub(r"\b(?:I|i|we|you)\b(?!['’])", "people", question))


def is_wh_question(question: str) -> bool:
    """Whether this is a wh-question, and not a yes/no question or a request to tell about something."""
    return bool(re.search(rf"(?i)(?:^|, |^\w+ )(?:{_WH})s?\b|\b(?:{_WH})\?", question))


def subject_of(turn: str) -> str | None:
    """Guess what a turn is about: the first proper name in it, or else the words after its first article."""
    if name := _name_in(turn):
        return name
    for found in re.finditer(r"\b(?:the|an?) ([\w-]+(?: [\w-]+)?)", turn.lower()):
        if words := list(takewhile(lambda word: word not in FUNCTION_WORDS, found[1].split())):
            return " ".join(["the", *words])
    return None


def _name_in(sentence: str) -> str | None:
    return first_name(sentence, lambda _: True)
