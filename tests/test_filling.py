"""How `parse --fill` spells the values that it adds, and what the judge has to say in that."""

import pytest
import torch

from benchmarks.filling import claims
from sayback.api.parsing import Parsing
from sayback.checking.judge.loading import open_judge
from sayback.checking.judge.protocol import Answer, Token
from sayback.files.item import Item, Pair, Place
from sayback.grounded.fields.parser import FieldParser
from sayback.parsing.gaps import without_gaps
from sayback.parsing.judging import BELIEVED, beliefs, passage_around
from sayback.parsing.spelling import Spellings
from sayback.records import Fact
from sayback.records.objects import parse_json
from sayback.records.schema import Field
from sayback.text.language import ENGLISH, language_of
from tests.test_parsing import StubReader

NUMBER = Field("number")


def spelled(value, cells, field=NUMBER, *, training=(), name="size", language=ENGLISH):
    table, trained = ({name: dict.fromkeys(values, 1)} for values in (cells, training))
    return Spellings({name: field}, table, trained, language).spell(Fact(name, value))


@pytest.mark.parametrize(
    ("value", "cells", "wanted"),
    [
        ("10k", ["5000 mm", "20000 mm"], "10000 mm"),
        ("10,000MM", ["5000 mm", "20000 mm"], "10000 mm"),
        ("10000 mm", ["5,000mm", "20,000mm"], "10,000mm"),
        ("12,500 mm", ["5k", "20k", "15000 mm"], "12.5k"),
        ("1.2kg", ["640 g", "800 g"], "1200 g"),
        ("250 grams", ["1,5 kg", "2 kg"], "0,25 kg"),
        ("2 ft", ["30 cm"], "60.96 cm"),
        ("12.5 EUR", ["€9.90", "€20.00"], "€12.50"),
        ("12 months", ["1 year", "2 years", "3 years"], "1 year"),
        ("36-gb", ["72GB"], "36GB"),
        ("-5 °C", ["-20°C", "10°C"], "-5°C"),
    ],
)
def test_an_amount_is_written_like_its_column(value, cells, wanted):
    assert spelled(value, cells) == wanted


@pytest.mark.parametrize(
    ("value", "cells"),
    [
        ("100 g", ["4 oz"]),  # no decimal is exact
        ("1 TB", ["500 GB"]),
        ("6Gb", ["4 GB"]),
        ("20 CAD", ["$10"]),
        ("1 gallon", ["5 l"]),
        ("1 month", ["14 days"]),
        ("5k", ["8 km", "12 km"]),
        ("2", ["640 g", "1 kg"]),
        ("2 kg", ["3", "4"]),
        ("10.000 mm", ["5000 mm"]),
        ("under 2 kg", ["640 g"]),
        ("2-3 kg", ["640 g"]),
        ("2 l", ["640 g"]),
        ("007", ["12", "13"]),
    ],
)
def test_an_amount_stays_as_it_is_unless_the_change_is_exact_and_certain(value, cells):
    assert spelled(value, cells) == value


def test_a_column_of_bare_numbers_has_its_unit_from_training_or_from_its_name():
    assert spelled("1.2kg", ["640"], Field("number", implied_units=("g",))) == "1200"
    assert spelled("1.2kg", ["640"], name="Weight (g)") == "1200"


def test_digits_are_grouped_as_in_the_texts_language():
    assert spelled("1.200 g", ["0.5 kg"], language=language_of("de")) == "1.2 kg"


def test_the_table_goes_before_training():
    assert spelled("1.2kg", [], training=["640g"]) == "1200g"
    assert spelled("1200 g", ["2 kg"], training=["640g"]) == "1.2 kg"
    assert spelled("gore tex", ["GORE-TEX"], Field(), training=["Gore-Tex"]) == "GORE-TEX"
    assert spelled("gore tex", ["eVent"], Field(), training=["Gore-Tex"]) == "Gore-Tex"


def test_a_model_without_counts_has_its_schema():
    assert spelled("1.2kg", [], Field("number", units=("g",))) == "1200 g"
    assert spelled("THAI", [], Field("closed", values=("Thai",))) == "Thai"


@pytest.mark.parametrize(
    ("value", "cells", "wanted"),
    [
        ("GORE-TEX", ["Nylon", "Merino Wool", "Silk"], "Gore-Tex"),
        ("Merino Wool", ["nylon", "calf leather", "silk"], "merino wool"),
        ("merino wool", ["Nylon", "Calf leather", "Silk"], "Merino wool"),
        ("USB-C", ["Lightning", "Ethernet", "Serial"], "USB-C"),
        ("eVent", ["Nylon", "Wool", "Silk"], "eVent"),
        ("Dell", ["HP", "IBM", "AMD"], "Dell"),
        ("linen", ["Nylon", "wool", "Silk"], "linen"),
        ("1 1/2", ["11/2", "Small", "Large"], "1 1/2"),
    ],
)
def test_a_new_value_gets_its_columns_letter_case(value, cells, wanted):
    assert spelled(value, cells, Field()) == wanted


def test_a_flag_is_spelled_like_its_column():
    assert spelled("no", ["TRUE", "FALSE"], Field("flag", values=("yes", "no"))) == "FALSE"


class ValueJudge:
    """Believes each of some values with a probability, and all others surely."""

    def __init__(self, **chances):
        self.chances, self.asked = chances, []

    def ask(self, questions):
        self.asked += questions
        return [self.answer(*question) for question in questions]

    def answer(self, line, text):
        value = (text.rstrip(".") if "description: " in line.text else line.text).rpartition(": ")[2]
        chance = self.chances.get(value, 1.0)
        return Answer([Token(0, len(text), 0, 1 - chance, 0, ())], {leaf.path: chance for leaf in line.leaves})


def filled(records, text, *found, judge=None, min_score=0.0, size=8, cells=None):
    parsing = Parsing(FieldParser(StubReader(found), ENGLISH), 1, True, min_score)
    items = (Item(place="", record=parse_json(record), text=text) for record in records)
    return list(parsing.fill(items, cells, {}, lambda _: judge, size))


DRESS, COLOURS = "Wear this Olive dress with a Tan belt.", [("colour", "Tan"), ("colour", "Olive")]


@pytest.mark.parametrize("size", [1, 8])
def test_a_later_row_sets_the_spelling_whatever_the_chunks(size):
    first, _ = filled([{"name": "A"}, {"colour": "off-white"}], "In OFF WHITE.", ("colour", "OFF WHITE"), size=size)
    assert first.record == {"name": "A", "colour": "off-white"}
    assert [(found["value"], found["found"]) for found in first.to_dict()["evidence"]] == [("off-white", "OFF WHITE")]


def test_a_part_of_a_table_takes_the_cells_of_the_whole():
    (result,) = filled([{"name": "A"}], DRESS, ("colour", "Olive"), cells={"Colour": {"olive": 1}})
    assert result.record["colour"] == "olive"


def test_another_spelling_of_a_cell_is_no_disagreement():
    (result,) = filled([{"code": "10000 mm"}], "Rated 10k.", ("code", "10k"))
    assert result.problems == []


def test_a_rejected_value_is_reported_and_its_rival_is_filled_in():
    (result,) = filled([{"name": "Shift"}], DRESS, *COLOURS, judge=ValueJudge(Tan=0.1))
    assert result.record == {"name": "Shift", "colour": "Olive"}
    assert [(p.kind, p.field, p.found, p.witness) for p in result.problems] == [
        ("unsupported", "colour", "Tan", "judge")
    ]
    assert [found.value for found in result.evidence] == ["Olive"]


def test_a_rejected_value_disagrees_with_no_cell():
    (result,) = filled([{"colour": "Olive"}], DRESS, COLOURS[0], judge=ValueJudge(Tan=0.1))
    assert result.problems == []


def test_the_judges_doubt_lowers_the_score():
    (kept,) = filled([{"name": "Shift"}], DRESS, COLOURS[0], judge=ValueJudge(Tan=0.8))
    (dropped,) = filled([{"name": "Shift"}], DRESS, COLOURS[0], judge=ValueJudge(Tan=0.8), min_score=0.9)
    assert [found.score for found in kept.evidence] == [0.8]
    assert dropped.record == {"name": "Shift"}


def test_the_judge_is_asked_once_for_a_sure_value_and_never_for_a_given_one():
    judge = ValueJudge()
    filled([{"name": "Shift"}, {"colour": "tan"}], DRESS, COLOURS[0], judge=judge)
    assert [question.line.text for question in judge.asked] == ["name: Shift; colour: Tan"]


def test_the_judge_reads_only_near_a_value():
    text = "word " * 2000 + "Tan" + " word" * 2000
    passage = passage_around(text, text.index("Tan"), text.index("Tan") + 3)
    assert "Tan" in passage
    assert len(passage) < 1000


def test_the_shipped_judge_stops_most_traps_and_few_true_values(shipped):
    judge, true, false = open_judge(shipped, ENGLISH, torch.device("cpu")), claims("true")[:20], claims("false")[:20]
    believed = beliefs(judge, true + false)
    assert sum(believed[claim] >= BELIEVED for claim in true) >= 18
    assert sum(believed[claim] < BELIEVED for claim in false) >= 16


def test_a_product_whose_text_has_what_its_cell_lacks_is_not_learned_from():
    rows = [("Orlo", "Leather", "leather"), ("Wren", "Canvas", "canvas"), ("Tern", "", "canvas"), ("Skua", "", "note")]
    pairs = [
        Pair(parse_json({"name": name, "material": material}), f"A bag of {word}.", Place("export"))
        for name, material, word in rows
    ]
    assert without_gaps(pairs) == [pairs[0], pairs[1], pairs[3]]
