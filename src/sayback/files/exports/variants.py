"""From the attributes of a product's variants to facts that are true of the product.

material: wool, wool    ->   material[wool]
color: teal, olive      ->   color options[teal], color options[olive]
weight: 1 kg, 2 kg      ->   nothing
lining: silk, none      ->   nothing
"""

from collections.abc import Callable, Iterable, Sequence

from sayback.files import columns
from sayback.files.exports.attributes import Attribute, readable
from sayback.files.input import Input
from sayback.files.summary_rows import is_amount
from sayback.text.words import normalised

OPTIONS = " options"  # ends the name of a field whose values are alternatives


def merge(
    shared: Sequence[Attribute],
    variants: Sequence[Sequence[Attribute]],
    given: Input,
    left_out: Callable[[str, str], None],
) -> dict[str, list[str]]:
    """The values of each field of a product, from its `shared` attributes and those of its variants.

    `left_out` is called with each field that cannot be stated of the whole product, and the reason.
    """
    common = _by_field(shared)
    views = [common | _by_field(variant) for variant in variants] or [common]
    lists = set(map(columns.plain, given.list_columns))
    record = {}

    def is_named(each: Attribute) -> bool:
        return not given.chosen.isdisjoint(map(columns.plain, names_of(each)))

    for field in dict.fromkeys(field for view in views for field in view):
        found = [view[field] for view in views if field in view]
        values = _distinct(value for each in found for value in each.values)
        is_everywhere = len(found) == len(views)
        is_same = is_everywhere and all(len(_distinct(each.values)) == len(values) for each in found)
        is_choice = is_everywhere and all(len(each.values) == 1 for each in found) and field != "name"
        if not all(each.is_legible for each in found):
            code = next(each.values[0] for each in found if not each.is_legible)
            left_out(field, f"whose export does not show what the value means, as with this one's {code!r}")
        elif any(each.role == "option" for each in found):
            record[field + OPTIONS if values[1:] or not is_everywhere else field] = values
        elif is_same or found[0].column in lists:
            record[field] = values
        elif is_choice and (is_named(found[0]) or not any(map(is_amount, values))):
            record[field + OPTIONS] = values
        else:
            left_out(field, "whose rows differ in it, as this one's do")
    return record


def names_of(attribute: Attribute) -> tuple[str, ...]:
    """The names by which an option may refer to an attribute. Messages use the first."""
    return attribute.field, attribute.field + OPTIONS, attribute.column, readable(attribute.column)


def _by_field(attributes: Sequence[Attribute]) -> dict[str, Attribute]:
    """The attributes by field. Two facts of one field are merged, and otherwise the later attribute wins."""
    found: dict[str, Attribute] = {}
    for each in attributes:
        is_second = each.field in found and each.role == found[each.field].role in ("fact", "own")
        found[each.field] = each._replace(values=[*found[each.field].values, *each.values]) if is_second else each
    return found


def _distinct(values: Iterable[str]) -> list[str]:
    """The values without duplicates, ignoring letter case, spacing and how accents are encoded."""
    first: dict[str, str] = {}
    for value in values:
        first.setdefault(" ".join(normalised(value.casefold()).split()), value)
    return list(first.values())
