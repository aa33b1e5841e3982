"""Word and PDF files give the text that a person sees in them."""

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from sayback import SaybackError
from sayback.files.documents import read_document
from sayback.text.outline import blocks
from sayback.text.passages import sentences_of


def text_of(document, folder):
    document.save(path := folder / "a.docx")
    return read_document(path, None, 100_000).strip()


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (["It costs £5", ("hidden", " (ours is £2)"), "."], "It costs £5."),
        (["It costs ", ("strike", "£9 "), ("double_strike", "£7 "), "£5."], "It costs £5."),
        (["It holds 10", ("superscript", "3"), " litres."], "It holds 10³ litres."),
        (["It is 10", ("superscript", "-"), ("superscript", "12"), " m."], "It is 10⁻¹² m."),
        (["It is 2", ("superscript", "0."), ("superscript", "5"), " m."], "It is 2^(0.5) m."),
        (["It emits CO", ("subscript", "2"), " on the 1", ("superscript", "st"), "."], "It emits CO₂ on the 1st."),
    ],
)
def test_a_run_is_read_as_word_shows_it(tmp_path, runs, shown):
    paragraph = (document := docx.Document()).add_paragraph()
    for run in runs:
        if isinstance(run, str):
            paragraph.add_run(run)
        else:
            setattr(paragraph.add_run(run[1]).font, run[0], True)
    assert sentences_of(text_of(document, tmp_path)) == [shown]


def test_a_style_hides_or_raises_a_run_unless_the_run_says_otherwise(tmp_path):
    styles = (document := docx.Document()).styles
    styles.add_style("Secret", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    styles.add_style("Note", WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Secret"]
    styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    styles.add_style("Power", WD_STYLE_TYPE.CHARACTER).font.superscript = True
    document.add_paragraph("Our cost is £2. ", "Note").add_run("It floats.").font.hidden = False
    paragraph = document.add_paragraph("It holds 10")
    paragraph.add_run("3", "Power")
    paragraph.add_run(" or so", "Aside")
    assert text_of(document, tmp_path) == "It floats.\n\nIt holds 10³"


def encrypted_pdf(path, password, algorithm):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    page = (writer := PdfWriter()).add_blank_page(300, 100)
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = names(Font=names(F1=font))
    (content := DecodedStreamObject()).set_data(b"BT /F1 12 Tf 10 50 Td (The fare is low.) Tj ET")
    page.replace_contents(content)
    writer.encrypt(password, "owner", algorithm=algorithm)
    writer.write(path)
    return path


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_an_encrypted_pdf_that_needs_no_password_is_read(tmp_path, algorithm):
    assert read_document(encrypted_pdf(tmp_path / "a.pdf", "", algorithm), None, 1000).strip() == "The fare is low."


def test_a_pdf_that_needs_a_password_says_so(tmp_path):
    with pytest.raises(SaybackError, match=r"a\.pdf: the PDF needs a password"):
        read_document(encrypted_pdf(tmp_path / "a.pdf", "secret", "AES-256"), None, 1000)


FARES = [["Ticket", "Single", "Return"], ["Adult", "£6", "£10"], ["Car", "£19", "£34"]]
ROWS = ["Ticket: Adult; Single: £6; Return: £10.", "Ticket: Car; Single: £19; Return: £34."]


def rows_of(text):
    return [block.lead_of(block.sentences[0]) + block.sentences[0] for block in blocks(text) if block.is_row]


def word_table(rows):
    table = (document := docx.Document()).add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return document, table


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "| Ticket | Single | Return |\n|---|--:|:-:|\n| Adult | £6 | £10 |\n| **Car** | £19 | £34 |\nBye."),
        ("a.md", "Ticket | Single | Return\r\n--- | --- | ---\r\nAdult | £6 | £10\r\nCar | £19 | £34"),
        ("a.csv", "\n".join(map(",".join, FARES))),
        ("a.csv", "\r\n".join(map(";".join, FARES))),
        ("a.tsv", "\n".join(map("\t".join, FARES))),
        ("a.html", f"<table>{''.join('<tr><td>' + '<td>'.join(row) for row in FARES)}</table>"),
    ],
)
def test_a_row_is_a_sentence_with_its_headers(write, name, content):
    assert rows_of(read_document(write(name, content), None, 1000)) == ROWS


def test_a_word_table_has_its_headers_its_merged_cells_and_its_heading(tmp_path):
    document, table = word_table([*FARES, ["Van", "", "£40"]])
    table.cell(2, 1).merge(table.cell(3, 1))
    table._tbl.addprevious(document.add_heading("Fares", 2)._p)
    document.add_heading("Dogs", 2)
    expected = [*ROWS, "Ticket: Van; Single: £19; Return: £40."]
    assert rows_of(text_of(document, tmp_path)) == [f"Fares: {row}" for row in expected]


def test_a_table_of_names_and_values_has_no_header(tmp_path):
    rows, expected = [["Colour", "Red"], ["Weight", "3 kg"], ["Wood", "Oak"]], ["Colour: Red.", "Weight: 3 kg."]
    assert rows_of(text_of(word_table(rows)[0], tmp_path))[:2] == expected
    assert rows_of("<table><tr><th>Colour<td>Red<tr><th>Weight<td>3 kg</table>") == expected


def test_a_web_table_keeps_its_caption_and_its_spans_but_no_hidden_text():
    page = """<table><caption>Winter</caption>
    <tr><th rowspan=2>Day<th colspan=2>Fare<tr><th>Single<th>Return
    <tr><td rowspan=2>Monday<td><del>£9</del>£6<td>£10<tr hidden><td>£1<td>£1</table>"""
    assert rows_of(page) == ["Winter: Day: Monday; Fare Single: £6; Fare Return: £10."]


def test_a_long_row_becomes_short_sentences_that_each_name_it():
    rows = rows_of(f"| Boat | Notes |\n|-|-|\n| Orlo | {'It is old. ' * 200} |")
    assert all(row.startswith("Boat: Orlo; Notes: It is old.") and len(row) < 500 for row in rows)
    assert "".join(rows).count("It is old.") == 200


def test_equal_cells_are_data_and_a_cell_across_the_table_leads_its_rows():
    page = "<table><tr><th>Day<th>Night<tr><td colspan=2>Dogs<tr><td>Free<td>Free</table>"
    assert rows_of(page) == ["Dogs: Day: Free; Night: Free."]


@pytest.mark.parametrize(
    ("page", "sentences"),
    [
        (f"{'<div>' * 1500}It is old.{'</div>' * 1500}<p>It is red.", ["It is old.", "It is red."]),
        ("<p>It is old.</p></body></html><p>It is red.</p>", ["It is old.", "It is red."]),
        ("<p>It holds 10<sup>3</sup> litres.<sup>[2]</sup></p>", ["It holds 10³ litres."]),
    ],
    ids=["deep", "after the end", "raised"],
)
def test_a_web_page_is_read_as_a_browser_shows_it(page, sentences):
    assert sentences_of(page) == sentences
