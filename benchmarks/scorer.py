"""How far `sayback score` is from the E2E challenge's published scores, on its released outputs."""

import argparse
import csv
from pathlib import Path

from sayback.files.reading import read_items
from sayback.scoring.alignment import align
from sayback.scoring.texts import score_texts

COLUMNS = {"bleu": "BLEU", "rouge_l": "ROUGE_L", "meteor": "METEOR"}


def differences(outputs: Path, references: Path, *, with_meteor: bool) -> dict[str, dict[str, float]]:
    """For each released system, each of our scores less the published one."""
    gold = list(read_items(references, "pairs"))
    with (outputs / "published-scores.tsv").open(encoding="utf-8") as file:
        systems = [row for row in csv.DictReader(file, delimiter="\t") if row["file"]]
    found = {}
    for system in systems:
        aligned = align(list(read_items(outputs / system["file"], "pairs")), gold)
        scores = score_texts(*aligned, with_meteor=with_meteor)
        found[Path(system["file"]).stem] = {
            name: scores[name] - float(system[column]) for name, column in COLUMNS.items() if scores[name] is not None
        }
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", type=Path, help="a folder with published-scores.tsv and the files that it names")
    parser.add_argument("references", type=Path, help="the corpus's testset_w_refs.csv")
    parser.add_argument("--no-meteor", action="store_true")
    arguments = parser.parse_args()
    found = differences(arguments.outputs, arguments.references, with_meteor=not arguments.no_meteor)
    for system, gaps in found.items():
        print(f"{system:<10}", *(f"{name} {gap:+.5f}" for name, gap in gaps.items()))
    for name in next(iter(found.values())):
        print(f"largest difference in {name}: {max(abs(gaps[name]) for gaps in found.values()):.5f}")


if __name__ == "__main__":
    main()
