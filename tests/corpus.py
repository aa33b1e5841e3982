"""A corpus and a network small enough for tests."""

from itertools import product

AWKWARD = "Echo: Part 2 | A, B [beta] </s>"
RECORDS = [
    {"boat": boat, "hull": hull, "berth": berth}
    for boat, hull, berth in product(["Wren", "Skua", "Tern", AWKWARD], ["red", "blue"], ["north", "south"])
]
TEXTS = [f"{record['boat']} is {record['hull']} and lies to the {record['berth']}." for record in RECORDS]
PAIRS = [record | {"text": text} for record, text in zip(RECORDS, TEXTS, strict=True)]

TINY = {
    "network": {"embedding": 24, "hidden": 48, "encoder_layers": 1, "decoder_layers": 1, "dropout": 0.1},
    "training": {"learning_rate": 0.01, "batch_size": 4, "validate_every": 4, "average": 0.9},
    "tokens": {"min_count": 2},
    "joint": {"warm_up_epochs": 1},
}
TINY_TOML = "".join(
    f"[{section}]\n" + "".join(f"{name} = {value}\n" for name, value in table.items())
    for section, table in TINY.items()
)
