import datetime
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


def test_a_cell_merged_over_rows_counts_in_each(workbook):
    path = workbook(walks=[["name", "colour"], ["A", "red"], ["B"], ["C"]])
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("B2:B3")
    book.save(path)
    assert [item.record.by_field().get("colour") for item in read_items(path)] == [["red"], ["red"], None]
