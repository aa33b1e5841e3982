"""What a person sees in a table is what is read, or the reading stops and names the place, the cause and the option."""

import io
import json

import openpyxl
import pytest

import sayback
from sayback import Input, SaybackError
from sayback.files.reading import ItemReader
from sayback.records.objects import format_json

WALKS = [{"name": "Ash Way", "length": "5 km"}, {"name": "Elm Way", "length": "8 km"}]
BODY = "Ash Way,5 km\nElm Way,8 km\n"
CLEAN = f"name,length\n{BODY}"
TABS = CLEAN.replace(",", "\t")


def read(content, name="a.csv", shape="records", **layout):
    stream = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    stream.name = name
    reading = ItemReader(Input(stream, **layout), shape)
    return [format_json(item.record) for item in reading], " ".join(reading.warnings)


@pytest.mark.parametrize(
    ("name", "content", "layout"),
    [
        ("a.csv", "sep=;\n" + CLEAN.replace(",", ";"), {}),
        ("a.csv", "sep=~\r\n" + CLEAN.replace(",", "~"), {}),
        ("a.txt", TABS.encode("utf-16"), {}),
        ("a.txt", b"\xfe\xff" + TABS.encode("utf-16-be"), {"encoding": "cp1252"}),
        ("a.txt", TABS, {}),
        ("a.csv", CLEAN.replace(",", ":"), {"separator": ":"}),
        ("a.txt", TABS, {"separator": "tab"}),
        ("a.csv", f'Walks,north\nby "us,2\n{CLEAN}', {"skip_rows": 2}),
        ("a.json", json.dumps({"data": WALKS}), {}),
        ("a.json", json.dumps({"name": ["Ash Way", "Elm Way"], "length": ["5 km", "8 km"]}, indent=1), {}),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_gives_the_rows_that_a_person_sees(name, content, layout):
    assert read(content, name, **layout) == (WALKS, "")


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (f"{CLEAN}Total,13 km\n", "line 4: skipped as the total"),
        (f"{CLEAN}\nGesamt:,13\n", "line 5: skipped as the total"),
        (f"{CLEAN},13 km\n", "line 4: skipped as the total"),
        ("name,length\nAsh Way,5 km\nNorth total,5 km\nElm Way,8 km\nSouth total,8 km\nGrand Total,13 km\n", "line 6"),
        (",name,length\n3,Ash Way,5 km\n7,Elm Way,8 km\n", "holds the rows' numbers"),
        ("Unnamed: 0,name,length\n0,Ash Way,5 km\n1,Elm Way,8 km\n", "holds the rows' numbers"),
        (f"Walks as of 2024-01-31,\n{CLEAN}", "line 1: skipped as a title"),
    ],
)
def test_what_is_no_record_is_skipped_with_a_warning(content, warning):
    records, warnings = read(content)
    assert records == WALKS
    assert warning in warnings


@pytest.mark.parametrize(
    ("content", "cause", "remedy", "layout"),
    [
        (f"{CLEAN}Average,6.5 km\n", "line 4: the row 'Average' seems", "all_rows=True", {"all_rows": True}),
        ("name,length\n,km\nAsh Way,5\n", "line 2: the row seems to hold", "all_rows=True", {"all_rows": True}),
        ("name,length\nUnit,(km)\nAsh Way,5\n", "line 2: the row seems to hold", "all_rows=True", {"all_rows": True}),
        ("name,km,KM\nAsh Way,5,8\n", "line 2: there are 2 columns 'km'", "list_columns='km'", {"list_columns": "km"}),
        ("at,name,at\nLee,Ash,Cole\n", "line 2: there are 2 columns 'at'", "list_columns='at'", {"list_columns": "at"}),
        ("name,state 2024-01-31\nAsh Way,open\n", "line 1: this row has a date", "skip_rows=0", {"skip_rows": 0}),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_option_that_settles_it(content, cause, remedy, layout):
    with pytest.raises(SaybackError) as raised:
        read(content)
    assert cause in str(raised.value)
    assert remedy in raised.value.remedy
    assert len(read(content, **layout)[0]) == content.count("\n") - 1


@pytest.mark.parametrize(
    "content",
    [
        f"{CLEAN}Oak Way,13 km\n",
        "name,maker,fat\nLight,Arla,2\nTotal,Fage,5\n",
        "name,size\nShirt,M\nShoe,42\n",
        "name,length\nAsh Way,5 km\nTotal Eclipse,8 km\n",
    ],
)
def test_a_record_that_only_resembles_a_total_or_units_is_read(content):
    records, warnings = read(content)
    assert len(records) == content.count("\n") - 1
    assert warnings == ""


@pytest.mark.parametrize(
    ("value", "shape"),
    [
        ({"count": 2, "data": WALKS}, "the rows under 'data'"),
        ({"name": ["Ash Way", "Elm Way"], "length": ["5 km"]}, "one object of columns"),
        ({"name": ["Ash Way", "Elm Way"], "Text": ["A walk."]}, "one object of columns"),
        ({"name": {"0": "Ash Way"}, "length": {"0": "5 km"}}, "one object of columns"),
    ],
)
def test_json_of_another_shape_is_named(value, shape):
    with pytest.raises(SaybackError, match=shape):
        read(json.dumps(value), "a.json")


def test_one_object_with_a_list_is_one_record():
    assert read('{"name": "Up", "cast": ["A", "B"]}', "a.json")[0] == [{"name": "Up", "cast": ["A", "B"]}]


def test_texts_with_tabs_stay_lines():
    stream = io.BytesIO(b"One\tand two.\nThree\tand four.\n")
    stream.name = "a.txt"
    assert [item.text for item in ItemReader(stream, "texts")] == ["One\tand two.", "Three\tand four."]


def test_the_command_names_its_own_flag(cli, write):
    file = write("a.csv", f"{CLEAN}Average,6.5 km\n")
    assert "give --all-rows" in cli("inspect", file).err
    assert len(cli("inspect", file, "--all-rows", "--separator", ",", "--skip-rows", 0).rows) == 3


def test_a_table_in_a_code_fence_is_read_without_it(write):
    rows = sayback.check(write("a.csv", "```csv\nname,text\nOrlo,Orlo.\n```\n"))
    assert [row.record for row in rows] == [{"name": "Orlo"}]


def test_a_cover_sheet_is_not_taken_for_the_table(tmp_path):
    book = openpyxl.Workbook()
    for note in ("Exported from the shop", "Exported on Monday"):
        book.active.append([note])
    table = book.create_sheet("Products")
    table.append(["name", "colour"])
    table.append(["Orlo", "red"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(sayback.SaybackError, match="may be notes on 'Products'"):
        sayback.generate(tmp_path / "a.xlsx")
    assert sayback.generate(sayback.Input(tmp_path / "a.xlsx", sheet="Products"))[0].verified
