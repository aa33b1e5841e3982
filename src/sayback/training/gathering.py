"""Sorting what training is given into pairs, unpaired records and unpaired texts, and saying what is left out."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain

from sayback import limits
from sayback.errors import SaybackError
from sayback.files.column_warnings import SAMPLE
from sayback.files.item import Item, Pair
from sayback.files.reading import Source, is_joined, read_items, read_pairs, require_prose
from sayback.records import Record
from sayback.text.markup import may_have_markup, strip_markup


def gather(
    pairs: Source | None, records: Source | None, texts: Source | None, say: Callable[[str], None]
) -> tuple[list[Pair], list[Item], list[Item], bool]:
    """Where two files are joined, what matches is a pair and the rest is unpaired. Texts lose their markup.

    The last result says whether there was any.
    """
    paired = [] if pairs is None or is_joined(pairs) else read_pairs(pairs)
    joined = [source for source in (pairs, records) if source is not None and is_joined(source)]
    items = [item for source in joined for item in read_items(source)]
    if records is not None and not is_joined(records):
        items += [replace(item, text=None) for item in read_items(records, "records")]
    if texts is not None:
        items += (unpaired := [replace(item, record=None) for item in read_items(texts, "texts")])
        require_prose(unpaired[:SAMPLE])

    has_markup = any(may_have_markup(text or "") for text in chain((p.text for p in paired), (i.text for i in items)))
    paired, unpaired_records, unpaired_texts = list(map(without_markup, paired)), [], []
    left_out: dict[str, list[str]] = {}
    for item in items:
        if excess := next(limits.excesses(item.record, item.text), None):
            left_out.setdefault("past a limit", []).append(f"{item.place}: {excess}")
            continue
        text = strip_markup(item.text or "", (item.record or Record()).strings()).text.strip()
        if item.record and text:
            paired.append(Pair(item.record, text, item.place))
        elif item.record:
            unpaired_records.append(replace(item, text=None))
        elif text:
            unpaired_texts.append(replace(item, record=None, text=text))
        else:
            left_out.setdefault("empty", []).append(str(item.place))
    for reason, places in left_out.items():
        say(f"Rows left out as {reason}: {len(places):,}. The first is {places[0]}.")
    return paired, unpaired_records, unpaired_texts, has_markup


def without_markup(pair: Pair) -> Pair:
    text = strip_markup(pair.text, pair.record.strings()).text
    if not text.strip():
        raise SaybackError("the pair's text is only markup", "Fill it in, or take the row out.", *pair.place)
    return pair._replace(text=text)
