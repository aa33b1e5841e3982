"""A user's file, written back with its changes. The sample rows are model-written."""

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
