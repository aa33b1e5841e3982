"""Judges, a writer and an answerer that need no download."""

import re
from itertools import pairwise

from sayback.checking.judge.loading import open_judge
from sayback.checking.judge.protocol import Answer, Thresholds, Token
from sayback.dialog.answerability import AnswerSpan
from sayback.text.language import ENGLISH
from sayback.text.passages import stems
from sayback.text.sentences import sentences
from sayback.text.words import NEGATORS, keys_of, split_words

# The probabilities of `opinion`, `unsupported` and `wrong`.
OK, OPINION, UNSUPPORTED, WRONG = (0.0, 0.0, 0.0), (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


class WordJudge:
    """A content word holds if the record has it, and rests on the first leaf that does.

    It is wrong if just one of that leaf and the word's sentence denies something. A leaf is stated if the text has the
    content words of its value, or for a flag those of its key. `synonyms` maps a text's word to the record's.
    """

    name, version = "words", "1"
    thresholds = Thresholds(strict=0.3, summary=0.9, doubted=0.1, unread=0.03, wrong=0.8, read=0.03)

    def __init__(self, **synonyms):
        self.synonyms, self.asked = synonyms, []

    def lengths(self, strings):
        return [len(split_words(string)) for string in strings]

    def ask(self, questions):
        self.asked += questions
        return [self.answer(*question) for question in questions]

    def answer(self, line, text):
        leaves = {leaf.path: line.text[leaf.start : leaf.end] for leaf in line.leaves}
        contents = {path: self.content(shown) for path, shown in leaves.items()}
        words, tokens = split_words(text), []
        for first, last in sentences(words):
            own = words[first:last]
            said, denies = self.content(text[own[0].start : own[-1].end]), any(w.key in NEGATORS for w in own)
            for word in own:
                stem = self.content(word.key)
                having = [path for path in leaves if stem and stem <= contents[path]]
                path = max(having, key=lambda path: len(contents[path] & said), default=None)
                if path is None:
                    chances = (OPINION if word.key in ENGLISH.praise else UNSUPPORTED) if stem else OK
                else:
                    is_name = text[word.start].isupper() and word is not own[0]
                    is_opposed = denies != self.denies(leaves[path]) and not (
                        is_name or leaves[path].startswith("name")
                    )
                    chances = WRONG if is_opposed else OK
                tokens.append(Token(word.start, word.end, *self.classify(chances), ((path, 1.0),) if path else ()))
        return Answer(tokens, {path: self.stated(shown, text) for path, shown in leaves.items()})

    def classify(self, chances):
        return chances

    def stated(self, shown, text):
        key, _, value = shown.rpartition(": ")
        return float(self.content(key if value in ("yes", "no") else value) <= self.content(text))

    def denies(self, shown):
        return not NEGATORS.isdisjoint(keys_of(shown))

    def content(self, text):
        keys = (self.synonyms.get(key, key) for key in keys_of(re.sub(r"(?<=\d),(?=\d)", "", text)) if key.isalnum())
        return {ENGLISH.stem(key) for key in keys if key not in ENGLISH.function_words | NEGATORS}


class FixedJudge(WordJudge):
    """Gives every word the same probabilities. With `OK` it finds every fact stated, and otherwise none."""

    def __init__(self, fixed):
        super().__init__()
        self.fixed, self.version = fixed, str(fixed)

    def classify(self, chances):
        return self.fixed

    def stated(self, shown, text):
        return float(self.fixed == OK)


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


def use_by_default(monkeypatch, judge):
    """Have `generate` and `check` use this judge wherever none is named. A command cannot be given one otherwise."""
    monkeypatch.setattr(
        "sayback.checking.judge.loading.open_judge",
        lambda choice, *more, **named: open_judge(choice or judge, *more, **named),
    )


class PlaceJudge(WordJudge):
    """Links by place too. A word rests on a leaf whose key comes just before it, if that leaf has the word.

    So does a number that the record lacks, and it is wrong. Of several such leaves, the first counts.
    """

    version = "place"

    def answer(self, line, text):
        tokens, stated = super().answer(line, text)
        leaves = {leaf.path: line.text[leaf.start : leaf.end].rpartition(": ") for leaf in line.leaves}
        content = [
            (at, stem) for at, token in enumerate(tokens) if (stem := self.content(text[token.start : token.end]))
        ]
        for (_, before), (at, stem) in pairwise(content):
            token = tokens[at]
            if path := next((path for path, (key, _, _) in leaves.items() if before <= self.content(key)), None):
                if stem <= self.content(leaves[path][2]):
                    tokens[at] = token._replace(links=((path, 1.0),))
                elif text[token.start].isdigit() and not token.links:
                    tokens[at] = Token(token.start, token.end, *WRONG, ((path, 1.0),))
        return Answer(tokens, stated)
