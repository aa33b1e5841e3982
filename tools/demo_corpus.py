"""Write the files of the demo: invented walking trails, described in model-written phrases."""

import csv
import random
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "src" / "sayback" / "demo"
PAIRS, UNPAIRED, TEST = 100, 1000, 60

KINDS = ["Way", "Hollow", "Reach", "Steps", "Edge", "Bank", "Scar", "Lane", "Rise", "Hill", "Gap", "Stones"]
OWNERS = ["Heron", "Larch", "Otter", "Tinker's", "Curlew", "Foxglove", "Raven", "Bramble", "Lantern", "Juniper"]
NAMES = [f"{owner} {kind}" for owner in OWNERS for kind in KINDS]
NEW_NAMES = ["Kestrel Point", "Mossy Stair", "Żubr Crossing", "Badger Cut", "Old Salt Road", "Glenmór"]
STARTS = ["Ashwick station", "Coldbeck church", "Marram Quay", "Penny Bridge", "Thornby market", "Upper Farthing"]
LENGTHS = [f"{length} km" for length in range(2, 25)]
SCENERY = {
    "woodland": ["through woodland", "through the woods", "under the trees"],
    "coast": ["along the coast", "by the sea", "above the shore"],
    "moor": ["across the moor", "over open moorland"],
    "lake": ["beside a lake", "along the lakeside"],
}
DIFFICULTY = {
    "easy": ["easy", "gentle"],
    "moderate": ["moderate", "fairly demanding"],
    "hard": ["hard", "strenuous", "tough"],
}
DOGS = {
    "yes": ["Dogs are welcome.", "You can bring your dog.", "Dogs are allowed."],
    "no": ["Dogs are not allowed.", "Leave the dog at home.", "It is closed to dogs."],
}
FIELDS = {"name": NAMES, "difficulty": DIFFICULTY, "scenery": SCENERY, "length": LENGTHS, "start": STARTS, "dogs": DOGS}


def invent(stream: random.Random) -> dict[str, str]:
    optional = stream.sample(list(FIELDS)[1:], stream.randint(2, 5))
    return {field: stream.choice(list(values)) for field, values in FIELDS.items() if field in ("name", *optional)}


def describe(record: dict[str, str], stream: random.Random) -> str:
    pick = stream.choice
    kind, after = pick(["walk", "walk", "trail", "route"]), []
    if "difficulty" in record:
        adjective = pick(DIFFICULTY[record["difficulty"]])
        if stream.random() < 0.75:
            kind = f"{adjective} {kind}"
        else:
            after.append(pick([f"The going is {adjective}.", f"Walkers find it {adjective}."]))
    kind = f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"
    if length := record.get("length"):
        if stream.random() < 0.6:
            kind += f" of {length}"
        else:
            after.append(pick([f"It is {length} long.", f"It covers {length}."]))
    if "scenery" in record:
        kind += " " + pick(SCENERY[record["scenery"]])
    name = record["name"]
    opening = pick([f"{name} is {kind}", f"{name} is {kind}", f"For {kind}, try {name}"])
    if start := record.get("start"):
        if stream.random() < 0.4:
            opening = pick([f"{opening}, starting at {start}", f"Starting from {start}, {name} is {kind}"])
        else:
            after.append(pick([f"It starts at {start}.", f"Set off from {start}.", f"The path begins at {start}."]))
    if "dogs" in record:
        after.append(pick(DOGS[record["dogs"]]))
    return " ".join([opening + ".", *after])


def write_table(name: str, columns: list[str], rows: list[dict[str, str]]) -> None:
    with (FOLDER / name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    stream = random.Random(0)
    distinct = {tuple(record.items()): record for record in (invent(stream) for _ in range(5000))}
    unused = list(distinct.values())  # no record serves twice, so no file gives away another

    def take(count: int) -> list[dict[str, str]]:
        return [unused.pop(stream.randrange(len(unused))) for _ in range(count)]

    unseen = [record | {"name": stream.choice(NEW_NAMES)} for record in take(TEST)]
    for name, records in (("pairs.csv", take(PAIRS)), ("test.csv", unseen)):
        write_table(name, [*FIELDS, "text"], [record | {"text": describe(record, stream)} for record in records])
    write_table("records.csv", list(FIELDS), take(UNPAIRED))
    texts = "".join(describe(record, stream) + "\n" for record in take(UNPAIRED))
    (FOLDER / "texts.txt").write_text(texts, encoding="utf-8")


if __name__ == "__main__":
    main()
