"""Sorting what training is given into pairs, unpaired records and unpaired texts, and saying what is left out."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from sayback import limits
from sayback.errors import SaybackError
from sayback.files.column_warnings import SAMPLE
from sayback.files.item import Item, Pair
from sayback.files.reading import Source, is_joined, read_items, require_prose, require_within_limits
from sayback.records import Record
from sayback.text.language import Language, detect_language
from sayback.text.markup import may_have_markup, strip_markup
from sayback.text.words import keys_of


def sort_inputs(
    pairs: Source | None,
    records: Source | None,
    texts: Source | None,
    say: Callable[[str], None],
    narrow: Callable[[list[Item]], Iterable[Item]] = iter,
) -> tuple[list[Pair], list[Item], list[Item], bool]:
    """Read the sources into pairs, unpaired records and unpaired texts, and say whether any text had markup.

    Markup is stripped. Where two files are joined, matched rows are pairs and the rest are unpaired. `say` reports the
    rows that are left out.
    """
    items: list[Item] = []
    if pairs is not None and not is_joined(pairs):
        items += read_items(pairs, "pairs")
        for item in items:
            require_within_limits(item)
    given_as_pairs = len(items)
    items += (
        item for source in (pairs, records) if source is not None and is_joined(source) for item in read_items(source)
    )
    if records is not None and not is_joined(records):
        items += [replace(item, text=None) for item in read_items(records, "records")]
    if texts is not None:
        items += (unpaired := [replace(item, record=None) for item in read_items(texts, "texts")])
        require_prose(unpaired[:SAMPLE])

    has_markup = any(may_have_markup(item.text or "") for item in items)
    paired, unpaired_records, unpaired_texts, halves = [], [], [], []
    left_out: dict[str, list[str]] = {}
    for number, item in enumerate(narrow(items)):
        if excess := next(limits.excesses(item.record, item.text), None):
            left_out.setdefault("past a limit", []).append(f"{item.place}: {excess}")
            continue
        unstripped = strip_markup(item.text or "", (item.record or Record()).strings()).text
        text = unstripped.strip()
        if number < given_as_pairs and bool(item.record) != bool(text):
            halves.append(item.place)
        if item.record and text:
            paired.append(Pair(item.record, unstripped if number < given_as_pairs else text, item.place))
        elif item.record:
            unpaired_records.append(replace(item, text=None))
        elif text:
            unpaired_texts.append(replace(item, record=None, text=text))
        else:
            left_out.setdefault("empty", []).append(str(item.place))
    if halves:
        say(f"Pairs with no text or no facts, taken as unpaired: {len(halves):,}. The first is {halves[0]}.")
    for reason, places in left_out.items():
        say(f"Rows left out as {reason}: {len(places):,}. The first is {places[0]}.")
    return paired, unpaired_records, unpaired_texts, has_markup


def without_markup(pair: Pair) -> Pair:
    text = strip_markup(pair.text, pair.record.strings()).text
    if not text.strip():
        raise SaybackError("the pair's text is only markup", "Fill it in, or take the row out.", *pair.place)
    return pair._replace(text=text)


def language_of_texts(texts: Iterable[str]) -> Language:
    return detect_language(Counter(key for text in texts for key in keys_of(text) if key.isalpha()))
