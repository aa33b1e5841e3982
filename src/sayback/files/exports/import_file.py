"""Results as a file that a shop imports to update its texts, with a sheet of each before and after."""

import dataclasses
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.exports import changes, import_safety, targets
from sayback.files.exports.descriptions import as_checked, as_html, is_empty
from sayback.files.exports.import_source import Export, Result
from sayback.files.exports.import_writer import Imported, Warn, writing_import
from sayback.files.exports.layout import NAMES, Row
from sayback.files.exports.products import Product
from sayback.files.input import Input, Wanted
from sayback.files.writing import require_writable
from sayback.option_names import option
from sayback.records import Record
from sayback.records.nested import parse_any
from sayback.text.language import ENGLISH, UNKNOWN, text_language
from sayback.text.markup import is_html, strip_markup

REWRITE = "rewrite"  # the `writer` of a text that was made from the old description


class TextImport:
    """An import of texts. Creating it refuses, before any work is done, one that cannot be made safely.

    Args:
        source: The export, with its layout. Its `wanted` says what kind of texts they are, and so where they go.
        path: The .csv file to write. For import.csv, the sheet is import.changes.csv, and any further parts are
            import.part2.csv and so on.
        stack: Its temporary files last as long as this.
        replace: Also replace the texts that are not empty, whatever is lost.
        fallbacks: The values of a result's `writer` whose texts are not imported, unless they are short ones.
        store_view: The code of the Magento store view that takes the texts.
        translations: The translations file from Shopify whose rows take the texts.
    """

    def __init__(
        self,
        source: Input,
        path: Path,
        stack: ExitStack,
        *,
        replace: bool = False,
        fallbacks: Collection[str] = (),
        store_view: str | None = None,
        translations: Path | None = None,
    ) -> None:
        for output in (path, changes.beside(path)) if translations else ():
            require_writable(output, str(translations))
        self._export = export = Export(source, path, stack)
        self._layout, self._wanted = export.layout, export.given.wanted
        self._replaces, self._fallbacks = replace, () if self._wanted.max_chars else fallbacks
        export.require_nothing_hidden()
        self._target = target = targets.choose(export, store_view, translations, stack)
        if target.lacking and not replace:
            lacking = f"there is no column {target.lacking!r}"
            remedy = f"Export it too, or give {option('replace', True)} to replace them all."
            raise SaybackError(f"{lacking}, so nothing shows which products have a {target.noun}", remedy, export.name)
        self._takes_html, self._language = self._column_takes_html(), targets.shop_language(export, target)

    def write(self, results: Iterable[Result], warn: Warn | None = None) -> Imported:
        """Write the verified texts that replace nothing, or lose nothing of what they replace.

        Args:
            results: One for each product, in order, with `kept`, `text` and `verified`, as in `Result.to_dict`. With
                `by_hand`, the text is a person's edit of the description, and keeps its markup.
            warn: Is told each caveat about the import. By default, they are logged.
        """
        export, layout, target = self._export, self._layout, self._target
        keys, fields = layout.present([*layout.own_ids, layout.view_column or ""]), dict[str, None]()
        earlier = set(changes.imported_texts(changes.beside(export.path))) if export.given.since is not None else set()
        with writing_import(export.path, layout, [layout.header[key] for key in keys], warn) as writer:
            writer.copied = target.copied or writer.copied
            writer.changed[columns.plain(target.column)] = target.column
            for product, result in export.matched(results):
                rows = target.rows(product)
                old, described = target.old_texts(product, rows), rows if layout.repeats_text else rows[:1]
                change, text, first_old = changes.LEFT_ALONE, None, next(filter(None, old), "")
                reason: str | None
                if result is None:
                    is_ours = changes.key_of(product.rows[0].get(*layout.own_ids), first_old) in earlier
                    reason = changes.IMPORTED_BEFORE if is_ours else "the product has not changed"
                elif not (reason := self._reason_to_leave(product, result, rows, old)):
                    stated = parse_any(result.get(columns.RECORD, product.record))
                    text = self._text(product, result, stated)
                    cell = layout.escaped_text(text) if import_safety.is_standard(layout, target.name) else text
                    writer.add([(row, {target.column: cell if row in described else ""}) for row in rows])
                    change = changes.NEW if self._are_empty(old) else changes.REPLACED
                    writer.caveats.update(target.caveats(product))
                    fields |= dict.fromkeys(stated.by_field())
                writer.imported.count(change, reason)
                for row in described or product.rows[:1]:
                    before = (target.old_text(row) if rows else "") or first_old
                    ids = (row.get(key) or product.rows[0].get(key) for key in keys)
                    writer.note([*ids, change, reason or "", before, text or before])
        return dataclasses.replace(writer.imported, target=target.place, fields=list(fields))

    def _column_takes_html(self) -> bool:
        layout, name = self._layout, self._target.name
        is_standard = import_safety.is_standard(layout, name)
        if layout.is_html and is_standard:
            return True
        if layout.is_seo(name) or self._wanted.max_chars:
            return False
        alike = layout.present(layout.descriptions) if is_standard else [name]  # one attribute, in each locale
        return any(is_html(row.get(each)) for row in self._export.rows() for each in alike)

    def _are_empty(self, texts: Iterable[str]) -> bool:
        return not self._target.lacking and all(is_empty(text, self._export.given) for text in texts)

    def _reason_to_leave(self, product: Product, result: Result, rows: Sequence[Row], old: Sequence[str]) -> str | None:
        text, first = result["text"], product.rows[0]
        if text == next(filter(None, old), "") and (text or result.get("writer") is None):
            return "the text is the same"
        if reason := self._export.mistaken_id(product):
            return reason
        if not (self._replaces or self._are_empty(old)) and (loss := self._loss(product, result, old)):
            return f"{loss}. {option('replace', True)} replaces it"
        if result.get("verified") is not True:
            return "the text is not verified"
        if result.get("writer") in self._fallbacks:
            return "the writer's own texts failed, and this one is a fallback"
        if not result.get("by_hand") and _words(text) == _words(first.get(*NAMES)):
            return "the text is only the product's name"
        if not result.get("by_hand") and self._is_english_elsewhere(text, result):
            return f"the text is in English, and the shop is not. Give {option('language', self._language.code)}"
        if (longest := self._layout.longest.get(self._target.name)) and len(text) > longest:
            return f"the text is longer than the {longest} characters that {self._layout.shop} takes there"
        return self._target.obstacle(product, rows)

    def _is_english_elsewhere(self, text: str, result: Result) -> bool:
        """Texts from fields are in English by default, whatever the shop's language."""
        if self._language in (ENGLISH, UNKNOWN) or (result.get("writer") == REWRITE and not self._wanted.max_chars):
            return False
        values = parse_any(result.get(columns.RECORD, {})).strings()
        return text_language(strip_markup(text).text, values, self._language) is ENGLISH

    def _loss(self, product: Product, result: Result, old: Sequence[str]) -> str | None:
        """What replacing the `old` texts might lose. Nothing, if they are what the result was rewritten from."""
        target, is_rewritten = self._target, result.get("writer") == REWRITE
        is_in_place = target.is_own_row and (not self._wanted.rewrite or target.name in self._layout.sources)
        if self._wanted.max_chars or not is_in_place:
            return f"there is a {target.noun} already"
        if not is_rewritten:
            return f"there is a {target.noun}, and the text may lack its facts"
        if result.get("verified") is not True:
            return None  # that is the reason
        if any(problem["kind"] == "missing" for problem in result.get("allowed") or ()):
            return f"the rewritten text leaves facts out, which the old {target.noun} may have"
        if not self._are_empty(text for text in old if text != product.text):
            return f"the product's rows have different texts, and only one {target.noun} was rewritten"
        return None

    def _text(self, product: Product, result: Result, stated: Record) -> str:
        """The result's text as the shop is to store it."""
        text: str = result["text"]
        if result.get("by_hand"):
            return as_html(text) if self._takes_html and not (product.text or is_html(text)) else text
        is_seo = self._layout.is_seo(self._target.name)
        if result.get("writer") == REWRITE and not (self._wanted.max_chars or is_seo):
            is_composed = is_html(product.text or "") and is_html(text)
            return as_html(text, product.text or "") if self._takes_html and not is_composed else text
        text = as_checked(text, [fact.value for fact in stated])
        text = " ".join(text.split()) if self._wanted.max_chars or is_seo else text
        return as_html(text) if self._takes_html else text


def require_importable(source: Input, path: Path, *, replace: bool = False, language: str | None = None) -> None:
    """Refuse what `write_import` would refuse. Texts in a `language` are refused if the column may be in another."""
    with ExitStack() as stack:
        TextImport(dataclasses.replace(source, wanted=Wanted(language)), path, stack, replace=replace)


def write_import(
    source: Input, results: Iterable[Result], path: Path, *, replace: bool = False, warn: Warn | None = None
) -> Imported:
    """Write an import file in one step. The arguments are those of `TextImport` and of its `write`."""
    with ExitStack() as stack:
        return TextImport(source, path, stack, replace=replace).write(results, warn)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", strip_markup(text, ()).text.casefold())
