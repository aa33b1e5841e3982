"""Where in a shop a product's text goes: into a column of its own rows, a store view's row, or a translations file."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.exports import import_safety
from sayback.files.exports.import_source import Export
from sayback.files.exports.layout import Row
from sayback.files.exports.products import Product
from sayback.files.exports.shopify import Shopify
from sayback.files.exports.translations import TRANSLATED, Translations
from sayback.option_names import layout_option, option
from sayback.text.language import ENGLISH, UNKNOWN, Language, detect_language, language_of, text_language
from sayback.text.markup import strip_markup

_SAMPLE = 100  # texts that tell a language
_VIEW_CODE = re.compile(r"(?!admin$)[a-z][a-z0-9_]*", re.IGNORECASE)  # "admin" is the global values


class Target:
    """A column of the products' own rows."""

    is_own_row = True

    def __init__(self, export: Export, column: str) -> None:
        self.layout, self.column = export.layout, column
        self.name = columns.plain(column)  # of the export's column that the texts are for, or are translations of
        self.copied: dict[str, str] = {}  # the import's other columns, if they are not the layout's
        self.lacking = None if self.name in self.layout.header else column  # a column that would show the old texts
        self.place = repr(column)  # this and `noun` are for messages
        is_main = _is_main(export, column) and self.name in (self.layout.main_descriptions() or [self.name])
        self.noun = "description" if is_main else "translation" if _is_main(export, column) else f"text in {column!r}"

    def rows(self, product: Product) -> Sequence[Row]:
        """The rows to import. If there are none, `obstacle` says why."""
        return self.layout.to_update(product.rows, product.views)

    def old_texts(self, product: Product, rows: Sequence[Row]) -> list[str]:
        """What importing the product's `rows` would replace."""
        return [self.old_text(row) for row in (*(product.rows if self.is_own_row else ()), *rows)]

    def old_text(self, row: Row) -> str:
        return self.layout.text(row, self.name)

    def obstacle(self, product: Product, rows: Sequence[Row]) -> str | None:
        return self.layout.obstacle(rows[0])

    def caveats(self, product: Product) -> Iterable[str]:
        return self.layout.caveats(product.rows[0], product.views)


class StoreView(Target):
    """The column in each product's row for one of Magento's store views. The global row is not in the import."""

    is_own_row = False

    def __init__(self, export: Export, column: str, view: str, views: Iterable[str]) -> None:
        super().__init__(export, column)
        self.noun, self._view_column = "translation", self.layout.view_column or ""
        self._known = next((code for code in views if code.casefold() == view.casefold()), None)
        self._view = self._known or view
        self.place += f" of the store view {self._view!r}"
        if self._view_column not in self.layout.header:
            self.lacking = self.layout.header[self._view_column] = self._view_column

    def rows(self, product: Product) -> Sequence[Row]:
        first = product.rows[0]
        own = [row for row in product.views if row.get(self._view_column).casefold() == self._view.casefold()]
        ids = {name: first.get(name) for name in self.layout.own_ids}
        return own or [Row(first.place, ids | {self._view_column: self._view})]

    def caveats(self, product: Product) -> Iterator[str]:
        yield from self.layout.caveats(product.rows[0], ())
        if not self._known:
            yield f"go into the store view {self._view!r}, which no row of the export has. Check that it is its code"


class TranslationsFile(Target):
    """The rows of Shopify's translations file, which is imported by itself."""

    is_own_row = False

    def __init__(self, export: Export, column: str, path: Path, stack: ExitStack) -> None:
        super().__init__(export, column)
        kinds = {"body_html": Shopify.descriptions, "meta_title": Shopify.seo_titles}
        kinds["meta_description"] = Shopify.seo_descriptions
        field = next((field for field, names in kinds.items() if self.name in map(columns.plain, names)), None)
        if field is None:
            cause = f"only a description or an SEO field can be translated, and {column!r} is neither"
            raise SaybackError(cause, f"Leave out {layout_option('text_column')}.", export.name)
        database = stack.enter_context(closing(sqlite3.connect("", check_same_thread=False)))
        self._file = Translations(path, field, export.given.wanted, database)
        self.copied, self.column = dict(self._file.header), self._file.header[TRANSLATED]
        self.noun, self.lacking = "translation", None
        self.place = f"the translations of {field!r} into {self._file.locale!r}"

    def rows(self, product: Product) -> Sequence[Row]:
        first = product.rows[0]
        return self._file.rows_of(first.get(*self.layout.ids), first.get("title"), self.layout.text(first))

    def old_text(self, row: Row) -> str:
        return row.get(TRANSLATED)

    def obstacle(self, product: Product, rows: Sequence[Row]) -> str | None:
        if not rows:
            return "the translations file has no row for it. Shopify lists only texts that the main language has"
        return None

    def caveats(self, product: Product) -> Iterable[str]:
        return ()


def choose(export: Export, store_view: str | None, translations: Path | None, stack: ExitStack) -> Target:
    """The target for the texts that the export's options want. One that could do harm, or is unclear, is refused."""
    layout, column = export.layout, _column(export)
    if store_view is not None and not layout.view_column:
        raise SaybackError(f"{layout.shop} has no store views", f"Leave out {option('store_view')}.")
    if store_view is not None and not _VIEW_CODE.fullmatch(store_view):
        raise SaybackError(f"{excerpt(store_view)} is no store view's code", "Give one such as de, as in Magento.")
    if translations and not isinstance(layout, Shopify):
        raise SaybackError(f"{layout.shop} has no translations file", f"Leave out {option('translations')}.")
    if (translations or store_view) and not export.given.wanted.language:
        raise SaybackError("the translations have no language", f"Give it with {option('language')}.")
    export.require_columns(has_ids_only=bool(translations))
    if translations:
        return TranslationsFile(export, column, translations, stack)
    is_translation = store_view is None and _is_translation(export, column)
    if layout.view_column and (is_translation or store_view):
        views = _views(export, layout.view_column)
        if view := store_view or _certain_view(views, export):
            export.require_nothing_hidden(needs_every_cell=True)
            _require_language(view, views, export)
            return StoreView(export, column, view, views)
    if is_translation and (_is_main(export, column) or not export.given.text_column):
        raise _no_place_for_translations(export, column)
    return Target(export, column)


def _column(export: Export) -> str:
    """The export's column for the texts, as it is written."""
    layout, named, naming = export.layout, export.given.text_column, layout_option("text_column")
    usual = layout.usual_columns()
    if export.given.wanted.max_chars and not named and len(found := layout.present(usual)) != 1 and len(usual) != 1:
        has = ", ".join(repr(layout.header[name]) for name in found)
        cause = f"several columns could take these short texts: {has}" if found else "no column is for SEO texts"
        advice = f"Export {' or '.join(map(repr, usual))} too, or name" if usual and not found else "Name"
        raise SaybackError(cause, f"{advice} the column with {naming}.", export.name)
    is_found = layout.text_column not in (None, columns.TEXT)
    column = layout.header[layout.text_column or ""] if is_found else named or next(iter(usual), None)
    if column is None:
        raise SaybackError("there is no description to set", f"Name it with {naming}.", export.name)
    name = columns.plain(column)
    if name in (*layout.ids, *layout.carried):
        raise SaybackError(
            f"an import must leave {column!r} as it is", "Name another column for the texts.", export.name
        )
    if name not in layout.header and layout.descriptions and not _is_the_shop_s(export, column):
        raise SaybackError(f"there is no column {column!r}", "Export it too, or name another.", export.name)
    if not import_safety.is_for_texts(layout, column, export.rows()):
        remedy = "Name a description, an SEO field, or an attribute of the shop's own that is empty or holds prose."
        raise SaybackError(
            f"{column!r} is no column for texts, so an import must leave it as it is", remedy, export.name
        )
    return column


def _is_the_shop_s(export: Export, column: str) -> bool:
    return import_safety.is_standard(export.layout, column) or export.layout.is_seo(column)


def _is_main(export: Export, column: str) -> bool:
    return columns.plain(column) in map(columns.plain, export.layout.descriptions)


def _is_translation(export: Export, column: str) -> bool:
    """Whether the texts are in another language than the column is. The descriptions show the shop's main language.

    Where they do not, it is English, unless the user names the column.
    """
    layout, wanted = export.layout, export.given.wanted
    if not wanted.locale:
        return False
    if code := layout.language_of(column):
        if code != wanted.language_code:
            cause = f"the texts would be in {wanted.language_code!r}, but {column!r} is for {code!r}"
            remedy = f"Export a column for that language, and name it with {layout_option('text_column')}."
            raise SaybackError(cause, remedy, export.name)
        return False
    if not (_is_the_shop_s(export, column) and wanted.language and (wanted.is_foreign or wanted.rewrite)):
        return False
    sample, language = _main_sample(export), language_of(wanted.language_code)
    if not wanted.is_foreign:  # a rewrite in English must not replace a description in another language
        return text_language(sample, (), ENGLISH) not in (ENGLISH, UNKNOWN)
    if _is_in(sample, language):
        return False
    found = detect_language(Counter(re.findall(r"\w+", sample.casefold()))) if sample else UNKNOWN
    is_other = found is ENGLISH or (language is not UNKNOWN and found not in (language, UNKNOWN))
    return is_other or not export.given.text_column


def shop_language(export: Export, target: Target) -> Language:
    """The language that the descriptions show the target to be in, unless the user has chosen another or the column."""
    is_chosen = export.given.wanted.is_foreign or export.given.text_column or export.layout.language_of(target.column)
    return text_language(_main_sample(export), (), UNKNOWN) if target.is_own_row and not is_chosen else UNKNOWN


def _main_sample(export: Export) -> str:
    layout = export.layout
    main = next(iter(layout.main_descriptions()), None)
    return _sample(layout.text(row, main) for row in export.rows() if main and not layout.skips(row))


def _sample(texts: Iterable[str]) -> str:
    return " ".join(strip_markup(text).text for text in islice(filter(None, texts), _SAMPLE)).strip()


def _is_in(sample: str, language: Language) -> bool:
    """Whether the words show a text to be in this language, which too few never do."""
    return language is not UNKNOWN and text_language(sample, (), UNKNOWN) is language


def _views(export: Export, view_column: str) -> dict[str, list[str]]:
    """The code of each store view, with some of its descriptions."""
    views: dict[str, list[str]] = {}
    for row in export.rows():
        if code := row.get(view_column):
            texts = views.setdefault(code, [])
            texts += filter(None, [export.layout.text(row, "description")] if len(texts) < _SAMPLE else [])
    return views


def _certain_view(views: dict[str, list[str]], export: Export) -> str | None:
    """The only store view that may be for the wanted language, if its code or its descriptions show that it is."""
    wanted = export.given.wanted
    code, language = wanted.language_code, language_of(wanted.language_code)
    certain, possible = [], []
    for view, texts in views.items():
        parts, found = view.casefold().split("_"), text_language(_sample(texts), (), UNKNOWN)
        is_shown = found is language is not UNKNOWN
        is_named = set(parts) == {code} or parts == wanted.locale.split("-")
        certain += [view] if is_shown or (is_named and found is UNKNOWN) else []
        possible += [view] if is_shown or code in parts else []
    return certain[0] if certain and certain == possible == certain[:1] else None


def _require_language(view: str, views: dict[str, list[str]], export: Export) -> None:
    """Refuse a store view whose descriptions are plainly in another language than the texts."""
    wanted = export.given.wanted
    sample = _sample(text for code, texts in views.items() if code.casefold() == view.casefold() for text in texts)
    language = language_of(wanted.language_code)
    if language is not UNKNOWN and (found := text_language(sample, (), language)) not in (language, UNKNOWN):
        cause = f"the texts would be in {wanted.language_code!r}, but the store view {view!r} has {found.code!r}"
        raise SaybackError(cause, f"Name another, or give its language with {option('language')}.", export.name)


def _no_place_for_translations(export: Export, column: str) -> SaybackError:
    layout, code = export.layout, export.given.wanted.language_code
    naming = f"a column for texts in that language with {layout_option('text_column')}"
    if isinstance(layout, Shopify):
        remedy = f"Export the products' translations under Settings > Languages, and give {option('translations')}."
    elif layout.view_column:
        found = ", ".join(_views(export, layout.view_column))
        remedy = f"Name that language's store view with {option('store_view')}. The export has {found or 'none'}."
    elif layout.is_html:
        remedy = f"{layout.shop} itself has no translations. If a plugin reads them from a column, name {naming}."
    else:
        remedy = f"Name {naming}."
    if not export.given.wanted.is_foreign:
        remedy += f" To rewrite the descriptions in their own language, leave out {option('language')}."
    elif not export.given.text_column:
        remedy += f" If the shop itself is in that language, give {layout_option('text_column', column)}."
    cause = f"texts in {code!r} would go into {column!r}, which is in the shop's main language"
    return SaybackError(cause, remedy, export.name)
