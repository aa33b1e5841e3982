"""The two files that the shop's system exports, saved as a German Excel saves them."""

import csv
import random
from pathlib import Path

from benchmarks.shop.catalogue import COLUMNS, article
from benchmarks.shop.descriptions import describe


def write_export(folder: Path, articles: int, described: int, seed: int) -> tuple[Path, Path]:
    """The first `described` articles have a description."""
    stream = random.Random(seed)
    rows = [article(number, stream) for number in range(1, articles + 1)]
    cells = [[row.get(column, stream.choice(["", "", "", "k. A."])) for column in COLUMNS] for row in rows]
    texts = [[row["Artikelnummer"], describe(row, stream)] for row in rows[:described]]
    stream.shuffle(texts)
    tables = {
        folder / "artikel.csv": [
            ["Artikelexport vom 01.12.2025"],
            [],
            COLUMNS,
            *([" | ".join(cell) if isinstance(cell, list) else cell for cell in row] for row in cells),
        ],
        folder / "texte.csv": [["Artikelnummer", "Beschreibung"], *texts],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for path, table in tables.items():
        with path.open("w", encoding="cp1252", newline="") as file:
            csv.writer(file, delimiter=";").writerows(table)
    first, second = tables
    return first, second
