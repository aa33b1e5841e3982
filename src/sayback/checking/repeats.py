"""Finding what a text says twice. The judge has no class for that, so it follows from the links."""

from collections import Counter
from collections.abc import Iterator

from sayback.checking.claims import Claims
from sayback.checking.cues import Context
from sayback.checking.problems import Problem
from sayback.checking.tree import RecordTree
from sayback.records.fields import field_words
from sayback.text.names import is_full_name
from sayback.text.phrases import occurrences
from sayback.text.words import keys_of

_SURE = 0.9  # the probability of a link
_SCORE = 0.6  # low, so that faults of fact rank first


def repeats(context: Context, tree: RecordTree, claims: Claims) -> Iterator[Problem]:
    found = {problem.fact: problem for find in (_sentences, _values) for problem in find(context, tree, claims)}
    return (problem.found_by("judge", _SCORE) for problem in found.values())


def _values(context: Context, tree: RecordTree, claims: Claims) -> Iterator[Problem]:
    """A value that is spelled out twice for one fact. A name may recur."""
    subject = context.statements.subject_of(context.record)
    uses = Counter(string.casefold() for string in context.record.strings())
    for path, fact in tree.facts.items():
        is_name = fact == subject or is_full_name(fact.value)
        if claims.is_linked(path) and uses[fact.value.casefold()] == 1 and not is_name:
            spans = occurrences(fact.value, context.text)
            for span in [span for span in spans if claims.links(*span).get(path, 0) >= _SURE][1:2]:
                yield Problem.at("repeated", context.text, *span, fact)


def _sentences(context: Context, tree: RecordTree, claims: Claims) -> Iterator[Problem]:
    """A sentence that has the words of a fact, and rests only on that fact as an earlier sentence did."""
    subject, earlier = context.statements.subject_of(context.record), set[str]()
    name = context.language.content_stems(keys_of(subject.value if subject else ""))  # "Stell Top" states no type
    for words in context.sentences:
        links, stems = (
            claims.links(words[0].start, words[-1].end),
            context.language.content_stems(word.key for word in words),
        )
        on_others = sum(chance for path, chance in links.items() if tree.facts.get(path) != subject)
        for path, chance in links.items():
            if (fact := tree.facts.get(path)) is None or fact == subject or path in tree.prose:
                continue
            own = context.language.content_stems(keys_of(f"{field_words(fact.field)} {fact.value}"))
            if (
                chance >= _SURE * max(on_others, 0.5)
                and path in earlier
                and (stems & own)
                and not any(map(str.isdigit, stems - own))
            ):
                yield Problem.at("repeated", context.text, words[0].start, words[-1].end, fact)
            if chance >= 1 / len(words) and any(map(str.isalpha, stems & own - name)):
                earlier.add(path)
