"""The cue for comparing a text with its own paraphrase: which words only one of the two has."""

from collections.abc import Iterator

from sayback.checking.cues import Context
from sayback.checking.ruling import Ruling
from sayback.records.fields import field_words
from sayback.text.words import keys_of


def new_words(context: Context) -> Iterator[Ruling]:
    """Doubt each content word of the text that the record has in no form."""
    strings = [*context.record.strings(), *map(field_words, context.record.by_field())]
    known = context.language.content_stems(key for string in strings for key in keys_of(string))
    for word in (word for words in context.sentences for word in words):
        if context.language.content_stems([word.key]) - known:
            yield Ruling("doubted", word.start, word.end)
