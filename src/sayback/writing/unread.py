"""Setting aside the columns that a template never reads. They are no facts, so no text states them or has to."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.item import Item
from sayback.records import ACT, Record
from sayback.records.named_patterns import flag_meaning
from sayback.writing.loop import Writer
from sayback.writing.template import TemplateWriter

_LOOKAHEAD = 1000  # items; a template that reads no column of so many does not fit the file
_log = logging.getLogger(__name__)


class UnreadColumns:
    """The columns that `writer` does not read, if it is a template. Otherwise, those that a model has `remembered`."""

    def __init__(self, writer: Writer | None, remembered: Iterable[str] = ()) -> None:
        self._template = writer if isinstance(writer, TemplateWriter) else None
        self._remembered = set(map(columns.plain, remembered))
        self._unread, self._read = set[str](), set[str]()

    @property
    def names(self) -> list[str]:
        """The columns that were set aside in every item so far."""
        return sorted(self._unread - self._read)

    def set_aside(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items, with the values of those columns kept beside their records, as `--keep` would."""
        if self._template:
            return self._fitting(self._template, map(self._narrowed, items))
        return map(self._narrowed, items) if self._remembered else iter(items)

    def set_aside_for_training(self, items: Iterable[Item]) -> Iterator[Item]:
        """As `set_aside`, but refuses a value that the template only tests: a model would state it. A flag may stay."""
        for item in self.set_aside(items):
            if self._template and item.record:
                tested = self._template.tested(item.record)
                if fact := next((f for f in item.record if f.field in tested and flag_meaning(f) is None), None):
                    raise SaybackError(
                        f"the template tests {fact.field!r} but never prints it, and a model would state its value",
                        "Print it, take it out of the template, or test a column of yes and no in its place.",
                        item.place,
                    )
            yield item

    def _fitting(self, template: TemplateWriter, items: Iterator[Item]) -> Iterator[Item]:
        """The items, once the template has read a column of one of them."""
        first = []
        for item in islice(items, _LOOKAHEAD):
            first.append(item)
            if self._read - {ACT}:
                break
        else:
            if self._unread and not self._read - {ACT}:
                raise template.misfit(self.names)
        yield from chain(first, items)

    def _narrowed(self, item: Item) -> Item:
        if not (record := item.record) or record.nested is not None:
            return item
        fields = record.by_field()
        if self._template:
            unread = [name for name in self._template.unread(record) if name != ACT]
        else:
            unread = [name for name in fields if columns.plain(name) in self._remembered]
        self._read |= fields.keys() - unread
        if self._template and (new := [name for name in unread if name not in self._unread]):
            _log.warning("The template does not read these columns, so they are no facts: %s.", ", ".join(new))
        self._unread.update(unread)
        if not unread:
            return item
        facts = tuple(fact for fact in record if fact.field not in unread)
        return replace(item, record=Record(facts), kept=item.kept | {name: ", ".join(fields[name]) for name in unread})
