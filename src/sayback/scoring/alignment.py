"""Matching outputs to their references. Rows with equal records are one item."""

from collections.abc import Hashable, Sequence
from itertools import groupby

from sayback.errors import SaybackError, excerpt
from sayback.files.item import Item, Pair
from sayback.records import Record
from sayback.records.objects import format_line


def group_pairs(pairs: Sequence[Pair]) -> tuple[list[Record], list[list[str]]]:
    """The distinct records, in the order in which they first come, and the references of each."""
    groups: dict[Hashable, list[Pair]] = {}
    for pair in pairs:
        groups.setdefault(pair.record.key(), []).append(pair)
    return [group[0].record for group in groups.values()], [[pair.text for pair in group] for group in groups.values()]


def align(outputs: Sequence[Item], references: Sequence[Item]) -> tuple[list[str], list[list[str]]]:
    """One output for each item, and that item's references.

    Outputs are matched by record where both sides have records. Otherwise they are in order, one for
    each item or for each row of references.
    """
    rows = _keyed(references)
    groups: dict[Hashable, list[Item]] = {}
    for key, row in rows:
        groups.setdefault(key, []).append(row)

    keys: list[Hashable]
    if outputs and all(item.record is not None for item in (*outputs, *references)):
        keys = [(item.record or Record()).key() for item in outputs]
    elif len(outputs) in (len(groups), len(rows)):
        keys = list(groups) if len(outputs) == len(groups) else [key for key, _ in rows]
    else:
        raise SaybackError(
            f"the number of outputs is {len(outputs):,}, but the references hold {len(groups):,} items",
            "Give one output for each item, in order.",
        )

    texts: dict[Hashable, str] = {}
    for key, item in zip(keys, outputs, strict=True):
        if key not in groups:
            raise SaybackError(f"no reference has the record {_shown(item)}", "Check the two files.", *item.place)
        if texts.setdefault(key, item.text or "") != (item.text or ""):
            raise SaybackError("this is a second, different output for one item", "Keep one of them.", *item.place)
    for key, group in groups.items():
        if key not in texts:
            cause = f"{len(groups) - len(texts):,} of {len(groups):,} items have no output, such as {_shown(group[0])}"
            raise SaybackError(cause, "Give one output for each item.", *group[0].place)
    return [texts[key] for key in groups], [[row.text or "" for row in group] for group in groups.values()]


def _keyed(references: Sequence[Item]) -> list[tuple[Hashable, Item]]:
    """Each reference with the key of its item: its record or, without records, its group between blank lines.

    If there is only one such group, each text is an item of its own.
    """
    blocks = [list(block) for blank, block in groupby(references, _is_blank) if not blank]
    filled = [row for block in blocks for row in block]
    if not filled:
        raise SaybackError("there are no references", "Give a file of pairs, or of texts.")
    if all(row.record is not None for row in references):
        if blank := next(filter(_is_blank, references), None):
            raise SaybackError("the reference is empty", "Fill it in, or remove the row.", *blank.place)
        return [((row.record or Record()).key(), row) for row in references]
    if len(blocks) == 1:
        return list(enumerate(filled))
    return [(number, row) for number, block in enumerate(blocks) for row in block]


def _is_blank(item: Item) -> bool:
    return not (item.text or "").strip()


def _shown(item: Item) -> str:
    return excerpt(format_line(item.record or Record()), 200)
