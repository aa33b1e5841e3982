"""A shop's export gives one true record for each product, and its import changes nothing but descriptions."""

import csv
import io
import json
import tracemalloc
from pathlib import Path

import pytest

from sayback import Input, SaybackError
from sayback.files.exports.import_file import require_importable, write_import
from sayback.files.reading import ItemReader
from sayback.records.objects import format_json

CASES = Path(__file__).parent / "exports"

SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Option2 Name,Option2 Value,\
Variant Grams,Variant Price,Variant Compare At Price,Cost per item,Image Src,SEO Title,Wholesale share,Status
orlo,Orlo,<p>A bag.</p>,Venka &amp; Co,Bag,"sale, x1",true,COLOR,Teal,Size,M,400,40.00,50.00,11,a.jpg,Buy,0.4,active
mug,Mug,,Venka,Cup,,false,Title,Default Title,,,0,9.00,,2,b.jpg,,0.5,draft
orlo,,,,,,,,Olive,,M,400,45.00,,11,c.jpg,,,
orlo,,,,,,,,,,,,,,,d.jpg,,,
"""
MAGENTO = '''\
sku,store_view_code,product_type,name,description,product_online,visibility,price,qty,url_key,\
additional_attributes,configurable_variations
T-S,,simple,Tee-S,<p>Old.</p>,1,Not Visible Individually,20,5,t-s,"size=S,lining=Silk,fit=Slim",
T-M,,simple,Tee-M,<p>Old.</p>,1,Not Visible Individually,20,5,t-m,"size=M,fit=Slim",
T-L,,simple,Tee-L,<p>Old.</p>,2,Not Visible Individually,20,5,t-l,"size=L,fit=Wide",
T,,configurable,Dura&trade; Tee,<p>Old.</p>,1,"Catalog, Search",20,0,t,\
"has_options=1,cost=7,material=Wool|Dura&trade;,care=Wash cold, dry flat,sale=Yes,vegan=No",\
"sku=T-S,size=S|sku=T-M,size=M|sku=T-L,size=L"
T,de,configurable,Hemd,<p>Alt.</p>,,,,,,,
C,,simple,Cap,,1,"Catalog, Search",9,1,c,"brim=""3"""" wide,a=b"",material=""Felt""|""Cork""",
'''
WOOCOMMERCE = (
    "ID,Type,SKU,Name,Published,Description,Weight (kg),Regular price,Categories,Parent,Meta: _cost,"
    "Attribute 1 name,Attribute 1 value(s),Attribute 1 visible,Attribute 2 name,Attribute 2 value(s),"
    r"""Attribute 2 visible
8,variation,,Orlo - Sand,1,,,40,,id:7,9,Colour,"sand\, washed",,,,
7,variable,,Orlo,1,A bag.\nSee C:\\new.,.5,,Shop > Bags,,9,Colour,"sand\, washed, teal, red",1,Material,"Wool, Cork",1
9,variation,,Orlo - Teal,1,,,45,,id:7,9,Colour,teal,,,,
10,simple,M-1,Mug,1,,0.30,9,Cups,,2,Shelf,B7,0,,,
"""
)
AKENEO = """\
sku;enabled;family;parent;X_SELL-products;name-en_US;name-de_DE;description-en_US-web;description-de_DE-web;\
colour;style;weight;weight-unit;price-EUR;front
B-1;1;bags;orlo;B-3;Orlo;Orla;A bag.;Eine Tasche.;teal;roll_top,padded;1.2000;KILOGRAM;40.00;files/a.jpg
B-2;1;bags;orlo;;Orlo;Orla;A bag.;Eine Tasche.;olive;roll_top,padded;1.4000;KILOGRAM;40.00;
B-3;0;bags;;;Marn;Marna;;;red;;400.0000;GRAM;9.00;
"""
EXPORTS = {"shopify": SHOPIFY, "magento": MAGENTO, "woocommerce": WOOCOMMERCE, "akeneo": AKENEO}
ENGLISH = {"text_column": "description-en_US-web"}


class Read:
    def __init__(self, source, shape=None, with_stored_layout=None, **options):
        if isinstance(source, str):
            source = io.BytesIO(source.encode())
            source.name = "a.csv"
        reading = ItemReader(Input(source, **options).with_stored_layout(with_stored_layout or {}), shape)
        items = list(reading)
        self.records = [item.record and format_json(item.record) for item in items]
        self.texts, self.kept = [item.text for item in items], [item.kept for item in items]
        self.warnings = "\n".join(reading.warnings)


def test_shopify_rows_become_products_with_only_what_describes_them():
    read = Read(SHOPIFY, layout="shopify")
    assert read.records == [
        {"name": "Orlo", "vendor": "Venka & Co", "type": "Bag", "color options": ["Teal", "Olive"], "size": "M"},
        {"name": "Mug", "vendor": "Venka", "type": "Cup"},
    ]
    assert read.texts == ["<p>A bag.</p>", ""]
    assert read.kept == [{"Handle": "orlo"}, {"Handle": "mug"}]
    assert read.warnings == ""


@pytest.mark.parametrize("row", ["Total" + "," * 12 + "94.00" + "," * 6, "," * 11 + "g,EUR" + "," * 6])
def test_a_row_of_totals_or_units_is_no_product(row):
    read = Read(f"{SHOPIFY}{row}\n", layout="shopify")
    assert read.records == Read(SHOPIFY, layout="shopify").records
    assert "line 6: skipped" in read.warnings


@pytest.mark.parametrize("handle", ["Orlo", "orlo.", ""])
def test_a_variant_that_has_lost_its_product_is_refused(handle):
    with pytest.raises(SaybackError, match="line 4: this is a variant"):
        Read(SHOPIFY.replace("orlo,,,,,,,,Olive", f"{handle},,,,,,,,Olive"), layout="shopify")


def test_shopify_s_newer_columns_and_its_taxonomy_are_read():
    read = Read(
        "Title,URL handle,Description,Product category,Price,Fabric (product.metafields.shopify.fabric),"
        "Buyer (product.metafields.custom.buyer)\nOrlo,orlo,A bag.,Luggage > Totes,40,wool; cork,Ann\n",
        layout="Shopify",
    )
    assert read.records == [{"name": "Orlo", "category": "Totes", "fabric": ["wool", "cork"]}]
    assert read.texts == ["A bag."]
    assert "not read as facts: buyer" in read.warnings


def test_magento_s_variants_join_their_product_and_its_attributes_are_unpacked():
    read = Read(MAGENTO, layout="magento", columns="all")
    shared = {"name": "Dura™ Tee", "material": ["Wool", "Dura™"], "care": "Wash cold, dry flat"}
    assert read.records == [
        shared | {"size options": ["S", "M"], "fit": "Slim"},
        {"name": "Cap", "brim": '3" wide,a=b', "material": ["Felt", "Cork"]},
    ]
    assert read.kept == [{"sku": "T"}, {"sku": "C"}]
    assert "line 6: skipped, as only global values are read" in read.warnings
    assert "line 5: 'lining' is no fact" in read.warnings
    assert "not read as facts: sale, vegan" in read.warnings


def test_a_magento_variant_with_a_page_of_its_own_is_a_product_too():
    read = Read(MAGENTO.replace("1,Not Visible Individually,20,5,t-m", "1,Catalog,20,5,t-m"), layout="magento")
    assert [kept["sku"] for kept in read.kept] == ["T-M", "T", "C"]


def test_magento_s_attributes_may_be_columns_with_a_value_a_line():
    read = Read('sku,name,qty,strap_type\nB,Orlo,3,"Padded\nDouble"\n', layout="magento", columns="all")
    assert read.records == [{"name": "Orlo", "strap type": ["Padded", "Double"]}]


def test_woocommerce_s_variations_give_the_options_and_its_escapes_are_decoded():
    read = Read(WOOCOMMERCE, layout="woocommerce")
    assert read.records == [
        {"name": "Orlo", "weight": "0.5 kg", "colour options": ["sand, washed", "teal"], "material": ["Wool", "Cork"]},
        {"name": "Mug", "weight": "0.3 kg"},
    ]
    assert read.texts == ["A bag.\nSee C:\\new.", ""]
    assert read.kept == [{"ID": "7", "SKU": ""}, {"ID": "10", "SKU": "M-1"}]


@pytest.mark.parametrize("cell", ["3E-01", "0.3 kg", "\uff10.\uff13"])
def test_a_measurement_is_read_however_it_is_written(cell):
    assert Read(WOOCOMMERCE.replace("0.30", cell), layout="woocommerce").records[1]["weight"] == "0.3 kg"


def test_a_measurement_that_is_no_number_is_left_out_with_a_warning():
    read = Read(WOOCOMMERCE.replace("0.30", "about 3"), layout="woocommerce")
    assert read.records[1] == {"name": "Mug"}
    assert "line 5: 'weight' is no fact" in read.warnings


def test_a_row_of_totals_is_no_product_in_woocommerce():
    assert len(Read(WOOCOMMERCE + "Total,,,,,,0.8,94" + "," * 9 + "\n", layout="woocommerce").records) == 2


def test_a_variation_in_any_colour_has_all_of_its_parent_s():
    read = Read(WOOCOMMERCE.replace("Colour,teal,", "Colour,,"), layout="woocommerce")
    assert read.records[0]["colour options"] == ["sand, washed", "teal", "red"]


def test_a_variation_s_own_weight_takes_the_weight_from_the_product():
    read = Read(WOOCOMMERCE.replace("Teal,1,,,", "Teal,1,,2,"), layout="woocommerce")
    assert "weight" not in read.records[0]


def test_a_variation_without_its_parent_is_not_lost():
    read = Read(WOOCOMMERCE.replace("45,,id:7", "45,,id:99"), layout="woocommerce")
    assert [kept["ID"] for kept in read.kept] == ["7", "9", "10"]


def test_a_variable_product_without_its_variations_keeps_a_hidden_attribute_hidden():
    header = "ID,Type,Name,Weight (kg),"
    header += ",".join(f"Attribute {n} {each}" for n in "123" for each in ("name", "value(s)", "visible"))
    row = '6,variable,Cap,2,Color,"Red, Blue",1,Shelf,"B7, B8",0,Weight,Light,1'
    record = {"name": "Cap", "weight": ["2 kg", "Light"], "color options": ["Red", "Blue"]}
    assert Read(f"{header}\n{row}\n", layout="woocommerce").records == [record]


def test_an_option_does_not_take_the_place_of_the_name():
    content = "Handle,Title,Option1 Name,Option1 Value\nmug,Mug,Name,Anna\nmug,,,Ben\n"
    assert Read(content, layout="shopify").records == [{"name": "Mug", "variant name options": ["Anna", "Ben"]}]


def test_akeneo_s_columns_follow_the_text_s_locale():
    read = Read(AKENEO, layout="akeneo", columns="all", **ENGLISH)
    assert read.records == [
        {"name": "Orlo", "colour options": ["teal", "olive"], "style": ["roll top", "padded"]},
        {"name": "Marn", "colour": "red", "weight": "400 g"},
    ]
    assert read.kept[0] == {"sku": '["B-1", "B-2"]', "parent": "orlo"}
    assert Read(AKENEO, layout="akeneo", text_column="description-de_DE-web").records[1]["name"] == "Marna"


def test_akeneo_variants_with_names_of_their_own_stay_apart():
    read = Read(AKENEO.replace(";;Orlo;", ";;Orlo XL;"), layout="akeneo", **ENGLISH)
    assert [record["name"] for record in read.records] == ["Orlo", "Orlo XL", "Marn"]


@pytest.mark.parametrize(
    ("file", "records"),
    [
        ("shopify-variants", [{"name": "Orlo", "brand": "Venka", "colour options": ["teal", "olive"]}]),
        ("woocommerce-commas", [{"name": name, "colour": ["sand, washed", "teal"]} for name in ("Orlo", "Venka")]),
        ("woocommerce-newlines", [{"name": "Orlo", "pockets": "3", "weight": "400 g"}] * 3),
        (
            "akeneo-units",
            [{"name": n, "weight": w} for n, w in (("Orlo", "1.2 kg"), ("Tessel", "1.2 kg"), ("Marn", "400 g"))],
        ),
    ],
)
def test_a_sheet_in_a_shop_s_notation_is_right_under_its_layout_and_names_it_without(file, records):
    shop = file.partition("-")[0]
    read = Read(CASES / f"{file}.csv", layout=shop, columns="all")
    assert read.records == records
    assert [text for text in read.texts if "\\n" in (text or "")] == []
    assert f"layout={shop!r}" in Read(CASES / f"{file}.csv").warnings


@pytest.mark.parametrize("shop", EXPORTS)
def test_an_export_without_its_layout_is_read_as_any_table_and_named(shop):
    read = Read(EXPORTS[shop])
    assert len(read.records) == EXPORTS[shop].count("\n") - 1
    assert f"layout={shop!r}" in read.warnings
    with pytest.raises(SaybackError, match=f"layout={shop!r}"):
        Read(EXPORTS[shop], "pairs")


def test_an_entity_without_a_layout_gets_a_warning():
    assert "&trade;" in Read("name\nDura&trade;\n").warnings


def test_an_ordinary_table_gets_no_advice():
    table = "name,handle,path,text\nR&D;,oak,C:\\new,Salt &amp; pepper.\n"
    assert Read(table).warnings == ""


def test_columns_override_a_layout_s_choice_by_either_name():
    read = Read(SHOPIFY, layout="shopify", columns="Title, color,weight,Variant Price,compare at price")
    options = {"color options": ["Teal", "Olive"], "price options": ["40.00", "45.00"]}
    assert read.records == [{"name": "Orlo", "weight": "400 g"} | options, {"name": "Mug", "price": "9.00"}]
    assert Read(MAGENTO, layout="magento", columns=["name", "vegan"]).records[0] == {"name": "Dura™ Tee", "vegan": "No"}


def test_the_other_options_work_with_a_layout():
    read = Read(SHOPIFY, layout="shopify", keep=["Vendor", "Image Src"], empty="cup", text_column="SEO Title")
    assert read.records[1] == {"name": "Mug"}
    assert read.kept[0]["Image Src"] == '["a.jpg", "c.jpg", "d.jpg"]'
    assert read.texts == ["Buy", ""]


def test_columns_alone_leave_the_rows_and_the_cells_as_they_are():
    read = Read('id,Name,"size, cm",cost,text\n1,Orlo,4,9,A.\n1,Orlo,5,9,B.\n', columns=["name", "size, cm"], keep="id")
    assert read.records == [{"Name": "Orlo", "size, cm": "4"}, {"Name": "Orlo", "size, cm": "5"}]
    assert read.texts == ["A.", "B."]
    assert read.kept == [{"id": "1"}] * 2
    assert Read([{"record": {"name": "Orlo", "cost": 9}}], columns="name").records == [{"name": "Orlo"}]


def test_a_chosen_column_that_is_not_there_is_named():
    assert "not there: colour" in Read(SHOPIFY, layout="shopify", columns="name,colour").warnings


@pytest.mark.parametrize(
    ("rows", "options", "record"),
    [
        ("1,Orlo,teal,silk\n2,Mug,,\n1,,olive,", {}, {"name": "Orlo", "a options": ["teal", "olive"], "b": "silk"}),
        ("1,Orlo,teal,silk\n1,Orlo,olive,", {}, {"name": "Orlo", "a options": ["teal", "olive"]}),
        ("1,Orlo,teal,silk\n1,,teal,", {}, {"name": "Orlo", "a": "teal"}),
        ("1,Orlo,40,\n1,,45,silk", {}, {"name": "Orlo"}),
        ("1,Up,Ed,\n1,Up,Jo,", {"list_columns": "a"}, {"name": "Up", "a": ["Ed", "Jo"]}),
    ],
)
def test_grouped_rows_give_only_what_is_true_of_them_all(rows, options, record):
    read = Read(f"id,name,a,b\n{rows}\n", group_by="ID", **options)
    assert read.records[0] == record
    assert read.kept[0] == {"id": "1"}


def test_rows_with_a_blank_key_stay_apart():
    assert Read("id,name\n,Orlo\n,Mug\n", group_by="id").records == [{"name": "Orlo"}, {"name": "Mug"}]


def test_a_command_s_other_files_are_read_as_usual():
    assert Read([{"record": {"name": "Orlo"}, "text": "A."}], layout="shopify").records == [{"name": "Orlo"}]
    assert Read("text\nA bag.\n", "texts", layout="shopify", columns="name").texts == ["A bag."]


def test_texts_join_an_export():
    read = Read(SHOPIFY, layout="shopify", texts=[{"Handle": "mug", "text": text} for text in "AB"], join="Handle")
    assert read.texts == ["", "A", "B"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (SHOPIFY, {"layout": "etsy"}, "is no layout"),
        (SHOPIFY, {"layout": "magento"}, "a.csv: this is an export from Shopify"),
        (SHOPIFY, {"layout": "shopify", "group_by": "Type"}, "groups the rows itself"),
        ("name\nOrlo\n", {"layout": "shopify"}, "a.csv: .* needs the column Handle"),
        ("ID,Typ,Name\n1,simple,Orlo\n", {"layout": "woocommerce"}, "in English"),
        ("name\nOrlo\n", {"group_by": "id"}, "a.csv: there is no column 'id'"),
        ("name\nOrlo\n", {"columns": "title"}, "a.csv: .* not there: title. Choose from 'name'"),
        (AKENEO, {"layout": "akeneo"}, "a.csv: the export has several descriptions.*text_column"),
        ("sku;name-en_US;name-de_DE\n1;a;b\n", {"layout": "akeneo"}, "several locales"),
    ],
)
def test_a_wrong_option_is_refused_with_its_remedy(content, options, message):
    with pytest.raises(SaybackError, match=message):
        Read(content, **options)


def test_an_export_is_not_held_in_memory():
    products, length = 1000, 5000
    rows = ({"Handle": f"p{n % products}", "Body (HTML)": f"{n:x<{length}}"} for n in range(2 * products))
    tracemalloc.start()
    try:
        count = sum(1 for _ in ItemReader(Input(rows, layout="shopify")))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == products
    assert peak < products * length / 10


def test_the_command_takes_the_options(cli, write):
    ran = cli("inspect", write("a.csv", SHOPIFY), "--layout", "shopify", "--columns", "name,size")
    assert json.loads(ran.out.splitlines()[0])["record"] == {"name": "Orlo", "size": "M"}


def test_remembered_options_apply_only_to_such_an_export():
    options = {"layout": "shopify", "columns": ["name,type"]}
    remembered = json.loads(json.dumps(Input("a.csv", encoding="cp1252", **options).remembered()))
    assert remembered == options
    assert Read(SHOPIFY, with_stored_layout=remembered).records[1] == {"name": "Mug", "type": "Cup"}
    assert Read(SHOPIFY, with_stored_layout=remembered, columns="name").records[1] == {"name": "Mug"}
    assert Read("name,size\nMug,M\n", with_stored_layout=remembered).records == [{"name": "Mug", "size": "M"}]
    assert (
        Read(MAGENTO, with_stored_layout=remembered, layout="magento").records
        == Read(MAGENTO, layout="magento").records
    )


def test_a_remembered_grouping_applies_only_to_a_table_with_its_columns():
    remembered = Input("a.csv", group_by="id", columns="name").remembered()
    assert Read("id,name,cost\n1,Mug,2\n1,Mug,3\n", with_stored_layout=remembered).records == [{"name": "Mug"}]
    assert Read("name,cost\nMug,2\n", with_stored_layout=remembered).records == [{"name": "Mug", "cost": "2"}]
    assert Input("a.csv", keep="id").remembered() == {}


def results_of(source, *texts):
    """A text that is None is unverified."""
    return [
        {"record": format_json(item.record), "text": text or "No.", "verified": text is not None, "kept": item.kept}
        for item, text in zip(ItemReader(source), texts, strict=True)
    ]


@pytest.fixture
def imported(write, tmp_path):
    def run(shop, *texts, content=None, **options):
        source = Input(write("export.csv", content or EXPORTS[shop]), layout=shop, **options)
        write_import(source, results_of(source, *texts), tmp_path / "import.csv", replace=True)
        return (tmp_path / "import.csv").read_bytes().decode()

    return run


@pytest.mark.parametrize(
    ("shop", "options", "content"),
    [
        (
            "shopify",
            {},
            "Handle,Title,Published,Status,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Body (HTML)\n"
            "mug,Mug,false,draft,Title,Default Title,,,<p>Tea &amp; milk.</p>\n",
        ),
        ("magento", {}, "sku,url_key,description\nC,c,<p>Tea &amp; milk.</p>\n"),
        ("woocommerce", {}, "ID,SKU,Description\n10,M-1,<p>Tea &amp; milk.</p>\n"),
        ("akeneo", ENGLISH, "sku;enabled;description-en_US-web\nB-3;0;Tea & milk.\n"),
    ],
)
def test_an_import_has_the_verified_texts_and_only_the_columns_that_it_needs(imported, shop, options, content):
    assert imported(shop, None, "Tea & milk.", **options) == content


def test_the_description_is_not_written_in_place_of_a_column_that_the_export_lacks(imported):
    content = imported("magento", None, "A.", text_column="short_description")
    assert content == "sku,url_key,short_description\nC,c,<p>A.</p>\n"
    with pytest.raises(SaybackError, match="there is no column 'descripton'"):
        imported("magento", None, "A.", text_column="descripton")


def test_a_text_stays_text_in_the_shop(imported):
    (row,) = csv.DictReader(io.StringIO(imported("magento", '=3 < 4, "so".\n\n{{block}} [form] \\n', None)))
    assert row["description"] == '<p>=3 &lt; 4, "so".</p><p>&#123;&#123;block}} &#91;form] &#92;n</p>'


def test_markup_that_no_check_has_read_is_not_published(imported):
    content = imported("magento", "<p>A <b>tee</b>.</p><script>go()</script><p>Wool.</p>", None)
    assert content == "sku,url_key,description\nT,t,<p>A tee.</p><p>Wool.</p>\n"


def test_an_unchanged_description_is_not_imported(imported):
    assert imported("magento", "<p>Old.</p>", None) == "sku,url_key,description\n"


def test_akeneo_gets_html_if_its_descriptions_have_it_and_a_row_for_each_variant(imported, caplog):
    content = imported("akeneo", "New.", None, content=AKENEO.replace("A bag.", "<p>A bag.</p>"), **ENGLISH)
    assert content.splitlines()[1:] == ["B-1;1;<p>New.</p>", "B-2;1;<p>New.</p>"]
    assert "1 of its products are variants" in caplog.text


def test_a_product_without_an_id_is_left_alone(imported, tmp_path):
    assert imported("magento", "New.", content="sku,name\n,Orlo\n") == "sku,description\n"
    assert "has no id" in (tmp_path / "import.changes.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("order", "message"), [([1, 0], "line 2: the result is not that of Handle"), ([0], "fewer"), ([0, 1, 1], "more")]
)
def test_other_results_are_refused_and_the_old_file_stays(write, order, message):
    source, target = Input(write("a.csv", SHOPIFY), layout="shopify"), write("import.csv", "old")
    results = results_of(source, "A.", "B.")
    with pytest.raises(SaybackError, match=message):
        write_import(source, [results[at] for at in order], target)
    assert target.read_text() == "old"


def test_an_import_follows_a_remembered_layout(write, tmp_path):
    source = Input(write("a.csv", SHOPIFY)).with_stored_layout({"layout": "shopify"})
    fields = ["name", "vendor", "type", "color options", "size"]
    imported = write_import(source, results_of(source, "A.", None), tmp_path / "b.csv", replace=True)
    assert (imported.written, imported.products, imported.fields) == (1, 2, fields)


@pytest.mark.parametrize(
    ("source", "layout", "target", "message"),
    [
        ("a.csv", None, "b.csv", "only from an export"),
        ("a.csv", "shopify", "a.csv", "would replace the input"),
        ("a.csv", "shopify", "b.xlsx", "imports a .csv file"),
        ("-", "shopify", "b.csv", "reading the export again"),
        (CASES / "shopify-variants.csv", "shopify", "b.csv", "needs the column title"),
        (CASES / "woocommerce-commas.csv", "woocommerce", "b.csv", "needs the column id or sku"),
        (CASES / "akeneo-units.csv", "akeneo", "b.csv", "no description to set"),
    ],
)
def test_an_import_that_cannot_be_made_is_refused_beforehand(write, monkeypatch, source, layout, target, message):
    monkeypatch.chdir(write("a.csv", SHOPIFY).parent)
    with pytest.raises(SaybackError, match=message):
        require_importable(Input(source, layout=layout), Path(target))
