"""The sentences of a text that are word for word its record's statements. Those need no check."""

from sayback.checking.verdict import Evidence
from sayback.records import Fact, Record
from sayback.records.statements import Statements
from sayback.text.values import blank


class Verbatim:
    def __init__(self, record: Record, text: str, statements: Statements) -> None:
        found, subject = statements.find(record, text), statements.subject_of(record)
        self._rest = blank(text, [stated[1:] for stated in found])
        self.evidence: dict[Fact, Evidence] = {}
        for group, start, end in found:
            for fact in (*group, *filter(None, [subject])):
                value = fact.value
                if value not in text[start:end] and (phrase := statements.agreement(record).phrase(fact)):
                    value = phrase.noun  # "a helmet", for Helmets
                at = text.rfind(value, start, end) if value != fact.value else text.find(value, start, end)
                is_spelled = at >= 0 and statements.field(fact.field).kind != "flag"
                if at >= 0 or fact in group:
                    span = (at, at + len(value)) if is_spelled else (start, end)
                    self.evidence.setdefault(fact, Evidence.of(fact, *span))

    def covers(self, start: int = 0, end: int | None = None) -> bool:
        """Whether a span, or by default the whole text, has nothing but statements."""
        return not self._rest[start:end].replace("\0", "").strip()

    def first_other(self) -> tuple[int, int]:
        """The span of the first words that are no statement."""
        start = len(self._rest) - len(self._rest.replace("\0", " ").lstrip())
        return start, start + len(self._rest[start:].partition("\0")[0].rstrip())
