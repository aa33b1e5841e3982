"""A user's file, written back with its changes. The sample rows are model-written."""

import datetime
import gzip
import io
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from sayback import Input
from sayback.errors import SaybackError
from sayback.files.reading import read_items
from sayback.files.revising.changes import Change
from sayback.files.revising.file import revise

NEW = Change(text="New.", values={"price": "2.50"})


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.csv", "Spring list\n\nprice;text\n1,5;Old.\n2;Old.\n", "Spring list\n\nprice;text\n1,5;Old.\n2.50;New.\n"),
        ("a.csv", '\ufeffPrice,Text\r\n1,"A,\nB"\r\n2,Old.\r\n', '\ufeffPrice,Text\r\n1,"A,\nB"\r\n2.50,New.\r\n'),
        ("a.csv", "sep=|\nprice|text\n1|Old.\n2|Old.\n", "sep=|\nprice|text\n1|Old.\n2.50|New.\n"),
        ("a.tsv", "price\n1\n2\n", "price\ttext\n1\t\n2.50\tNew.\n"),
        ("a.csv", "mr,ref\nprice[1],Old.\nprice[2],Old.\n", "mr,ref\nprice[1],Old.\nprice[2.50],New.\n"),
        ("a.jsonl", '{"price": 1.0}\n{"price": 2}\n', '{"price": 1.0}\n{"price": 2.50, "text": "New."}\n'),
        (
            "a.json",
            '{"rows": [{"record": {"price": 1}}, {"record": {"price": "2"}}]}',
            '{"rows": [\n{"record": {"price": 1}},\n{"record": {"price": "2.50"}, "text": "New."}\n]}\n',
        ),
    ],
)
def test_a_file_of_text_keeps_its_form(write, name, before, after):
    change = Change(NEW.text, {"Price": "2.50"}) if "Price" in before else NEW
    assert revise(Input(write(name, before)), [Change(), change]).content.decode() == after


@pytest.mark.parametrize(
    ("encoding", "text", "written_in"),
    [("cp1252", "Café.", "cp1252"), ("utf-16", "Café.", "utf-16"), ("cp1252", "Кафе.", "utf-8-sig")],
)
def test_the_encoding_stays_if_it_can_hold_the_changes(write, encoding, text, written_in):
    path = write("a.csv.gz", gzip.compress("name,text\nÉ,Old.\n".encode(encoding)))
    revised = revise(Input(path, encoding=encoding), [Change(text)])
    assert revised == (f"name,text\nÉ,{text}\n".encode(written_in), ".csv")


@pytest.mark.parametrize(
    ("before", "layout", "after"),
    [
        ("tags,text\na|b|c,T\n", {"list_separator": "|"}, "tags,text\nx|c,T\n"),
        ("tags1,tags2,tags3,text\na,b,c,T\n", {"numbered": True}, "tags1,tags2,tags3,text\nx,c,,T\n"),
        ("tags,tags,tags,text\na,b,c,T\n", {}, "tags,tags,tags,text\nx,c,,T\n"),
        ('tags,text\n"[""a"", ""b"", ""c""]",T\n', {}, 'tags,text\n"[""x"", ""c""]",T\n'),
    ],
)
def test_a_list_keeps_its_notation_and_loses_what_was_emptied(write, before, layout, after):
    change = Change(values={"tags": ["x", None, "c"]})
    assert revise(Input(write("a.csv", before), **layout), [change]).content.decode() == after


def test_triples_are_changed_by_index_and_can_be_given_to_a_bare_text(write):
    triples = [["Up", "year", "2009"]]
    rows = [{"record": [["Up", "year", "1999"]], "text": "A."}, {"text": "B."}]
    revised = revise(Input(write("a.jsonl", rows)), [Change(values={"0": triples[0]}), Change(record=triples)])
    first, second = read_items(write("b.jsonl", revised.content), "pairs")
    assert json.loads(revised.content.splitlines()[0])["record"] == triples
    assert second.record == first.record


def test_plain_lines_come_back_as_a_table(write):
    revised = revise(Input(write("a.txt", "It is red.\n")), [Change(values={"colour": "red"}, notes={"note": "ok"})])
    assert revised == ("\ufefftext,colour,note\r\nIt is red.,red,ok\r\n".encode(), ".csv")


def test_a_workbook_keeps_its_other_sheets_and_styles_and_runs_no_new_formula(write):
    book = openpyxl.Workbook()
    for cells in (["name", "price", "text"], ["Mug", 1.5, "Old."], [None, 2, "Old."]):
        book.active.append(cells)
    book.active.merge_cells("A2:A3")
    book.active["C3"].font = openpyxl.styles.Font(bold=True)
    book.create_sheet("Sums")["A1"] = "=1+1"
    book.save(before := io.BytesIO())
    changes = [Change(notes={"note": "<ok>"}), Change("=A1", {"name": "Cup"})]
    after = openpyxl.load_workbook(io.BytesIO(revise(Input(write("a.xlsx", before.getvalue())), changes).content))
    assert list(after.active.values) == [
        ("name", "price", "text", "note"),
        ("Mug", 1.5, "Old.", "<ok>"),
        ("Cup", 2, "=A1", None),
    ]
    assert after.active["C3"].data_type == "s"
    assert after.active["C3"].font.bold
    assert after["Sums"]["A1"].value == "=1+1"


@pytest.mark.parametrize(("price", "prices"), [("3", [1, 3]), ("2.5", ["1", "2.5"])])
def test_a_parquet_column_keeps_its_type_if_the_new_value_fits(write, price, prices):
    pyarrow.parquet.write_table(pyarrow.table({"price": [1, 2], "text": ["A.", "B."]}), before := io.BytesIO())
    revised = revise(Input(write("a.parquet", before.getvalue())), [Change(), Change(values={"price": price})])
    assert pyarrow.parquet.read_table(io.BytesIO(revised.content)).to_pydict() == {
        "price": prices,
        "text": ["A.", "B."],
    }


def test_changes_must_match_the_rows(write):
    with pytest.raises(SaybackError, match="2 changes for 1 rows"):
        revise(Input(write("a.csv", "name,text\nMug,Old.\n")), [NEW, NEW])


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_cells_that_are_not_changed_stay_byte_for_byte(write, separator):
    before = 'name,low,phone,text\r\n"Elm", -20 °C,+44 20,"A ""b""\nc"\n\n"Ivy",=1+1,\'-3 °C,Old.'.replace(
        ",", separator
    )
    source = Input(write("a.csv", before.encode()))
    assert revise(source, [Change(), Change()]).content.decode() == before
    assert revise(source, [Change(), Change("New.")]).content.decode() == before.replace("Old.", "New.")


@pytest.mark.parametrize(
    ("old", "new", "written"), [("-20 °C", "-25 °C", "-25 °C"), ("warm", "=A1", "'=A1"), ("=A1", "=A2", "'=A2")]
)
def test_a_changed_cell_brings_in_no_formula(write, old, new, written):
    revised = revise(Input(write("a.csv", f"low,text\n{old},T\n")), [Change(values={"low": new})])
    assert revised.content.decode() == f"low,text\n{written},T\n"


@pytest.mark.parametrize(
    ("old", "code", "typed", "stored"),
    [
        (450, "General", "-2.5", -2.5),
        (None, "General", "7", 7),
        (1299, '#,##0.00 "€"', "1,399.50 €", 1399.5),
        (1299, '#,##0.00 "€"', "1399", 1399),
        (1299, '#,##0.00 "€"', "$1,399.50", "$1,399.50"),
        (0.1, "0%", "15%", 0.15),
        (5, "0;(0)", "(6)", -6),
        (5, "000", "007", 7),
        (5, "General", "007", "007"),
        (5, "General", "1234567890123456789", "1234567890123456789"),
        (5, "General", "5 or 6", "5 or 6"),
        ("5", "@", "6", "6"),
        (True, "General", "false", False),
        (datetime.date(2025, 3, 4), "d mmm yyyy", "5 Apr 2026", datetime.datetime(2026, 4, 5)),
        (datetime.date(2025, 3, 4), "dd/mm/yy", "05/04/26", datetime.datetime(2026, 4, 5)),
        (datetime.time(9), "h:mm AM/PM", "3:30 PM", datetime.time(15, 30)),
    ],
)
def test_a_workbooks_cell_keeps_its_type_if_the_new_value_fits(write, old, code, typed, stored):
    book = openpyxl.Workbook()
    for cells in (["name", "size", "text"], ["Mug", 1, "A."], ["Cup", old, "B."]):
        book.active.append(cells)
    book.active["B3"].number_format = code
    book.save(before := io.BytesIO())
    revised = revise(Input(write("a.xlsx", before.getvalue())), [Change(), Change(values={"size": typed})])
    cell = openpyxl.load_workbook(io.BytesIO(revised.content)).active["B3"]
    assert (type(cell.value), cell.value) == (type(stored), stored)
    assert cell.number_format == code


def test_a_result_that_is_changed_without_a_new_verdict_loses_its_old_one(write):
    old = {"record": {"a": "1"}, "text": "Old.", "verified": True, "problems": [], "writer": "model", "checked_by": "x"}
    revised = revise(Input(write("a.jsonl", [old])), [Change("New.")])
    assert json.loads(revised.content) == old | {"text": "New.", "verified": None, "writer": None}


def test_xml_comes_back_as_json_lines(write):
    path = write("a.xml", "<feed><item><name>Mug</name></item><item><name>Cup</name></item></feed>")
    content, ending = revise(Input(path), [Change(), Change("New.")])
    assert ending == ".jsonl"
    assert [json.loads(line)["text"] for line in content.splitlines()[1:]] == ["New."]
