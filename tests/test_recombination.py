"""The record cycle's records, in which no fact can be guessed from the others."""

import random
from itertools import product

import pytest

import sayback
from sayback.joint.training.recombination import Recombiner
from sayback.records import Fact, Record
from sayback.records.objects import parse_json
from tests.corpus import PAIRS, RECORDS, TEXTS, TINY

BOATS = [
    parse_json(each)
    for each in (
        {"boat": "Wren", "hull": "red", "crew": ["Ada", "Bo"]},
        {"boat": "Skua", "hull": "blue", "crew": ["Cy"]},
        {"boat": "Tern"},
    )
]


def variations(record, records=BOATS, dropout=0.3, swap=1.0):
    recombiner, stream = Recombiner(records, dropout, swap), random.Random(0)
    return {recombiner.vary(record, stream) for _ in range(1000)}


def test_every_mix_of_the_records_fields_comes_and_a_list_stays_whole():
    mixes = product(["Wren", "Skua", "Tern"], ["red", "blue", None], [["Ada", "Bo"], ["Cy"], None])
    expected = {parse_json(dict(zip(("boat", "hull", "crew"), mix, strict=True))) for mix in mixes}
    assert variations(BOATS[0]) == expected


def test_at_0_the_records_are_the_papers():
    assert variations(BOATS[0], dropout=0, swap=0) == {BOATS[0]}


def test_a_record_never_ends_up_empty():
    records = [parse_json({"hull": "red"}), parse_json({"berth": "north"})]
    assert variations(records[0], records, dropout=0.9) == {records[0]}


def test_triples_stay_as_they_are():
    records = [Record((Fact("river", name, town),)) for name, town in (("Lee", "Pell"), ("Ure", "Marl"))]
    assert variations(records[0], records) == {records[0]}


@pytest.mark.parametrize(("settings", "is_recombined"), [({}, True), ({"field_dropout": 0, "value_swap": 0}, False)])
def test_the_record_cycle_reads_records_that_the_data_lacks(settings, is_recombined):
    seen, unpaired = [], [RECORDS[0], RECORDS[7]]
    config = TINY | {"joint": {"warm_up_epochs": 0, "gamma": 0} | settings}

    def reward(record, _):
        seen.append(record)
        return 0

    sayback.train(PAIRS, unpaired, TEXTS, method="joint", steps=4, config=config, reward=reward, quiet=True)
    assert seen
    assert any(record not in unpaired for record in seen) == is_recombined
