"""Few-shot examples for an instruction model: model-written records, each with one or more alternative texts.

No text inflects a value or uses one as the head noun after "a", so each text would suit any value. A small model
follows only examples that are as short as the record that it is given, and follows the last example most.
"""

import zlib
from collections.abc import Mapping

from sayback.records import Record

_Examples = tuple[tuple[Mapping[str, object], *tuple[str, ...]], ...]
_ONE_FIELD: _Examples = (
    (
        {"name": "Tern Dome", "type": "family tents"},
        "The Tern Dome is part of the family tents range.",
        "The Tern Dome belongs to the family tents range.",
    ),
    ({"name": "Orsk Vase", "color": "Moss"}, "The Orsk Vase comes in Moss.", "The Orsk Vase is offered in Moss."),
    (
        {"name": "Elm Stool", "finish": "Matte"},
        "The Elm Stool has a Matte finish.",
        "The Elm Stool features a Matte finish.",
    ),
    (
        {"name": "Arden Bench", "season": ["All-year", "Dry", "Mild"]},
        "The Arden Bench suits All-year, Dry and Mild seasons.",
        "The Arden Bench is suitable for All-year, Dry and Mild seasons.",
    ),
    (
        {"name": "Pico Mirror", "style": ["Wall Mirror", "Oval"]},
        "The Pico Mirror features Wall Mirror and Oval styles.",
        "The Pico Mirror combines Wall Mirror and Oval styles.",
    ),
    (
        {"name": "Nord Lamp", "main style": "Lantern"},
        "The Nord Lamp has a Lantern style.",
        "The Nord Lamp features a Lantern style.",
    ),
    (
        {"name": "Vela Clog", "type": "children's shoes"},
        "The Vela Clog is part of the children's shoes range.",
        "The Vela Clog belongs to the children's shoes range.",
    ),
)
_TWO_FIELDS: _Examples = (
    (
        {"name": "Tern Dome", "maker": "Norvik", "type": "family tents"},
        "The Tern Dome is part of the family tents range from Norvik.",
        "The Tern Dome is from the family tents range by Norvik.",
        "The Tern Dome belongs to the family tents range from Norvik.",
    ),
    (
        {"name": "Elm Stool", "fabric": ["Nylon", "Mesh"], "finish": "Matte"},
        "The Elm Stool is made of Nylon and Mesh, with a Matte finish.",
        "The Elm Stool is made from Nylon and Mesh and has a Matte finish.",
        "The Elm Stool has a Matte finish and is made of Nylon and Mesh.",
    ),
    (
        {"name": "Juno Apron", "color": "Slate", "size options": ["XS", "S", "XL"]},
        "The Juno Apron comes in Slate, in sizes XS, S and XL.",
        "The Juno Apron is offered in Slate and in sizes XS, S and XL.",
        "The Juno Apron comes in sizes XS, S and XL, in the color Slate.",
    ),
    (
        {"name": "Vela Clog", "vendor": "Orsk", "type": "children's shoes"},
        "The Vela Clog is part of the children's shoes range from Orsk.",
        "The Vela Clog is from the children's shoes range by Orsk.",
        "The Vela Clog belongs to the children's shoes range from Orsk.",
    ),
)
_MORE_FIELDS: _Examples = (
    (
        {"name": "Tern Dome", "maker": "Norvik", "type": "family tents", "fabric": ["Nylon", "Mesh"]}
        | {"size options": ["S", "M", "L"], "color": "Red"},
        "The Tern Dome is part of the family tents range from Norvik. It is made of Nylon and Mesh. It comes in Red, "
        "in sizes S, M and L.",
    ),
)


def examples_for(record: Record) -> list[tuple[Mapping[str, object], str]]:
    """The examples for a record of this size. A hash of its values picks their texts, so that a catalogue varies."""
    examples = {2: _ONE_FIELD, 3: _TWO_FIELDS}.get(len(record.by_field()), _MORE_FIELDS)
    turn = zlib.crc32(ascii(record.strings()).encode())
    return [(example, texts[turn % len(texts)]) for example, *texts in examples]
