"""A model-written corpus with every kind of field, under names that give nothing away."""

import random

FIRST = ["Pell", "Orlo", "Ash", "Brook", "Cole", "Dun", "Elm", "Fern", "Gale", "Holt", "Ivy", "Kerr", "Lark"]
SECOND = ["House", "Mills", "Lodge", "Court", "Barn", "Grange", "Croft", "Hall"]
PEOPLE = [f"{given} {family}" for given in ("Ada", "Bo", "Cy", "Di", "Eve", "Flo") for family in FIRST]
AREAS = {"riverside": ["by the river", "by the riverside"], "old town": ["in the old town"], "hills": ["in the hills"]}
PETS = {"yes": ["It is pet friendly.", "Pets are allowed."], "no": ["It is not pet friendly.", "Pets are not allowed."]}


def listed(items):
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 1 else items)


def house(stream):
    """A name and one to three more fields, and a text that states them."""
    pick, chosen = stream.choice, stream.sample(range(8), stream.randint(1, 3))
    record = {"name": f"{pick(FIRST)} {pick(SECOND)}"}
    opening, rest = record["name"], []
    if 0 in chosen:
        record["founded"] = str(stream.randint(1700, 1999))
        opening += f", founded in {record['founded']},"
    if 1 in chosen:
        record["area"] = pick(list(AREAS))
    opening += f" is {pick(AREAS[record['area']])}." if "area" in record else " is a house."
    if 2 in chosen:
        record |= {"beds": str(stream.randint(2, 6)), "baths": str(stream.randint(2, 4))}
        rest.append(f"It has {record['beds']} bedrooms{pick([',', ' and'])} {record['baths']} bathrooms.")
    if 3 in chosen:
        record["price"] = str(thousands := stream.randint(100, 900)) + "000"
        rest.append(pick([f"It costs £{thousands}k.", f"It costs £{thousands},000."]))
    if 4 in chosen:
        record["f7"] = pick(list(PETS))
        rest.append(pick(PETS[record["f7"]]))
    if 5 in chosen:
        record["owners"] = stream.sample(PEOPLE, stream.randint(1, 3))
        rest.append(f"It belongs to {listed(record['owners'])}.")
    if 6 in chosen:
        record["door"] = f"{stream.randint(70, 140)} cm"
        rest.append(f"The door is {record['door']} wide.")
    if 7 in chosen:
        record["material"] = ", ".join(materials := stream.sample(["stone", "brick", "timber"], stream.randint(1, 2)))
        rest.append(f"It is built of {listed(materials)}.")
    return record, " ".join([opening, *rest])


def houses(count, seed):
    stream = random.Random(seed)
    return [house(stream) for _ in range(count)]


PAIRS, UNPAIRED = houses(120, seed=0), houses(1400, seed=1)
RECORDS, TEXTS = [record for record, _ in UNPAIRED[:700]], [text for _, text in UNPAIRED[700:]]
MISLABELLED = {"name": "Fern Barn", "area": "hills"}, "Fern Barn is in the old town."
