"""Judges, a writer and an answerer that need no download."""

from sayback.checking.judge import JudgeAnswer
from sayback.dialog.answerability import AnswerSpan
from sayback.text.language import ENGLISH
from sayback.text.passages import stems
from sayback.text.words import NEGATORS, keys_of

YES, SILENT, NO = JudgeAnswer(1.0, 0.0), JudgeAnswer(0.0, 0.0), JudgeAnswer(0.0, 1.0)


class WordJudge:
    """A hypothesis follows if the premise has all of its content words, and both deny something or neither does."""

    name, version = "words", "1"

    def __init__(self, **synonyms):
        self.synonyms, self.asked = synonyms, []

    def ask(self, questions):
        self.asked += questions
        return [self.answer(*question) for question in questions]

    def answer(self, premise, hypothesis):
        if not self.content(hypothesis) <= self.content(premise):
            return SILENT
        denials = [not NEGATORS.isdisjoint(keys_of(text)) for text in (premise, hypothesis)]
        return YES if denials[0] == denials[1] else NO

    def content(self, text):
        keys = (self.synonyms.get(key, key) for key in keys_of(text) if key.isalnum())
        return {ENGLISH.stem(key) for key in keys if key not in ENGLISH.function_words}


class FixedJudge(WordJudge):
    """Gives one answer to everything."""

    def __init__(self, fixed):
        super().__init__()
        self.fixed, self.version = fixed, str(fixed.entailed)

    def answer(self, premise, hypothesis):
        return self.fixed


class FixedChat:
    """Gives one reply to everything."""

    def __init__(self, fixed):
        self.fixed = fixed

    def reply(self, conversations):
        return [self.fixed] * len(conversations)


class WordAnswerer:
    """A passage answers a question if it has all of its content words. The answer is its last word."""

    def spans(self, question, passages):
        wanted = set(stems(question)) - {"peopl"}
        return [AnswerSpan(each.split()[-1].strip("."), 1 if wanted <= set(stems(each)) else -1) for each in passages]
