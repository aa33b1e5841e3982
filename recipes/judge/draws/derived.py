"""Examples whose marks are made by rule: from a plain pair of a record and a text, or from a record alone."""

from dataclasses import replace
from random import Random

from recipes.judge.draws.literals import literal_of
from recipes.judge.marked import NO_EDIT, Claim, Example
from recipes.judge.record import Record, is_unknown, shown, steps_of
from sayback.checking.judge.linearise import key_words

_LAYOUTS = ["- **{Key}:** {value}\n", "{Key}: {value}. ", "| {Key} | {value} |\n", "* {Key} - {value}\n"]
_ENGLISH_SENTENCES = ["Its {key} is {value}. ", "The {key} of {name} is {value}. "]
_LONGEST_VALUE, _MOST_FIELDS = 59, 8  # that are listed


def aligned(record: Record, text: str) -> Example:
    """An English pair as an example, with a claim wherever the text spells out a value. Longer values come first."""
    spans: list[tuple[int, int, str]] = []
    for path, value in sorted(record.facts().items(), key=lambda fact: -len(str(fact[1]))):
        for start, end in literal.spans(text) if (literal := literal_of(value)) else ():
            if all(end <= taken_start or taken_end <= start for taken_start, taken_end, _ in spans):
                spans.append((start, end, path))
    parts: list[str | Claim] = []
    position = 0
    for start, end, path in sorted(spans):
        parts += [text[position:start], Claim(text[start:end], (path,))]
        position = end
    return Example("en", record, (*parts, text[position:]))


def listed(example: Example, rng: Random) -> Example:
    """The example with a text that lists some of its fields: as bullets, a table or plain statements."""
    fields = [
        (path, value)
        for path, value in example.record.facts().items()
        if path.count("/") == 1 and not is_unknown(value) and len(str(value)) <= _LONGEST_VALUE
    ]
    if not example.record.is_object or len(fields) < 2:
        return example
    (_, name), *fields = fields
    layout = rng.choice(_LAYOUTS + _ENGLISH_SENTENCES * 2 if example.language == "en" else _LAYOUTS)
    parts: list[str | Claim] = []
    for path, value in rng.sample(fields, rng.randint(1, min(_MOST_FIELDS, len(fields)))):
        key = key_words(steps_of(path)[0])
        entry = layout.format(key=key.lower(), Key=key.capitalize(), value=shown(value), name=shown(name))
        before, words, after = entry.partition(entry.strip("-*|. \n") or entry)
        parts += [before, Claim(words, (path,), edit=not value if isinstance(value, bool) else NO_EDIT), after]
    return replace(example, parts=tuple(parts))
