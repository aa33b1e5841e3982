import csv
from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayback import Result
from sayback.files import columns
from sayback.files.atomic import replacing
from sayback.files.reading import read_items, read_records
from sayback.files.writing import write_rows
from sayback.records import Fact, Record
from sayback.records.objects import format_json
from tests.corpus import AWKWARD
from tests.strategies import records

ENDINGS = [".jsonl", ".json", ".csv", ".tsv", ".txt", ".csv.gz", ".xlsx", ".parquet"]


def write_results(path, pool, text="A text."):
    rows = [{"record": format_json(record), "text": text, "verified": False, "problems": []} for record in pool]
    write_rows(path, rows, "record")


@pytest.mark.parametrize("ending", ENDINGS)
@given(pool=st.lists(records.filter(len), min_size=1, max_size=3))
def test_records_survive_every_format(tmp_path_factory, ending, pool):
    path = tmp_path_factory.getbasetemp() / f"survives{ending}"
    write_results(path, pool)
    assert [record.key() for record in read_records(path)] == [record.key() for record in pool]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_value_full_of_syntax_survives(tmp_path, ending):
    record = Record((Fact("title", AWKWARD),))
    write_results(tmp_path / f"a{ending}", [record], AWKWARD)
    (item,) = read_items(tmp_path / f"a{ending}")
    assert (item.record, item.text) == (record, None if ending == ".txt" else AWKWARD)


def test_a_formula_stays_text_in_a_table(tmp_path):
    formula = '=HYPERLINK("x")'
    record = Record((Fact("@act", formula), Fact("change", "-0.07")))
    write_results(tmp_path / "a.csv", [record], formula)
    header, row = csv.reader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (header[0], row[:3]) == ("'@act", [f"'{formula}", "-0.07", f"'{formula}"])
    (item,) = read_items(tmp_path / "a.csv")
    assert (item.record, item.text) == (record, formula)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write, tmp_path):
    path = write("a.txt", "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as temporary:
        temporary.write_text("ne")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.txt", "old")]


def test_readers_know_every_key_of_a_result():
    known = {columns.RECORD, columns.TEXT, *columns.RESULT_KEYS, *columns.VERDICT_KEYS}
    assert known == {field.name for field in fields(Result)}


def test_a_result_is_written_with_each_of_its_fields_in_a_fixed_order():
    result = Result(
        record={}, text="", verified=True, score=1.0, allowed=[], writer="", variants=[], kept={"id": "7"}, attempts=[]
    )
    order = "record text verified problems allowed variants writer score evidence attempts checked_by kept"
    assert " ".join(result.to_dict()) == order
    assert result.to_dict().keys() == {field.name for field in fields(Result)}
