from decimal import Decimal

import pytest

from sayback import SaybackError
from sayback.files.reading import read_pairs
from sayback.records.objects import parse_json
from sayback.records.schema import learn_schema
from sayback.text.numbers import find_quantities, parse_quantity
from tests.houses import houses


def kinds(pairs, overrides=None):
    schema = learn_schema([record for record, _ in pairs], pairs, overrides)
    return {name: field.kind + " list" * field.is_list for name, field in schema.items()}


HOUSES = [(parse_json(record), text) for record, text in houses(300, seed=0)]


def test_each_kind_is_learned():
    numbers = dict.fromkeys(["founded", "beds", "baths", "price", "door"], "number")
    others = {"name": "open", "area": "closed", "f7": "flag", "owners": "open list", "material": "closed list"}
    assert kinds(HOUSES) == numbers | others


def test_a_comma_alone_makes_no_list():
    dates = [f"June {day}, {2018 + day % 2}" for day in range(1, 9)] * 5
    assert kinds([(parse_json({"date": date}), f"Out on {date}.") for date in dates]) == {"date": "open"}


def test_the_config_overrides_what_is_learned():
    assert kinds(HOUSES, {"area": {"kind": "open"}, "material": {"is_list": False}}).items() >= {
        ("area", "open"),
        ("material", "closed"),
    }
    for wrong, message in [({"aera": {}}, "no record has"), ({"area": {"kind": "ajar"}}, "no kind 'ajar'")]:
        with pytest.raises(SaybackError, match=message):
            kinds(HOUSES, wrong)


def test_the_public_corpora_need_no_setting(corpora):
    def learned(path):
        return kinds([(pair.record, pair.text) for pair in read_pairs(corpora / path)]).items()

    assert learned("viggo/train.csv.gz") >= {
        ("name", "open"),
        ("release_year", "number"),
        ("exp_release_date", "open"),
        ("genres", "closed list"),
        ("esrb", "closed"),
        ("has_multiplayer", "flag"),
    }


@pytest.mark.parametrize(
    ("value", "amount", "unit"),
    [
        ("£450k", "450000", "£"),
        ("three", "3", ""),
        ("1.299,00", "1299", ""),
        ("1,204,000.50", "1204000.5", ""),
        ("-0.07", "-0.07", ""),
        ("4,5 €", "4.5", "€"),
        ("120cm", "120", "cm"),
        ("2 million", "2000000", ""),
        ("12 Stück", "12", "stück"),
    ],
)
def test_a_number_is_its_amount_and_unit(value, amount, unit):
    assert parse_quantity(value) == (Decimal(amount), unit)


@pytest.mark.parametrize("value", ["07:30", "00420", "1e5", "5 out of 5", "£20-25", "1.2.3", "", "someone"])
def test_what_is_not_one_quantity(value):
    assert parse_quantity(value) is None


def test_the_decimal_mark_settles_only_what_is_ambiguous():
    assert [parse_quantity("1.299", mark).amount for mark in ".,"] == [Decimal("1.299"), 1299]
    assert parse_quantity("2.5", ",").amount == Decimal("2.5")


def test_a_range_holds_no_negative_number():
    assert [found.quantity.amount for found in find_quantities("From 20-25, or -3.")] == [20, 25, -3]


@pytest.mark.parametrize(
    ("values", "kind"),
    [(["0", "1"], "number"), (["A", "A+", "B"], "open"), (["$", "$$"], "open"), (["no", "yes"], "flag")],
)
def test_what_texts_spell_out_as_a_count_or_a_code_is_copied(values, kind):
    pairs = [(parse_json({"id": f"n{n}", "it": value}), f"It has {value}.") for n in range(30) for value in values]
    assert learn_schema([record for record, _ in pairs], pairs)["it"].kind == kind
