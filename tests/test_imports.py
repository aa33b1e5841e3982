"""An import loses nothing: after it, only the chosen column differs, and only where the user allowed that."""

import csv
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from sayback import Input, SaybackError
from sayback.files.exports.import_file import require_importable, write_import
from sayback.files.exports.shopify import Shopify
from sayback.files.reading import ItemReader
from tests import importers
from tests.importers import read_csv
from tests.test_exports import AKENEO, CASES, ENGLISH, MAGENTO, SHOPIFY, WOOCOMMERCE

HEADER = "Handle,Title,Body (HTML),Vendor,Status,Option1 Name,Option1 Value\n"
METAFIELDS = (
    (CASES / "shopify-metafields.csv").read_text(encoding="utf-8").replace('<p>Old. <img src="a.jpg">', "<p>Old.")
)


def case(name):
    return (CASES / f"{name}.csv").read_text(encoding="utf-8")


def results(source, text="New.", **more):
    return [{"text": text, "verified": True, "kept": item.kept} | more for item in ItemReader(source)]


@pytest.fixture
def target(tmp_path):
    return tmp_path / "import.csv"


ROUND_TRIPS = {
    "shopify": ("shopify", SHOPIFY, "Body (HTML)", {}),
    "shopify-apostrophe": ("shopify", case("shopify-apostrophe"), "Body (HTML)", {}),
    "shopify-option-names": ("shopify", case("shopify-option-names"), "Body (HTML)", {}),
    "shopify-two-spellings": ("shopify", case("shopify-two-spellings"), "Body (HTML)", {}),
    "shopify-metafields": ("shopify", METAFIELDS, "Description", {}),
    "shopify-seo": ("shopify", SHOPIFY, "SEO Title", {"text_column": "seo title"}),
    "magento": ("magento", MAGENTO, "description", {}),
    "magento-store-view": ("magento", case("magento-store-view"), "description", {}),
    "woocommerce": ("woocommerce", WOOCOMMERCE.replace("M-1", "'-1"), "Description", {}),
    "woocommerce-signs": ("woocommerce", case("woocommerce-signs"), "Description", {}),
    "akeneo": ("akeneo", AKENEO, "description-en_US-web", ENGLISH),
}


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize(("shop", "content", "column", "options"), ROUND_TRIPS.values(), ids=ROUND_TRIPS)
def test_after_an_import_only_the_chosen_column_differs(write, target, shop, content, column, options, replace):
    source = Input(path := write("export.csv", content), layout=shop, **options)
    imported = write_import(source, results(source), target, replace=replace)
    before = read_csv(path, ";" if shop == "akeneo" else ",")
    after = getattr(importers, f"import_into_{shop}")(before, target)
    assert [row | {column: ""} for row in after] == [row | {column: ""} for row in before]
    changed = [(old[column], new[column]) for old, new in zip(before, after, strict=True) if old != new]
    assert len(changed) >= imported.written
    assert all("New." in new for _, new in changed)
    assert imported.written == imported.products if replace else not any(old for old, _ in changed)


@pytest.mark.parametrize(
    ("old", "new"),
    [("", 1), ("<p>&nbsp;<br></p>", 1), ("<img src=a.png>", 0), ("<iframe></iframe>", 0), ("[sizes]", 0), ("-", 0)],
)
def test_only_a_description_with_nothing_in_it_is_empty(write, target, old, new):
    source = Input(write("a.csv", f"{HEADER}a,Orlo,{old},Venka,active,Size,S\n"), layout="shopify")
    assert write_import(source, results(source), target).new == new


def test_the_command_says_what_it_changes_and_shows_it_in_a_sheet(cli, write, tmp_path):
    export = write("a.csv", f"{HEADER}a,Orlo,=1+1,Venka,active,Size,S\nb,Mug,,Venka,draft,Size,S\n")
    ran = cli("generate", export, "--layout", "shopify", "--import-file", "import.csv")
    assert "updates 1 of 2 products: 1 new, 0 replaced, 1 left alone" in ran.err
    assert "1 left alone: there is a description" in ran.err
    kept, filled = read_csv(tmp_path / "import.changes.csv")
    assert (kept["Handle"], kept["change"], kept["before"], kept["after"]) == ("a", "left alone", "'=1+1", "'=1+1")
    assert filled["after"] == read_csv(tmp_path / "import.csv")[0]["Body (HTML)"]
    ran = cli("generate", export, "--layout", "shopify", "--import-file", "import.csv", "--replace")
    assert "1 new, 1 replaced, 0 left alone" in ran.err


def test_a_person_s_edit_keeps_the_description_s_markup(write, target):
    source = Input(write("a.csv", WOOCOMMERCE), layout="woocommerce")
    edit = '<p>A <a href="/bags">bag</a>.</p>\n[sizes] See C:\\new.'
    write_import(source, results(source, edit, by_hand=True), target, replace=True)
    assert read_csv(target)[0]["Description"] == edit.replace("\\", "\\\\")


def test_a_bare_name_does_not_replace_a_description(cli, target):
    cli("generate", CASES / "woocommerce-name-only.csv", "--layout", "woocommerce", "--import-file", target)
    assert read_csv(target) == []


def test_a_fallback_is_not_imported_when_a_writer_was_named(cli, write, target):
    export = write("a.csv", f"{HEADER}b,Mug,,Venka,draft,Size,S\n")
    template = write("a.j2", "{{ name }} by {{ vendor }} in {{ size }} weighs 9 kg.")
    ran = cli("generate", export, "--layout", "shopify", "--writer", template, "--import-file", target)
    assert "1 left alone: the writer's own texts failed" in ran.err
    assert read_csv(target) == []


def test_a_store_view_s_description_counts_and_another_language_s_stays(write, target, caplog):
    rows = "A,,Orlo,,a\nA,default,,Seen,\nB,,Mug,,b\nB,de,,Tasse,\n"
    source = Input(write("a.csv", f"sku,store_view_code,name,description,url_key\n{rows}"), layout="magento")
    write_import(source, results(source), target)
    assert [row["sku"] for row in read_csv(target)] == ["B"]
    assert "store view 'de', which stays" in caplog.text
    write_import(source, results(source), target, replace=True)
    assert [(row["sku"], row["store_view_code"]) for row in read_csv(target)] == [
        ("A", ""),
        ("A", "default"),
        ("B", ""),
    ]


def test_without_a_status_an_unpublished_product_is_left_alone(write, target):
    content = HEADER.replace("Status", "Published") + "a,Orlo,,Venka,TRUE,Size,S\nb,Mug,,Venka,FALSE,Size,S\n"
    source = Input(write("a.csv", content), layout="shopify")
    write_import(source, results(source), target)
    assert [row["Handle"] for row in read_csv(target)] == ["a"]


def test_a_large_import_is_split_between_products_and_its_parts_stop_the_next(write, target, monkeypatch):
    monkeypatch.setattr(Shopify, "largest_import", 400)
    rows = "".join(f"p{n},Café,,Venka,active,Size,S\np{n},,,,,,M\n" for n in range(20))
    source = Input(path := write("a.csv", HEADER + rows), layout="shopify")
    files = write_import(source, results(source), target).files
    after = importers.import_into_shopify(read_csv(path), *files, limit=400)
    assert len(files) > 2
    assert [row["Body (HTML)"] for row in after] == ["<p>New.</p>", ""] * 20
    with pytest.raises(SaybackError, match=r"import\.part2\.csv"):
        write_import(source, results(source, verified=False), target)
    assert importers.import_into_shopify(read_csv(path), *files, limit=400) == after


@pytest.mark.parametrize("name", ["import.part2.csv", "import.part13.csv", "import.changes.csv"])
def test_a_file_of_the_user_s_beside_the_import_stops_it(write, target, name):
    theirs = write(name, "Mine")
    with pytest.raises(SaybackError, match=name):
        require_importable(Input(write("a.csv", SHOPIFY), layout="shopify"), target)
    assert theirs.read_text() == "Mine"


def test_an_import_that_has_no_parts_leaves_files_of_such_names(write, target):
    source = Input(path := write("import.part2.csv", WOOCOMMERCE), layout="woocommerce")
    write_import(source, results(source), target)
    assert path.read_text() == WOOCOMMERCE


TWO_PRODUCTS = (
    HEADER.replace("\n", ",Published,Option2 Name,Option2 Value\n")
    + "a,Orlo,,Venka,draft,Size,S,true,Color,Teal\na,,,,,,M,,,Teal\nb,Mug,Old,Venka,active,Size,S,true,,\n"
)
STORE_VIEW = "sku,store_view_code,name,description,url_key\nA,,Orlo,,a\nA,default,,Seen,\n"


def workbook(path, content, hidden):
    """Save a table with the rows (numbers) and columns (letters) in `hidden` hidden."""
    sheet = openpyxl.Workbook().active
    for row in csv.reader(content.splitlines()):
        sheet.append(row)
    for key in hidden:
        (sheet.row_dimensions if isinstance(key, int) else sheet.column_dimensions)[key].hidden = True
    sheet.parent.save(path)
    return path


@pytest.mark.parametrize(
    ("shop", "content", "hidden"),
    [*(("shopify", TWO_PRODUCTS, hidden) for hidden in ([3], "C", "E", "G", "IJ")), ("magento", STORE_VIEW, [3])],
)
def test_an_import_that_needs_hidden_cells_is_refused(tmp_path, target, shop, content, hidden):
    path = workbook(tmp_path / "a.xlsx", content, hidden)
    with pytest.raises(SaybackError, match="hidden rows or columns"):
        require_importable(Input(path, layout=shop), target, replace=True)
    require_importable(Input(path, layout=shop, hidden=True), target)


def test_a_whole_product_or_a_needless_column_may_be_hidden(tmp_path, target):
    source = Input(workbook(tmp_path / "a.xlsx", TWO_PRODUCTS, [4, "D"]), layout="shopify")
    write_import(source, results(source), target, replace=True)
    assert [row["Option1 Value"] for row in read_csv(target)] == ["S", "M"]


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize(
    ("shop", "content", "written"),
    [
        ("woocommerce", "ID,SKU,Name,Description\n1,a,Lens,Old\n1,b,Lens,\n2,c,Mug,\n", 1),
        ("woocommerce", "ID,SKU,Name,Description\n,a,Lens,Old\n1,a,Lens,\n", 0),
        ("woocommerce", "ID,SKU,Name,Description\n1,a,Lens,\n2,a,Linse,\n", 2),
        ("magento", "sku,name,description\na,Orlo,Old\nA,Orlo,\nb,Mug,\nb,Mug,Old\nc,Hat,\n", 1),
        ("shopify", f"{HEADER}a,Orlo,Old,Venka,active,Size,S\nA,Orlo,,Venka,active,Size,M\n", 0),
    ],
)
def test_products_that_the_shop_would_take_for_one_are_left_alone(write, target, shop, content, written, replace):
    source = Input(write("a.csv", content), layout=shop)
    imported = write_import(source, results(source), target, replace=replace)
    assert imported.written == written
    assert all("the same id" in reason for reason in imported.left_alone)


def with_column(write, shop, column, cell):
    header, row = {
        "shopify": (HEADER.strip(), "a,Orlo,,Venka,active,Size,S"),
        "magento": ("sku,name,description", "a,Orlo,"),
        "woocommerce": ("ID,Name,Description", "1,Orlo,"),
        "akeneo": ("sku,name,description", "a,Orlo,"),
    }[shop]
    return Input(write("a.csv", f"{header},{column}\n{row},{cell}\n"), layout=shop, text_column=column)


@pytest.mark.parametrize(
    ("shop", "column", "cell"),
    [
        ("shopify", "Variant Price", "10"),
        ("shopify", "Variant Compare At Price", ""),
        ("shopify", "Tags", "new in"),
        ("shopify", "Margin (product.metafields.custom.margin)", "4.11 EUR"),
        ("magento", "qty", ""),
        ("magento", "cogs", "4.11"),
        ("woocommerce", "Sale price", ""),
        ("woocommerce", "Meta: cogs", "4.11"),
        ("akeneo", "price-EUR", ""),
    ],
)
def test_texts_do_not_go_into_a_column_that_is_not_for_texts(write, target, shop, column, cell):
    with pytest.raises(SaybackError, match="no column for texts"):
        require_importable(with_column(write, shop, column, cell), target, replace=True)


@pytest.mark.parametrize("cell", ["", "An old text."])
@pytest.mark.parametrize(
    ("shop", "column"),
    [
        ("shopify", "Story (product.metafields.custom.story)"),
        ("magento", "meta_description"),
        ("magento", "story"),
        ("woocommerce", "Meta: story"),
        ("akeneo", "story-en_US"),
    ],
)
def test_texts_may_go_into_any_column_for_texts(write, target, shop, column, cell):
    source = with_column(write, shop, column, cell)
    assert write_import(source, results(source), target, replace=True).written == 1


@pytest.mark.parametrize(
    ("text", "written"), [("Salt & Oak.", 0), ("<p>salt &amp; oak</p>", 0), ("Salt & Oak is red.", 1)]
)
def test_a_text_that_is_only_the_name_is_not_imported(write, target, text, written):
    source = Input(write("a.csv", "sku,name,description\na,Salt & Oak,\n"), layout="magento")
    imported = write_import(source, results(source, text), target)
    assert imported.written == written
    assert imported.left_alone["the text is only the product's name"] == 1 - written


@pytest.mark.parametrize(
    ("content", "options", "language"),
    [
        (SHOPIFY, {"layout": "shopify"}, "de"),
        (AKENEO, {"layout": "akeneo", **ENGLISH}, "de"),
        (AKENEO, {"layout": "akeneo", "text_column": "description-de_DE-web"}, "en"),
    ],
)
def test_texts_do_not_go_into_another_language_s_column(write, target, content, options, language):
    with pytest.raises(SaybackError, match="text_column"):
        require_importable(Input(write("a.csv", content), **options), target, language=language)


def test_a_translation_needs_a_column_to_be_named(cli, write, target):
    command = "generate", write("a.csv", SHOPIFY), "--layout", "shopify", "--language", "de", "--import-file", target
    assert cli(*command, "--replace").status == 2
    assert not target.exists()
    assert cli(*command, "--text-column", "SEO Title").status == 0


def test_an_export_without_descriptions_cannot_show_that_they_are_empty(write, target):
    with pytest.raises(SaybackError, match="nothing shows which products have a description"):
        require_importable(Input(write("a.csv", "sku,name\nA,Orlo\n"), layout="magento"), target)


@pytest.mark.parametrize(
    ("export", "more"), [("b.changes.csv", []), ("b.part2.csv", []), ("a.csv", ["-o", "b.changes.csv"])]
)
def test_nothing_beside_the_import_file_replaces_an_input_or_an_output(cli, write, export, more):
    path = write(export, SHOPIFY)
    assert cli("generate", path, "--layout", "shopify", "--import-file", "b.csv", *more).status == 2
    assert path.read_text() == SHOPIFY


def test_replace_needs_an_import_file(cli, write):
    assert cli("generate", write("a.csv", "name\nOrlo\n"), "--replace").status == 2


def test_an_output_does_not_replace_the_template(cli, write):
    template = write("a.txt", "{{ name }}.")
    assert cli("generate", write("a.csv", "name\nOrlo\n"), "--writer", template, "-o", template).status == 2


@pytest.mark.slow
def test_an_output_does_not_replace_the_file_on_standard_input(write):
    path = write("a.csv", "name,colour\nOrlo,red\n")
    with Path(path).open() as file:
        command = [sys.executable, "-m", "sayback", "generate", "-", "-o", path]
        ran = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert "would replace the input" in ran.stderr
    assert path.read_text() == "name,colour\nOrlo,red\n"
