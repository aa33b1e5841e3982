"""The parser of fields: values from the reader, or for some fields from a pretrained tagger, with filters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sayback.checking.parser import Reading
from sayback.checking.usable import split_usable
from sayback.checking.verdict import Evidence
from sayback.grounded.fields.false_values import counting_another_thing, denied_values
from sayback.grounded.fields.lexicon import Scan, label
from sayback.grounded.fields.reader import EvidenceReader
from sayback.grounded.fields.value_bounds import whole_values
from sayback.records import ACT, Record
from sayback.tagger.labels import squeezed
from sayback.tagger.network import EncoderNetwork
from sayback.tagger.tagging import find_values
from sayback.text.language import Language


@dataclass
class FieldParser:
    """Cleans up the reader's output for `parse`.

    `check` and `generate` use the reader directly, since they must also see the values that this drops.
    """

    reader: EvidenceReader
    language: Language
    tagger: EncoderNetwork | None = None

    def read(self, texts: Sequence[str], batch_size: int) -> list[Reading]:
        return list(map(self._settled, texts, self.reader.scan(texts, batch_size)))

    def _settled(self, text: str, scan: Scan) -> Reading:
        reading = self.reader.reading(text, scan, with_scores=True)
        schema, problems = self.reader.schema, reading.problems
        if any(problem.kind != "unsupported" for problem in problems):  # it is empty, or too long
            return reading
        found = [each for each in reading.evidence if not counting_another_thing(text, each, problems)]
        found = whole_values(text, found, self.reader, self.language)
        if self.tagger:
            tagged = list(self._tagged(text, self.tagger))
            others = [each for each in found if each.field not in self.tagger.trusted]
            found = sorted(others + tagged, key=lambda each: (each.field != ACT, each.start))
        found = [each for each in found if schema[each.field].kind != "number" or self._is_amount(each)]
        deniable = [each for each in found if self._is_deniable(each)]
        denied = denied_values(text, found, self.language).intersection(deniable)
        asserted = [each for each in found if each not in denied]
        found = self._likeliest(asserted)
        chosen = {(each.field, each.start, each.end) for each in found}
        rivals = tuple(each for each in asserted if (each.field, each.start, each.end) not in chosen)
        if self.tagger:
            trusted = self.tagger.trusted
            scan = scan.overruled(text, trusted, [each for each in found if each.field in trusted])
            problems = self.reader.reading(text, scan).problems
        record = Record(tuple(dict.fromkeys(each.fact for each in found)))
        return Reading(record, problems, tuple(found), reading.list_fields, rivals)

    def _tagged(self, text: str, tagger: EncoderNetwork) -> Iterator[Evidence]:
        found = (each for each in find_values(tagger, text) if each.field in tagger.trusted)
        for each in whole_values(text, found, self.reader, self.language, is_tagged=True):
            yield replace(each, value=self.reader.schema[each.field].known(each.value) or each.value)

    def _is_amount(self, found: Evidence) -> bool:
        """Whether the value is an amount, in a unit that suits its field."""
        return not split_usable(Record((found.fact,)), self.reader.schema, self.language)[1]

    def _is_deniable(self, found: Evidence) -> bool:
        """Whether negation removes this value. The reader already handles that of flags and `negative` facts."""
        is_flag = self.reader.schema[found.field].kind == "flag"
        return not (is_flag or found.field == ACT or label(found.fact) in self.reader.lexicon.negative)

    def _likeliest(self, found: Sequence[Evidence]) -> list[Evidence]:
        """Keep the best-scoring spelling of each value, and the best-scoring value of each single-valued field."""
        best: dict[tuple[str, str], Evidence] = {}
        for each in found:
            key = self._slot(each)
            if key not in best or (each.score or 0) > (best[key].score or 0):
                best[key] = each
        chosen = ((each, best[self._slot(each)].value) for each in found)
        return [replace(each, value=value) for each, value in chosen if squeezed(each.value) == squeezed(value)]

    def _slot(self, found: Evidence) -> tuple[str, str]:
        return found.field, squeezed(found.value) if self.reader.schema[found.field].takes_several else ""
