from pathlib import Path

import pytest

from sayback.files.reading import read_pairs
from sayback.records.objects import parse_json
from sayback.scoring.slots import score_records
from tests.houses import AREAS, RECORDS, TEXTS, UNPAIRED

TRUTH = {text: record for record, text in UNPAIRED}


@pytest.fixture
def suggest(cli, write):
    write("records.jsonl", RECORDS)
    write("texts.txt", "\n".join(TEXTS))
    return lambda *more: cli("suggest", "--records", "records.jsonl", "--texts", "texts.txt", *more)


def test_a_short_sheet_covers_every_field_and_closed_value_and_is_a_pairs_file(suggest):
    assert suggest("-n", 12, "-o", "sheet.xlsx").status == 0
    pairs = read_pairs("sheet.xlsx")
    corrected = [TRUTH[pair.text] for pair in pairs]
    assert len({pair.text for pair in pairs}) == 12
    assert {field for record in corrected for field in record} == {field for record in RECORDS for field in record}
    assert {record.get("area") for record in corrected} >= set(AREAS)
    assert score_records([pair.record for pair in pairs], list(map(parse_json, corrected)))["f_score"] > 0.6


def test_a_flag_that_no_guess_has_is_named(suggest):
    assert "f7[yes], f7[no]. If no text of the sheet states one" in suggest("-n", 5).err


def test_a_sheet_that_may_hold_corrections_is_not_replaced(suggest, write):
    write("sheet.csv", "mine")
    ran = suggest("-o", "sheet.csv")
    assert (ran.status, "--overwrite" in ran.err, Path("sheet.csv").read_text()) == (2, True, "mine")
