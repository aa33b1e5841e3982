"""From a writer's texts to the pairs that a model learns from."""

import random

import pytest

from sayback.files.item import Item, Pair, Place
from sayback.records import Record
from sayback.records.objects import parse_json
from sayback.text.language import ENGLISH, language_of
from sayback.training.delexicalising import delexicalise
from sayback.training.distillation import Teacher, choose_records
from sayback.training.relexicalising import relexicalise

COLOURS = ["Red", "Teal", "Sand", "Olive", "Plum", "Linen"]


def lamps(count=60):
    stream = random.Random(0)
    return [
        parse_json(
            {
                "name": f"Lamp{number}",
                "maker": f"Maker{number % 7}",
                "colour": stream.sample(COLOURS, stream.choice([1, 2, 5])),
                "dimmable": stream.choice(["yes", "no"]),
            }
        )
        for number in range(count)
    ]


def listed(values):
    return " and ".join(filter(None, [", ".join(values[:-1]), values[-1]]))


def weak_writer(records, most_fields=3):
    """It fails at whole records."""
    texts = []
    for fields in (record.by_field() for record in records):
        clauses = [f"is sold by {maker}" for maker in fields.get("maker", ())]
        if colours := fields.get("colour"):
            clauses.append(f"comes in {listed(colours)}")
        clauses += ["can be dimmed" if value == "yes" else "has no dimmer" for value in fields.get("dimmable", ())]
        texts.append(f"The {fields['name'][0]} {' and '.join(clauses)}." if len(fields) <= most_fields else None)
    return texts


def taught_by(write, records, count=200):
    items = [Item(record, None, Place("r")) for record in records]
    return Teacher(write, {}, count, 0, None, print, may_split=True).distil(items)


def whole(taught, fields):
    """Some pairs are for parts of records."""
    return [pair for pair in taught.pairs if len(pair.record.by_field()) == fields]


def test_the_chosen_records_have_each_field_and_recurring_value():
    common = [{"name": f"N{number}", "type": "bag"} for number in range(200)]
    rare = [{"name": name, "type": "hat"} for name in "AB"] + [{"name": name, "size": "M"} for name in "CD"]
    chosen = choose_records(list(map(parse_json, common + rare)), 24, seed=0)
    assert {(fact.field, fact.value) for record in chosen for fact in record} >= {("type", "hat"), ("size", "M")}
    assert len(set(chosen)) == 24


def test_an_interrupted_teacher_is_not_asked_twice(tmp_path):
    items, asked = [Item(parse_json({"name": f"N{number}"}), None, Place("r")) for number in range(50)], []

    def write(records, most=50):
        if len(asked) + len(records) > most:
            raise KeyboardInterrupt
        asked.extend(records)
        return [record.facts[0].value for record in records]

    def teach(write, style="dry"):
        return Teacher(write, {"style": style}, 50, 0, tmp_path, print).distil(items)

    with pytest.raises(KeyboardInterrupt):
        teach(lambda records: write(records, 49))
    with (tmp_path / "training" / "written.jsonl").open("a") as file:
        file.write('{"record": {"na')
    assert len({pair.record for pair in teach(write).pairs}) == 50
    assert len(asked) == len(set(asked)) == 50
    with pytest.raises(KeyboardInterrupt):
        teach(write, "warm")


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"colour": ["Red", "Teal"]}, "The Lumi Dress comes in both Red and Teal."),
        ({"colour": ["Red", "Teal", "Sand"]}, "The Lumi Dress has three colours: Red, Teal and Sand."),
        ({"colour": "Red"}, "The Lumi Dress comes in Red, as a dress should."),
        ({"colour": "Red"}, "The Lumi Dress are in Red."),
        ({"pockets": "1"}, "The Lumi Dress has 1 pocket."),
    ],
)
def test_a_text_whose_words_fit_only_its_own_values_is_no_template(fields, text):
    assert delexicalise(parse_json({"name": "Lumi Dress", **fields}), text, ENGLISH) is None


@pytest.mark.parametrize(
    ("name", "type_", "text"),
    [
        ("Orlo", "Helmets", "Orlo is a helmet. It comes in Red."),
        ("Orlo", "Ski Bindings", "Orlo is a pair of ski bindings. It comes in Red."),
        ("Tie Trousers", "Pants", "Tie Trousers are pants. They come in Red."),
    ],
)
def test_an_english_text_becomes_a_neutral_template(name, type_, text):
    template = delexicalise(parse_json({"name": name, "type": type_, "colour": "Red"}), text, ENGLISH)
    assert template == (["", " is a ", ". It comes in ", "."], ["name", "type", "colour"])


def test_a_value_that_would_not_agree_with_its_article_is_no_slot():
    assert delexicalise(parse_json({"name": "Orlo", "style": "tee"}), "Orlo is a tee.", ENGLISH).slots == ["name"]
    record = parse_json({"name": "Orlo", "type": "knitwear"})
    assert delexicalise(record, "Orlo is a knitwear item.", ENGLISH).slots == ["name"]
    german = parse_json({"name": "Orlo", "Art": "Tasche"})
    assert delexicalise(german, "Die Orlo ist eine Tasche.", language_of("de")).slots == ["name"]


def test_a_text_takes_other_records_values_and_keeps_its_own_flag():
    record = parse_json({"name": "Orlo", "colour": ["Red", "Blue"], "dimmable": "yes"})
    pair = Pair(record, "Orlo comes in red or blue, and can be dimmed.", Place("r"))
    taught = relexicalise([pair], lamps(), ENGLISH, seed=0)
    assert taught.copied == {"name", "colour"}
    assert {len(each.record.by_field()["colour"]) for each in taught.pairs} == {2, 5}
    for fields, text in ((each.record.by_field(), each.text) for each in taught.pairs):
        assert text == f"{fields['name'][0]} comes in {listed(fields['colour'])}, and can be dimmed."
        assert fields["dimmable"] == ["yes"]


def test_a_weak_writers_sentences_are_strung_into_whole_texts():
    records = lamps()
    taught = taught_by(weak_writer, records)
    assert taught.copied == {"name", "maker", "colour"}
    assert {pair.record for pair in whole(taught, 4)} == set(records)
    for fields, text in ((pair.record.by_field(), pair.text) for pair in whole(taught, 4)):
        assert text.startswith(f"The {fields['name'][0]} is sold by {fields['maker'][0]}")
        assert text.count(fields["name"][0]) == 1
        assert ". It " in text
        assert f"comes in {listed(fields['colour'])}" in text
        assert text.endswith("can be dimmed." if fields["dimmable"] == ["yes"] else "has no dimmer.")


def test_a_part_has_a_neutral_name_and_short_lists():
    asked = []

    def write(records):
        asked.extend(fields for fields in map(Record.by_field, records) if len(fields) <= 3)
        return weak_writer(records)

    taught_by(write, lamps())
    assert {fields["name"][0] for fields in asked} == {"Arden"}
    assert max(len(fields.get("colour", ())) for fields in asked) == 3


def test_a_wording_with_a_claim_of_its_own_gives_way_to_the_plain_statement():
    def write(parts):
        texts = [
            text if len(part.by_field()) == 2 else None for part, text in zip(parts, weak_writer(parts), strict=True)
        ]
        return [text and text.replace("is sold by", "has as its sole maker") for text in texts]

    texts = [pair.text for pair in taught_by(write, lamps()).pairs if "maker" in pair.record.by_field()]
    assert texts
    assert all(text.startswith("The maker of ") for text in texts)


def test_a_verb_is_not_said_twice_running():
    records = [parse_json({"name": f"Lamp{n}", "shade": COLOURS[n % 5], "bulb": f"E{n % 4}"}) for n in range(30)]

    def write(parts):
        return [f"The Arden comes in {part.facts[1].value}." if len(part) == 2 else None for part in parts]

    texts = [pair.text for pair in whole(taught_by(write, records), 3)]
    assert texts
    assert all(text.count("comes") == 1 and " and in E" in text for text in texts)


def test_a_field_whose_values_end_the_names_is_said_as_a_type():
    kinds = [(f"Orlo{number}", ["Stool", "Bench"][number % 2], COLOURS[number % 5]) for number in range(20)]
    records = [parse_json({"name": f"{name} {kind}", "form": kind, "colour": colour}) for name, kind, colour in kinds]

    def write(parts):
        return [
            text if len(part) == 2 and "comes" in text else None
            for part, text in zip(parts, weak_writer(parts), strict=True)
        ]

    pairs = whole(taught_by(write, records), 3)
    assert pairs
    assert all(f" is a {pair.record.by_field()['form'][0]}" in pair.text for pair in pairs)


def test_a_wording_that_came_for_just_one_value_is_not_learned():
    slips = []

    def write(records):
        texts = [text and text.replace("comes in Linen.", "is made of Linen.") for text in weak_writer(records)]
        slips.extend(text for text in texts if text and "made of" in text)
        return texts

    assert not any("made of" in pair.text for pair in taught_by(write, lamps()).pairs)
    assert slips


def test_a_text_that_failed_is_not_asked_for_again_but_one_that_never_came_is(tmp_path):
    items, asked = [Item(parse_json({"name": name}), None, Place("r")) for name in ("Good", "Bad", "Lost")], []

    def write(records):
        asked.extend(names := [record.facts[0].value for record in records])
        return [{"Good": "Good.", "Bad": "", "Lost": None}[name] for name in names]

    for _ in range(2):
        Teacher(write, {}, 3, 0, tmp_path, print).distil(items)
    assert sorted(asked) == ["Bad", "Good", "Lost", "Lost"]


def test_a_writer_that_manages_whole_records_is_asked_about_no_part():
    asked = []

    def write(records):
        asked.extend(records)
        return weak_writer(records, most_fields=4)

    taught_by(write, records := lamps())
    assert sorted(asked, key=str) == sorted(records, key=str)
