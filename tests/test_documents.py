"""Word and PDF files give the text that a person sees in them."""

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from sayback import SaybackError
from sayback.files.documents import read_document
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
