import datetime
import json
import os
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from sayback import Input, SaybackError
from sayback.files.reading import read_items
from sayback.files.writing import write_rows
from tests.test_reading_files import EXPECTED, understood

ROWS = [["name", "size", "text"], ["Wren", "4,5", "Wren is small."], ["Skua", None, "Skua, a boat."]]
DAY = datetime.datetime(2018, 6, 29, 14, 5)


@pytest.fixture
def workbook(tmp_path):
    def save(code=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            if code:
                sheet["B2"].number_format = code
        book.save(path := tmp_path / "book.xlsx")
        return path

    return save


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [["Our boats"], [], *ROWS[:2], [], ROWS[2], [None, " "]],
        [[None, *row] for row in ROWS],
        [["name ", " size", "TEXT"], [" Wren", "4,5 ", "Wren is small. "], ROWS[2]],
    ],
)
def test_a_sheet_as_people_keep_it_reads_like_a_clean_file(workbook, rows):
    assert understood(workbook(empty=[], boats=rows)) == EXPECTED


@pytest.mark.parametrize(
    ("value", "code", "locale", "shown"),
    [
        (42, "General", None, "42"),
        (0.1 + 0.2, "General", None, "0.3"),
        (4012345678901, "General", None, "4012345678901"),
        (4012345678901, "0.00E+00", None, "4012345678901"),
        (420, "00000", None, "00420"),
        (2.675, "0.00", None, "2.68"),
        (1299, '#,##0.00\\ "€"', "de", "1.299,00 €"),
        (1299.5, "[$£-809]#,##0.00", None, "£1,299.50"),
        (-3, "0;(0)", None, "(3)"),
        (0.075, "0.0%", None, "7.5%"),
        (12, '0" km"', None, "12 km"),
        (450000, '0,"k"', None, "450k"),
        (True, "General", None, "TRUE"),
        (DAY, "dd.mm.yyyy", None, "29.06.2018"),
        (DAY, "mmmm d, yyyy", None, "June 29, 2018"),
        (DAY, "[$-407]d. mmmm yyyy", None, "29. Juni 2018"),
        (DAY, "mm-dd-yy", None, "2018-06-29"),
        (DAY, "mm-dd-yy", "de", "29.06.2018"),
        (DAY.time(), "h:mm AM/PM", None, "2:05 PM"),
        (datetime.timedelta(hours=26, minutes=3), "[h]:mm", None, "26:03"),
        (datetime.timedelta(hours=1, minutes=3), '[m]" min"', None, "63 min"),
        (83.456 / 86_400, "mm:ss.00", None, "01:23.46"),
        (83.456 / 86_400, "mmss.0", None, "01:23.5"),  # openpyxl's name for the built-in 47
        (1500, '[>=1000]0.0," t";0.0" kg"', None, "1.5 t"),
        (-15, '[>=1000]0.0," t";0.0" kg"', None, "-15.0 kg"),
        (-5, "0;[Red]0", None, "-5"),
        (1.5, '# ?/?" in"', None, "1.5 in"),
        (1.375, "0/100", None, "1.375"),
        (1500, '0.0E+00" m"', None, "1500 m"),
        ("red", '@" wine"', None, "red wine"),
        (DAY, "[$-81A]d mmmm yyyy", "sr_Latn", "29 jun 2018"),
        (DAY, "[$-81A]dd.mm.yyyy", None, "29.06.2018"),
        (DAY, "[$-de-DE]mmmm", None, "Juni"),
    ],
)
def test_a_cell_is_read_as_it_was_shown(workbook, value, code, locale, shown):
    (item,) = read_items(Input(workbook(code, one=[["name", "cell"], ["Wren", value]]), locale=locale))
    assert item.record.by_field()["cell"] == [shown]


def test_other_sheets_are_named_and_can_be_chosen(workbook, caplog):
    path = workbook(notes=[["name", "text"], ["A", "B"]], Boats=ROWS)
    assert understood(path) == [({"name": "A"}, "B")]
    assert "only the sheet 'notes' is read, not 'Boats'" in caplog.text
    assert understood(Input(path, sheet="boats")) == EXPECTED
    with pytest.raises(SaybackError, match="It has: notes, Boats"):
        understood(Input(path, sheet="ships"))


def test_a_formula_without_a_value_is_refused(workbook):
    with pytest.raises(SaybackError, match="line 2: the formula in B2 has never been worked out"):
        understood(workbook(one=[ROWS[0], ["Wren", "=1+1", "Wren."]]))


def test_a_file_that_is_no_workbook_is_refused(write, workbook):
    whole = workbook(one=ROWS).read_bytes()
    for content in (b"name,text\nA,B\n", whole[: len(whole) // 2]):
        with pytest.raises(SaybackError, match="not a whole Excel workbook"):
            understood(write("a.xlsx", content))


def test_a_formula_is_written_as_text(tmp_path):
    formula = '=HYPERLINK("x")'
    write_rows(path := tmp_path / "a.xlsx", [{"record": {"link": formula}, "text": formula}])
    assert b"<f>" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    assert [(cell.value, cell.data_type) for cell in openpyxl.load_workbook(path).active[2]] == [(formula, "s")] * 2


def test_a_text_too_long_for_a_cell_is_refused_and_not_cut(tmp_path):
    with pytest.raises(SaybackError, match="too long for an Excel cell"):
        write_rows(tmp_path / "a.xlsx", [{"record": {"a": "b"}, "text": "x" * 40_000}])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("column", "found"), [("problems", "x" * 90), ("evidence", "😀" * 90), ("allowed", "x" * 40_000)]
)
def test_a_verdicts_list_too_long_for_a_cell_is_shortened_and_says_so(tmp_path, column, found):
    entries = [{"found": found, "start": start} for start in range(400)]
    write_rows(path := tmp_path / "a.xlsx", [{"record": {"a": "b"}, "text": "B.", column: entries}])
    cell = openpyxl.load_workbook(path).active["C2"].value
    *first, last = json.loads(cell)
    assert len(cell.encode("utf-16-le")) <= 2 * 32_767
    assert first == entries[: 400 - last["left_out"]]
    assert "Shortened to fit an Excel cell" in last["message"]


_WITH_NO_ROOM = """
import io, resource, sys
from sayback import SaybackError
from sayback.files.writing import write_stream
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
try:
    write_stream(io.BytesIO(), ".xlsx", [{"record": {"a": "b"}, "text": "B."}] * int(sys.argv[1]))
except SaybackError as error:
    sys.exit(str(error))
"""


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
@pytest.mark.parametrize("rows", [1, 2_000])
def test_a_full_temporary_folder_is_named_in_one_line(tmp_path, rows):
    environment = os.environ | {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    run = subprocess.run([sys.executable, "-c", _WITH_NO_ROOM, str(rows)], env=environment, capture_output=True)
    (line,) = run.stderr.decode().splitlines()
    assert line.startswith(f"the temporary folder {tmp_path} is full")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("header", "merged"),
    [
        ([["name", "size"], [None, "width", "height"]], ["A1:A2", "B1:C1"]),
        ([["name", "size"], [None, "width", "height"]], []),
        ([["boat", "size"], ["name", "width", "height"]], ["B1:C1"]),
        ([["name", "width", "height"], [None, "outer", "inner"]], ["A1:A2"]),
    ],
)
def test_a_header_of_two_rows_is_named_as_the_cause(workbook, header, merged):
    book = openpyxl.load_workbook(path := workbook(boats=[*header, ["Wren", "wide", "low"]]))
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    with pytest.raises(SaybackError, match=r"line 1: .*the header .*takes? two rows") as raised:
        list(read_items(path))
    assert "separator" not in str(raised.value)
    if merged:
        assert [item.record.strings() for item in read_items(Input(path, skip_rows=1))] == [["Wren", "wide", "low"]]


def test_a_sheet_gets_no_advice_about_separators(workbook):
    with pytest.raises(SaybackError, match="line 3: column 4 holds '7' but has no name") as raised:
        list(read_items(workbook(boats=[*ROWS[:2], [*ROWS[2], 7]])))
    assert "separator" not in str(raised.value)


def test_a_cell_merged_over_rows_counts_in_each(workbook):
    path = workbook(walks=[["name", "colour"], ["A", "red"], ["B"], ["C"]])
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("B2:B3")
    book.save(path)
    assert [item.record.by_field().get("colour") for item in read_items(path)] == [["red"], ["red"], None]


def edited(path, member, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[member]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (parts | {member: parts[member].replace(old, new)}).items():
            archive.writestr(name, content)
    return path


def cell_of(path):
    return [item.record.by_field()["cell"] for item in read_items(path)]


@pytest.mark.parametrize("number", [27, 31, 36, 50, 58])
def test_a_built_in_date_of_east_asia_is_a_date(workbook, number):
    path = workbook("0.00", one=[["name", "cell"], ["Wren", 43280]])
    assert cell_of(edited(path, "xl/styles.xml", b'numFmtId="2"', b'numFmtId="%d"' % number)) == [["2018-06-29"]]


@pytest.mark.parametrize("code", ["[$-411]ggge", "[$-1070000]d/m/yyyy", "[$-FFF]d mmmm yyyy"])
def test_a_format_that_cannot_be_shown_is_named_with_its_cell(workbook, code):
    with pytest.raises(SaybackError) as raised:
        cell_of(workbook(code, one=[["name", "cell"], ["Wren", DAY]]))
    assert f"B2 has the format {code!r}" in str(raised.value)


def test_a_stored_zero_counts_only_in_a_workbook_that_has_been_calculated(workbook):
    path = workbook(one=[["name", "cell"], ["Wren", "=1-1"]])
    with zipfile.ZipFile(path) as archive:
        empty = re.search(rb"<v ?/>|<v></v>", archive.read("xl/worksheets/sheet1.xml"))[0]
    edited(path, "xl/worksheets/sheet1.xml", empty, b"<v>0</v>")
    with pytest.raises(SaybackError, match="the formula in B2 has never been worked out"):
        cell_of(path)
    assert cell_of(edited(path, "xl/workbook.xml", b'fullCalcOnLoad="1"', b"")) == [["0"]]


def test_what_is_hidden_is_read_only_when_asked_for(workbook, caplog):
    path = workbook(one=[["name", "cost", "id"], ["A", 4, "x"], ["B", 5, "y"]])
    book = openpyxl.load_workbook(path)
    book.active.row_dimensions[2].hidden = True
    book.active.column_dimensions.group("B", "C", hidden=True)
    book.save(path)
    (item,) = read_items(Input(path, keep="id"))
    assert (item.record.by_field(), item.kept) == ({"name": ["B"]}, {"id": "y"})
    assert "hidden rows are not read: 1" in caplog.text
    assert "hidden columns are not read: cost. To read them, give Input(hidden=True)" in caplog.text
    assert [len(item.record) for item in read_items(Input(path, hidden=True))] == [3, 3]


def test_a_cell_past_the_limit_is_refused(workbook):
    path = workbook(one=[["name", "cell"], ["Wren", "long"]])
    member = (
        "xl/sharedStrings.xml"
        if "xl/sharedStrings.xml" in zipfile.ZipFile(path).namelist()
        else "xl/worksheets/sheet1.xml"
    )
    with pytest.raises(SaybackError, match="B2 has more than 2,000,000 characters"):
        cell_of(edited(path, member, b">long<", b">" + b"x" * 3_000_000 + b"<"))
