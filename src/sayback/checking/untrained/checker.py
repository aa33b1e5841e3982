"""A `Checker` that needs no training."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from sayback.checking.entailment import EntailmentModel
from sayback.checking.judge import Judge, RememberingJudge, conduct
from sayback.checking.untrained.hearing import Hearing
from sayback.checking.untrained.known import Known
from sayback.checking.verdict import Verdict
from sayback.checking.witnesses import signature_of
from sayback.records import Record
from sayback.records.statements import Given
from sayback.text.language import ENGLISH, UNKNOWN, Language, detect_language
from sayback.text.words import keys_of


class UntrainedChecker:
    """`find_judge` is asked for a language's judge when the first text in that language comes."""

    def __init__(self, find_judge: Callable[[Language], Judge | None], given: Given | None = None) -> None:
        self._find_judge, self._given = find_judge, given or {}
        self._judges: dict[bool, Judge | None] = {}

    @property
    def signature(self) -> str:
        return signature_of(self._judge(ENGLISH), has_reader=False)

    def check(self, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        languages = list(map(_language, texts))
        verdicts: dict[int, Verdict] = {}
        for is_english in dict.fromkeys(language is ENGLISH for language in languages):
            own = [at for at, language in enumerate(languages) if (language is ENGLISH) == is_english]
            judge = self._judge(languages[own[0]])
            hearings = [Hearing(Known(records[at], languages[at], self._given), texts[at]) for at in own]
            found = conduct(judge, [each.verdict(has_judge=judge is not None) for each in hearings])
            signature = signature_of(judge, has_reader=False)
            verdicts |= {at: replace(each, signature=signature) for at, each in zip(own, found, strict=True)}
        return [verdicts[at] for at in range(len(texts))]

    def _judge(self, language: Language) -> Judge | None:
        if (is_english := language is ENGLISH) not in self._judges:
            judge = self._find_judge(language)
            self._judges[is_english] = judge and RememberingJudge(
                judge.fast() if isinstance(judge, EntailmentModel) else judge
            )
        return self._judges[is_english]


def _language(text: str) -> Language:
    """English, unless two words or more show another language, or most words have letters that English lacks."""
    words = Counter(key for key in keys_of(text) if key.isalpha())
    found = detect_language(words)
    if found is not UNKNOWN and sum(words[key] for key in found.function_words - ENGLISH.function_words) > 1:
        return found
    foreign = sum(count for key, count in words.items() if not key.isascii())
    if found is not ENGLISH and 4 * foreign > words.total():
        return found
    return UNKNOWN if found is UNKNOWN and words.total() > 20 and not ENGLISH.function_words & words.keys() else ENGLISH
