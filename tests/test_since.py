"""With `since`, only new and changed products are written, however the earlier export was saved."""

import csv
import io
import tracemalloc
from contextlib import ExitStack

import pytest

import sayback
from sayback import Input, SaybackError
from sayback.files.exports.import_file import TextImport
from sayback.files.input import Wanted
from sayback.files.reading import ItemReader, for_use
from tests.importers import read_csv
from tests.test_exports import AKENEO, EXPORTS

HEADER = "Handle,Title,Body (HTML),Vendor,Status,Option1 Name,Option1 Value,Variant Price\n"
OLD = f"""{HEADER}\
a,Orlo,<p>A bag.</p>,Venka,active,Size,S,9
a,,,,,,M,9
b,Mug,<p>A mug.</p>,Venka,active,Size,S,5
c,Café,,Venka,active,Size,S,5
"""
NEW = OLD.replace("M,9", "L,9").replace("A mug.", "A cup.").replace(",5\n", ",6\n") + "d,Hat,,Venka,active,Size,S,5\n"
REWRITE = Wanted("en", rewrite=True)


def read(new, old, wanted=None, **options):
    reader = ItemReader(for_use(Input(new, since=old, **options), "published", wanted=wanted), "records")
    return [item.record.by_field()["name"][0] for item in reader], reader.warnings[-1]


def saved_otherwise(content, separator=","):
    header, *rows = csv.reader(io.StringIO(content), delimiter=separator)
    text = io.StringIO()
    lines = ([name.upper() for name in header] if separator == "," else header, *reversed(rows))
    csv.writer(text, delimiter="\t").writerows(line[::-1] for line in lines)
    return text.getvalue()


def test_a_change_is_one_of_the_facts_and_for_a_rewrite_of_the_description_too(write):
    new, old = write("new.csv", NEW), write("old.csv", OLD)
    assert read(new, old, layout="shopify") == (
        ["Orlo", "Hat"],
        f"Since {old}, by handle: 1 new, 1 changed, 2 unchanged.",
    )
    assert read(new, old, REWRITE, layout="shopify")[0] == ["Orlo", "Mug", "Hat"]


@pytest.mark.parametrize("shop", EXPORTS)
def test_an_export_that_was_saved_otherwise_has_not_changed(write, shop):
    separator = ";" if shop == "akeneo" else ","
    new, old = write("new.csv", EXPORTS[shop]), write("old.csv", saved_otherwise(EXPORTS[shop], separator))
    assert read(new, old, REWRITE, layout=shop, columns="all", separator=separator)[0] == []


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_earlier_export_may_have_either_encoding_and_shopify_s_older_names(write, encoding):
    new = write("new.csv", OLD.replace("Handle", "URL handle").replace("Body (HTML)", "Description").encode("cp1252"))
    old = write("old.csv", OLD.replace("<p>A bag.</p>", '"<p>A\r\nbag.</p> "').encode(encoding))
    assert read(new, old, REWRITE, layout="shopify", encoding="cp1252")[0] == []


def test_the_earlier_export_may_lack_a_chosen_column_or_have_a_private_one(write):
    new, old = (
        write("new.csv", "sku,name,fit\nA,Orlo,\nB,Mug,Slim\n"),
        write("old.csv", "sku,name,cogs\nA,Orlo,4\nB,Mug,4\n"),
    )
    assert read(new, old, layout="magento", columns="name,fit")[0] == ["Mug"]


def test_a_new_variant_in_akeneo_needs_the_text_too(write):
    old = write("old.csv", AKENEO.replace("B-2", "B-9"))
    assert read(write("new.csv", AKENEO), old, Wanted("en"), layout="akeneo", columns="name")[0] == ["Orlo"]


@pytest.mark.parametrize(
    ("keep", "names", "summary"),
    [
        (["id", "cost"], ["Mug", "Orlo"], "by id: 1 new, 1 changed, 1 unchanged"),
        (["shelf", "id", "cost"], ["Mug", "Orlo"], "by id: 1 new, 1 changed, 1 unchanged"),
        ([], ["Mug"], "by content: 1 new, 0 changed, 2 unchanged"),
    ],
)
def test_a_plain_table_is_compared_by_a_kept_column_or_else_by_content(write, keep, names, summary):
    old = write("old.csv", "ID,Name,Colour,Cost,Shelf\n1,Orlo,red,4,A\n2,Mug,red,5,A\n")
    new = write("new.csv", "id,name,colour,cost,shelf\n2,Mug,blue,5,A\n1,Orlo,red,3,B\n3,Orlo,red,4,A\n")
    found, told = read(new, old, keep=keep, columns="name,colour")
    assert found == names
    assert summary in told


def test_rows_that_only_their_kept_columns_together_tell_apart(write):
    old = "shop,id,name\nx,1,Orlo\nx,2,Mug\ny,1,Cap\n"
    assert read(write("new.csv", old + "y,2,Mug\n"), write("old.csv", old), keep=["shop", "id"])[0] == ["Mug"]


def test_python_takes_data_in_memory():
    old = [{"name": "Orlo", "colour": "red"}]
    (result,) = sayback.generate(Input([*old, {"name": "Mug", "colour": "red"}], since=old))
    assert result.record["name"] == "Mug"


def test_a_text_that_sayback_imported_is_not_rewritten_again_even_by_a_repeated_run(write, tmp_path):
    def rewritten(export, since=None):
        source = for_use(Input(export, layout="shopify", since=since), "published", wanted=REWRITE)
        results = [
            {"text": "<p>Our text.</p>", "writer": "rewrite", "verified": item.kept["Handle"] == "a", "kept": item.kept}
            for item in ItemReader(source)
        ]
        with ExitStack() as stack:
            TextImport(source, tmp_path / "import.csv", stack).write(results)
        return [result["kept"]["Handle"] for result in results]

    rewritten(old := write("old.csv", OLD))
    new = write("new.csv", OLD.replace("A bag.</p>", "Our  text.</p> ").replace("A mug.", "Our text."))
    assert rewritten(new, old) == ["b"]
    assert rewritten(new, old) == ["b"]


def test_the_command_writes_an_output_and_an_import_for_what_has_changed(cli, write, tmp_path):
    files = write("new.csv", NEW), "--since", write("old.csv", OLD), "-o", "out.csv", "--import-file", "import.csv"
    ran = cli("generate", *files, "--layout", "shopify", "--resume")
    assert ran.err.count("1 new, 1 changed, 2 unchanged") == 1
    assert "2 left alone: the product has not changed" in ran.err
    assert len(read_csv(tmp_path / "out.csv")) == 2
    assert [row["Handle"] for row in read_csv(tmp_path / "import.csv")] == ["d"]


def test_with_nothing_changed_the_import_is_empty(cli, write, tmp_path):
    files = write("new.csv", OLD), "--since", write("old.csv", OLD), "-o", "out.csv", "--import-file", "import.csv"
    assert cli("generate", *files, "--layout", "shopify").status == 0
    assert read_csv(tmp_path / "import.csv") == []


@pytest.mark.parametrize(
    "more", [["-o", "old.csv"], ["--import-file", "old.csv"], ["--since", "none.csv"], ["--since", "-"]]
)
def test_the_earlier_export_must_be_a_file_and_stays_one(cli, write, more):
    old = write("old.csv", OLD)
    assert cli("generate", write("new.csv", NEW), "--layout", "shopify", "--since", old, *more).status == 2
    assert old.read_text() == OLD


def test_an_export_of_another_shop_is_refused(write):
    with pytest.raises(SaybackError, match=r"old\.csv.*from Magento"):
        read(write("new.csv", NEW), write("old.csv", EXPORTS["magento"]), layout="shopify")


def test_the_earlier_export_is_not_held_in_memory():
    products, length = 1000, 5000
    old, new = (({"id": str(n), "name": f"{n:x<{length}}"} for n in range(products)) for _ in range(2))
    tracemalloc.start()
    try:
        count = sum(1 for _ in ItemReader(Input(new, since=old, keep="id")))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 0
    assert peak < products * length / 10
