"""What the judge is shown besides a record's own keys and values: what the user's config and a model know of them."""

from collections.abc import Sequence
from dataclasses import replace

from sayback.checking.tree import RecordTree
from sayback.records import Fact, Record
from sayback.records.statements import Statements

_ABOUT = "about"


def glossed_tree(record: Record, statements: Statements, granted: Sequence[Fact]) -> RecordTree:
    """A fact with a statement of its own is shown as that sentence, since its key may say nothing: "f7: yes".

    What every subject is ("{name} is a walk.") is added as a fact, and so are the facts that a text is `granted`.
    """
    subject = statements.subject_of(record)
    glosses = {}
    for fact in record:
        if fact != subject and fact.value and (pattern := statements.own_pattern(fact)):
            name = fact.subject or (subject.value if subject else statements.language.pronoun)
            glosses[fact] = statements.say(pattern, name, [fact.value])
    kinds = [Fact(_ABOUT, statements.say(kind, subject.value)) for kind in statements.learned.kinds if subject]
    if kinds or granted:
        record = replace(record, facts=(*record, *dict.fromkeys(granted), *kinds), cells=None)
    implied = {fact.field: statements.field(fact.field).implied_units for fact in record}
    return RecordTree(record, glosses, {field: units[0] for field, units in implied.items() if len(units) == 1})
