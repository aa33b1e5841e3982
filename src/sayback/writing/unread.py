"""Setting aside the columns that a template never reads. They are no facts, so no text states them or has to."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sayback.files import columns
from sayback.files.item import Item
from sayback.records import ACT, Record
from sayback.writing.loop import Writer
from sayback.writing.template import TemplateWriter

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
        return map(self._narrowed, items) if self._template or self._remembered else iter(items)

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
