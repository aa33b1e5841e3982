"""Reading a source, in a file or in memory, as items: each a record, a text, or the two as a pair."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice, product
from pathlib import Path
from typing import Any

from sayback import limits
from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.column_warnings import SAMPLE, ColumnWarnings
from sayback.files.delimited import looks_like_header
from sayback.files.exports.choice import held_until, require_chosen
from sayback.files.exports.notices import with_notices
from sayback.files.exports.products import Products
from sayback.files.frames import is_frame, read_frame
from sayback.files.input import Input, Use, Wanted
from sayback.files.item import Item, Pair, Place, Rows, numbered
from sayback.files.joining import join
from sayback.files.row_parsing import Parse, Shape, as_notation, parse_row
from sayback.files.rows import Expected, read_stream
from sayback.files.since import Earlier
from sayback.files.streams import STANDARD_INPUT, ending_of, is_file, name_of, opened
from sayback.option_names import layout_option
from sayback.records import Record
from sayback.records.nested import parse_any
from sayback.records.objects import parse_json

Source = str | os.PathLike[str] | Iterable[Any] | Input

_EXPECTED = {
    "records": "Expected records: a column or key for each field, or slot notation in a column 'mr'.",
    "texts": "Expected texts: one a line in a .txt file, or a column 'text' (or {}).",
    "pairs": "Expected pairs: fields beside a column 'text' (or {}), or the columns 'mr' and 'ref'.",
}
_MOST_WARNINGS = 20

_log = logging.getLogger(__name__)


class ItemReader:
    """The items of a source, in order. `warnings` collects likely mistakes as the items are read.

    Args:
        source: A file, a list or a frame, or an `Input`.
        shape: The parts that an item must have. One that lacks any is refused.
        label: What errors call a source that is no file.
        parse: The function that parses a record. The default refuses a nested one.
        tell: Called with each warning as it arises.
    """

    def __init__(
        self,
        source: Source,
        shape: Shape | None = None,
        label: str | None = None,
        *,
        parse: Parse = parse_json,
        tell: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._given = _as_input(source)
        self._shape, self._name = shape, source_name(source, label or shape or "input")
        self._parse, self._tell = parse, tell
        self.warnings: list[str] = []
        # These are known once the first row is read.
        self._has_fixed_columns = self._is_export = False
        self._ids: Sequence[str] = ()

    def __iter__(self) -> Iterator[Item]:
        given = self._given
        if given.join and given.texts is not None:
            ungrouped = replace(given, layout=None, columns=(), group_by=None, recalled=None)
            texts = given.texts if isinstance(given.texts, Input) else replace(ungrouped, data=given.texts)
            first, second = (replace(side, keep=[*side.keep, given.join]) for side in (given, texts))
            sides = self._items(first, self._name, "records"), self._items(second, source_name(texts, "texts"), "texts")
            items = join(*sides, given.join, self._warn)
        else:
            items = self._items(given, self._name, self._shape)
        items = self._with_named_columns(items)
        if given.wanted.rewrite or (self._shape == "pairs" and self._parse is parse_any):  # as `check` reads them
            items = self._with_notices(items)
        items = self._with_warnings(
            _checked_as_prose(items) if self._shape == "texts" and is_file(given.data) else items
        )
        return items if given.since is None else self._new_and_changed(items)

    def rows(self, given: Input, name: str, expected: Expected) -> Rows:
        """The raw rows of `given`, with their places, not yet parsed as records or texts.

        `name` is what messages call the source. `expected` helps to detect the format of a file.
        """
        source: Any = given.data
        if is_file(source):
            with opened(source) as file:
                yield from read_stream(
                    file, name, given, lambda line, doubt: self._warn(Place(name, line), doubt), expected
                )
        elif is_frame(source):
            yield from numbered(read_frame(source), name)
        elif isinstance(source, Mapping | Record | bytes) or not isinstance(source, Iterable):
            remedy = "Put one item in a list, choose a dataset's split, or collect a lazy frame."
            raise SaybackError(f"expected a path, a list or a frame, not a {type(source).__name__}", remedy, name)
        else:
            yield from numbered(source, name)

    def _warn(self, place: object, doubt: str) -> None:
        is_last = len(self.warnings) == _MOST_WARNINGS
        warning = f"{self._name}: there are more warnings, which are not shown" if is_last else f"{place}: {doubt}"
        if len(self.warnings) <= _MOST_WARNINGS and warning not in self.warnings:
            self.warnings.append(warning)
            self._tell(warning)

    def _items(self, given: Input, name: str, shape: Shape | None) -> Iterator[Item]:
        unused: set[str] = set()
        products = Products(self.rows(given, name, shape), given, name, self._warn, only_texts=shape == "texts")
        given, self._is_export = products.given, self._is_export or bool(products.layout and products.given.layout)
        self._ids = self._ids or (products.layout.own_ids if products.layout else ())
        self._has_fixed_columns = products.has_fixed_columns and not (products.layout or self._given.join)
        for place, row in products.rows():
            if isinstance(row, Item):  # already read
                yield row
                continue
            try:
                kept: dict[str, str] = {}
                if isinstance(row, Mapping):
                    row, kept = given.arrange(row)
                record, text = parse_row(row, shape, unused, self._parse)
                if record and given.numbered:
                    record = columns.unnumbered(given.without_kept(record, kept))
                record = record and given.without_kept(record, kept)
                if given.publishes:
                    require_chosen(kept.pop(columns.UNCHOSEN, ""), record, given)
                _require_unicode(record, text, kept)
                if shape:
                    _require_shape(row, record, text, shape, products.advice)
            except SaybackError as error:
                raise SaybackError(error.cause, error.remedy, *place) from None
            yield Item(record, text, place, kept)
        if unused:
            self._warn(name, f"not read as fields: {', '.join(sorted(unused))}")

    def _with_notices(self, items: Iterator[Item]) -> Iterator[Item]:
        items = held_until(items, lambda _: True)
        warn, are_kept = partial(self._warn, self._name), self._given.wanted.rewrite
        yield from with_notices(items, warn, are_kept=are_kept) if self._is_export else items

    def _new_and_changed(self, items: Iterator[Item]) -> Iterator[Item]:
        """The items that are not in `since` as they are now. The counts are told at the end."""
        given, items = self._given, held_until(items, lambda _: True)
        ways, errors = _ways_to_read_earlier(given), []
        has_texts = given.wanted.rewrite or self._shape != "records"
        paths = filter(None, [path_of(given), path_of(ways[0]), given.wanted.import_file])
        with closing(Earlier(self._ids, given.keep, has_texts, map(Path, paths))) as earlier:
            for source in ways:
                try:
                    earlier.store(ItemReader(source, self._shape, "since", parse=self._parse))
                    break
                except SaybackError as error:
                    errors.append(error)
            else:
                raise errors[0]
            yield from filter(earlier.lacks, items)
            self.warnings.append(summary := earlier.summary(source_name(source, "the earlier data")))
            self._tell(summary)

    def _with_named_columns(self, items: Iterator[Item]) -> Iterator[Item]:
        """The items, once the columns that are named as no facts have turned up. Misspelt, they would be facts."""
        given, fields = self._given, dict[str, None]()
        if not given.use or self._shape == "texts":
            yield from items
            return
        unkept = {columns.plain(name): name for name in given.keep if columns.plain(name) not in given.elsewhere}
        lacks_text = (
            given.publishes and bool(given.text_column) and columns.plain(given.text_column) not in given.elsewhere
        )
        is_empty = True

        def is_settled(item: Item) -> bool:
            nonlocal lacks_text, is_empty
            lacks_text, is_empty = lacks_text and item.text is None and not self._is_export, False
            for column in item.kept:
                unkept.pop(columns.plain(column), None)
            fields.update(dict.fromkeys(fact.field for fact in item.record or ()))
            return self._has_fixed_columns or not (unkept or lacks_text)

        items = held_until(items, is_settled)
        if not is_empty and (unkept or lacks_text):
            cause = f"there is no such column to keep: {', '.join(unkept.values())}"
            remedy = f"Check the spelling. These would be facts: {excerpt(', '.join(fields), 1000)}."
            raise SaybackError(
                cause if unkept else f"there is no column {given.text_column!r} for the texts", remedy, self._name
            )
        yield from items

    def _with_warnings(self, items: Iterator[Item]) -> Iterator[Item]:
        given, name, shape = self._given, self._name, self._shape
        unkept = {columns.plain(column): column for column in given.keep}
        is_table = is_file(given.data) or is_frame(given.data)
        watcher, count, has_text = ColumnWarnings(are_facts=shape != "texts"), 0, False
        for count, item in enumerate(items, 1):
            has_text |= item.text is not None
            if unkept:
                for column in item.kept:
                    unkept.pop(columns.plain(column), None)
            if is_table and item.record:
                for warning in watcher.in_row(item.record, item.text or "", item.kept):
                    self._warn(item.place, warning)
            if count == SAMPLE:
                for warning in watcher.in_columns():
                    self._warn(name, warning)
            yield item
        if count < SAMPLE:
            for warning in watcher.in_columns():
                self._warn(name, warning)
        if unkept and count and (shape != "texts" or ending_of(name) not in ("", ".txt")):
            self._warn(name, f"there is no such column to keep: {', '.join(unkept.values())}")
        if given.text_column and count and not (has_text or shape):
            self._warn(name, f"there is no column {given.text_column!r} for the texts")
        if not count and is_file(given.data):
            self._warn(name, "there are no items in it")


def read_records(source: Source) -> list[Record]:
    """Read all of a source's records. A row without one is refused, and a blank one gives an empty record."""
    return [item.record or Record() for item in read_items(source, "records")]


def is_joined(source: Source | None) -> bool:
    """Whether the source pairs the records of one file with the texts of another, by a shared column."""
    return isinstance(source, Input) and source.join is not None


def read_pairs(source: Source, label: str = "pairs") -> list[Pair]:
    """Read all of a source's pairs. An empty source, or a pair with a blank record or text, is refused.

    When two files are joined, incomplete pairs are skipped instead. `label` is what errors call a source that is not a
    file.
    """
    pairs = []
    for item in read_items(source, "pairs", label):
        if is_joined(source) and not (item.record and item.text):
            continue
        require_within_limits(item)
        if not item.record or not item.text or item.text.isspace():
            cause = f"the pair has no {'text' if item.record else 'facts'}"
            raise SaybackError(cause, "Fill it in, or take the row out of the pairs.", *item.place)
        pairs.append(Pair(item.record, item.text, item.place))
    if not pairs:
        raise SaybackError("there are no pairs in it", _expected("pairs"), source_name(source, label))
    return pairs


def require_within_limits(pair: Item) -> None:
    """Refuse a training pair whose record or text exceeds one of `sayback.limits`."""
    for excess in limits.excesses(pair.record, pair.text):
        raise SaybackError(str(excess), "Shorten it, or take the row out of the pairs.", *pair.place)


def read_items(
    source: Source, shape: Shape | None = None, label: str | None = None, parse: Parse = parse_json
) -> Iterator[Item]:
    """Iterate over a source's items, and log any warnings. The arguments are those of `ItemReader`."""
    return iter(ItemReader(source, shape, label, parse=parse, tell=_log.warning))


def read_rows(source: Source, label: str = "input", expected: Expected = None) -> Rows:
    """Iterate over a source's raw rows with their places, and log any warnings.

    Args:
        source: A file, a list or a frame, or an `Input`.
        label: What errors call a source that is no file.
        expected: What the rows should hold, which helps to detect the format of a file.
    """
    given = _as_input(source)
    return ItemReader(given, tell=_log.warning).rows(given, source_name(source, label), expected)


def _checked_as_prose(items: Iterator[Item]) -> Iterator[Item]:
    head = list(islice(items, SAMPLE))
    require_prose(head)
    yield from head
    yield from items


def with_stored_layout(source: Source, layout: Mapping[str, Any], fields: Iterable[str] = ()) -> Source:
    """The source, with the layout options that a model of these `fields` has stored as its defaults."""
    return _as_input(source).with_stored_layout(layout, fields) if layout else source


def for_use(source: Source, use: Use, beside: Iterable[Source] = (), wanted: Wanted | None = None) -> Input:
    """The source, marked with what becomes of its records.

    `beside` are the same run's other sources, and `wanted` says which texts `generate` is to write from it.
    """
    elsewhere = frozenset().union(*map(_first_columns, beside))
    return replace(_as_input(source), use=use, elsewhere=elsewhere, wanted=wanted or Wanted())


def _ways_to_read_earlier(given: Input) -> list[Input]:
    """The source in `since`, with the options to try in turn. Those for how `data` was saved may not fit it.

    Nothing of it is published, so it may lack a chosen column, or have a private one.
    """
    use = None if given.publishes else given.use
    if isinstance(given.since, Input):
        return [replace(given.since, recalled=given.recalled, learned=given.learned, use=use, wanted=given.wanted)]
    alike = replace(given, data=() if given.since is None else given.since, since=None, use=use, texts=None, join=None)
    saved = ((None, given.encoding), (given.separator, None), (given.skip_rows, None), (given.sheet, None))
    ways = [
        replace(alike, encoding=encoding, separator=separator, skip_rows=skip_rows, sheet=sheet)
        for encoding, separator, skip_rows, sheet in dict.fromkeys(product(*saved))
    ]

    present = cache(lambda: _first_columns(given))

    def misfit(way: Input) -> int:
        with suppress(SaybackError):
            return -len(_first_columns(way) & present())
        return 0

    return sorted(ways, key=misfit) if ways[1:] else ways


def _as_input(source: Source) -> Input:
    return source if isinstance(source, Input) else Input(source)


def _first_columns(source: Source) -> set[str]:
    """The case-folded names in a source's first row, if it can be read twice."""
    given, path = _as_input(source), path_of(source)
    if isinstance(given.data, Iterator) or path == STANDARD_INPUT or (path and not Path(path).is_file()):
        return set()
    names: set[str] = set()
    for _, row in islice(ItemReader(given).rows(given, source_name(source, "input"), None), 1):
        for part in (row, *row.values()) if isinstance(row, Mapping) else ():
            names.update(map(columns.plain, part) if isinstance(part, Mapping) else ())
    return names


def source_name(source: Source, label: str) -> str:
    """What messages call a source: its file's name, or else `label`."""
    data: Any = source.data if isinstance(source, Input) else source
    return name_of(data) if is_file(data) else label


def path_of(source: Source) -> str | None:
    """The source's path, or None if it is a stream or is in memory."""
    data = source.data if isinstance(source, Input) else source
    return os.fspath(data) if isinstance(data, str | os.PathLike) else None


def _expected(shape: str) -> str:
    return _EXPECTED[shape].format(layout_option("text_column"))


def _require_shape(row: object, record: Record | None, text: str | None, shape: Shape, advice: str | None) -> None:
    if shape != "records" and text is None:
        if advice:
            raise SaybackError(f"there is no text, and {advice.partition('. ')[0]}", advice.partition(". ")[2])
        found = f" among {', '.join(map(str, row))}" if isinstance(row, Mapping) and row else ""
        raise SaybackError(f"there is no text{found}", _expected(shape))
    if shape != "texts" and record is None:
        raise SaybackError("there is a text, but no record", _expected(shape))


def require_prose(texts: list[Item]) -> None:
    """Refuse a file of texts in which most lines are records, or which is a table under another ending."""
    records = [item for item in texts if as_notation(item.text or "")]
    first = (texts[0].text or "") if texts else ""
    if len(texts) > 1 and texts[0].place.line == 1 and re.search(r"[,;\t|]\S", first) and looks_like_header(first):
        raise SaybackError("this is a table's header, not a text", _expected("texts"), *texts[0].place)
    if 2 * len(records) > len(texts):
        raise SaybackError("this is a record, not a text", _expected("texts"), *records[0].place)


def _require_unicode(record: Record | None, text: str | None, kept: dict[str, str]) -> None:
    facts = (f"{fact.subject}{fact.field}{fact.value}" for fact in record or ())
    try:
        "".join([text or "", *facts, *kept, *kept.values()]).encode()
    except UnicodeEncodeError:
        raise SaybackError("there is half of a surrogate pair, which is no character", "Remove it.") from None
