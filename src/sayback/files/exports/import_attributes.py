"""The values that `parse --fill` has found, as a file that a shop imports, with a sheet that has their evidence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from sayback.files import columns
from sayback.files.exports import changes
from sayback.files.exports.import_source import Export, Result
from sayback.files.exports.import_writer import Imported, Warn, writing_import
from sayback.files.exports.layout import Row
from sayback.files.exports.notations import FILLED, OPTION, Unwritable, notation_of, same_field
from sayback.files.exports.products import Product
from sayback.files.exports.variants import OPTIONS, names_of
from sayback.files.input import Input
from sayback.records.objects import parse_json
from sayback.text.markup import strip_markup

_CONTEXT = 200  # characters of a sentence on each side of a value
_EDGE = re.compile(r"</?(?:p|li|div|br|t[dhr]|h\d|[uo]l)\b[^<>]*>|\n|(?<=[.!?])\s", re.IGNORECASE)
_Lines = list[tuple[Row, dict[str, str]]]  # a product's rows, each with its changed cells


class AttributeImport:
    """An import that fills empty attributes. The arguments are those of `TextImport`."""

    def __init__(self, source: Input, path: Path, stack: ExitStack) -> None:
        self._export = export = Export(source, path, stack)
        export.require_nothing_hidden(needs_every_cell=True)
        export.require_columns()
        self._layout, self._notation = export.layout, notation_of(export.layout, export.rows())

    def write(self, results: Iterable[Result], warn: Warn | None = None) -> Imported:
        """Write the values that each result's `record` has beyond its product's. `warn` is as for `TextImport`."""
        layout, fields = self._layout, dict[str, None]()
        about = [*(layout.header[name] for name in layout.own_ids), "field", "found", "evidence", "score"]
        with writing_import(self._export.path, layout, about, warn) as writer:
            for product, result in self._export.matched(results):
                lines: _Lines = [(row, {}) for row in layout.to_update(product.rows, ())]
                caveats = dict.fromkeys(layout.caveats(product.rows[0], ()))
                for name, values in _added(product, result or {}):
                    written, reason = "", None
                    try:
                        lines, written, is_doubtful = self._filled(product, lines, name, values)
                        fields[name] = None
                        caveats |= dict.fromkeys([_doubt(name, layout.shop)] if is_doubtful else [])
                    except Unwritable as error:
                        reason = str(error)
                    change = changes.LEFT_ALONE if reason else changes.NEW
                    writer.imported.count(change, reason and f"for {name}, {reason}")
                    ids = map(product.rows[0].get, layout.own_ids)
                    writer.note([*ids, name, *_evidence(result or {}, name, values), change, reason or "", "", written])
                if lines[0][1]:
                    writer.add(lines)
                    writer.caveats.update(list(caveats))
        writer.imported.fields = list(fields)
        return writer.imported

    def _filled(self, product: Product, lines: _Lines, name: str, values: Sequence[str]) -> tuple[_Lines, str, bool]:
        """The lines with one more field, its value as it is written, and whether the shop may refuse that."""
        if reason := self._export.mistaken_id(product) or self._layout.obstacle(product.rows[0]):
            raise Unwritable(reason)
        had = [each for each in product.attributes if any(same_field(name, other) for other in names_of(each))]
        if name.endswith(OPTIONS) or any(each.role == "option" for each in had):
            raise Unwritable(OPTION)
        if not all(self._export.given.is_empty(value) for each in had for value in each.values):
            raise Unwritable(FILLED)
        slot, lines = self._notation.slot_for(name), [(row, dict(cells)) for row, cells in lines]
        filled = [
            self._notation.fill(slot, values, *line) for line in (lines if self._layout.repeats_text else lines[:1])
        ]
        return lines, *filled[0]


def _added(product: Product, result: Result) -> Iterator[tuple[str, list[str]]]:
    given = set(map(columns.plain, product.record))
    for name, values in parse_json(result.get(columns.RECORD, {})).by_field().items():
        if columns.plain(name) not in given and any(values):
            yield name, [" ".join(value.split()) for value in values if value]


def _doubt(name: str, shop: str) -> str:
    return f"get a value of {name} that no other has. If it takes only listed choices, add that in {shop} first"


def _evidence(result: Result, name: str, values: Sequence[str]) -> list[str]:
    """The values that were found, the sentences that state them, and the lowest of their scores."""
    text, sentences, scores = result.get("text", ""), {}, {}
    for found in sorted(result.get("evidence", ()), key=lambda found: found.get("score", 0)):
        if found["field"] == name:
            start, end = found["start"], found["end"]
            before = _EDGE.split(text[max(0, start - _CONTEXT) : start])[-1]
            sentence = before + text[start:end] + _EDGE.split(text[end : end + _CONTEXT])[0]
            sentences[found["value"]] = " ".join(strip_markup(f"<span>{sentence}</span>").text.split())
            scores[found["value"]] = found.get("score")
    score = min(filter(None, scores.values()), default=None)
    return ["; ".join(values), "\n".join(dict.fromkeys(sentences.values())), "" if score is None else f"{score:.2f}"]
