"""Write examples/products.csv: an invented shop's export, in Shopify's layout. It is model-written."""

import csv
import random
from itertools import product
from pathlib import Path

NAMES = "Alder Brae Corrie Dunlin Ember Fallow Garth Heron Isla Juniper Kestrel Larch Merlin Nettle Osier Pipit"
TYPES = "backpack", "tote", "holdall", "satchel", "overnight bag"
VENDORS = "Norvik", "Tamsin & Co", "Hale Supply", "Orlo Works"
COLOURS = "black", "olive", "navy", "sand", "rust", "grey"
MATERIALS = "canvas", "leather", "nylon", "waxed cotton"
DETAILS = "It has a padded laptop sleeve.", "The strap can be taken off.", "There is a key clip inside."  # in no column
HEADER = [
    *("Handle", "Title", "Body (HTML)", "Vendor", "Type", "Published", "Status"),
    *("Option1 Name", "Option1 Value", "Option2 Name", "Option2 Value", "Variant Price", "Cost per item"),
]


def main() -> None:
    stream = random.Random(0)
    with (Path(__file__).parents[1] / "examples" / "products.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(HEADER)
        for number, words in enumerate(product(NAMES.split(), ("Trail", "City", "Coast", "Field", "Ridge"))):
            title, kind, vendor = " ".join(words), stream.choice(TYPES), stream.choice(VENDORS)
            colours, material = stream.sample(COLOURS, stream.randint(1, 3)), stream.choice(MATERIALS)
            denial = f" It is not {material}." if number % 20 == 7 else ""
            body = f"<p>Meet your perfect {kind}, from {vendor}.{denial} {DETAILS[number % 3]} Ships in a day.</p>"
            body = "" if number % 20 >= 15 else body
            handle, price = title.lower().replace(" ", "-"), stream.randrange(40, 200, 5)
            first = [handle, title, body, vendor, kind, "TRUE", "active", "Color", colours[0], "Material", material]
            others = ([handle, *[""] * 7, colour, "", material] for colour in colours[1:])
            writer.writerows([*row, price, price // 2] for row in (first, *others))


if __name__ == "__main__":
    main()
