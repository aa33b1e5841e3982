"""Filled attributes go back in each shop's own notation, and the import changes nothing else."""

from contextlib import ExitStack

import pytest

from sayback import Input, SaybackError
from sayback.files.exports.import_attributes import AttributeImport
from sayback.files.reading import ItemReader, for_use
from sayback.records.objects import format_json
from tests import houses, importers
from tests.importers import read_csv
from tests.test_imports import workbook

FABRIC, CARE = "Fabric (product.metafields.shopify.fabric)", "Care (product.metafields.custom.care)"
COLOR, WARM = "Color (product.metafields.shopify.color-pattern)", "Warm (product.metafields.custom.warm)"
SHOPIFY = f"""\
Handle,Title,Body (HTML),Vendor,Product Category,Status,Option1 Name,Option1 Value,Variant Price,{FABRIC},{CARE},\
{COLOR},{WARM},Load (product.metafields.custom.load),Chart (product.metafields.custom.chart)
a,Orlo,Text,,Bags,draft,Size,S,9,,,,,,
a,,,,,,,M,9,,,,,,
b,Mug,Text,Venka,Cups,active,Title,Default Title,5,faux-leather; wool,,black-1,TRUE,5,https://example.com/a
c,Cap,Text,Venka,,active,Title,Default Title,5,,Hand wash,,,,
"""
MAGENTO = """\
sku,store_view_code,name,description,url_key,visibility,price,country_of_manufacture,lining,additional_attributes,\
configurable_variations
A,,Orlo,Text,a,Catalog,9,,,fit=Slim,"sku=A-S,size=S"
A-S,,Orlo-S,Text,a-s,Not Visible Individually,9,,,"size=S,pattern=Solid",
B,,Mug,Text,b,Catalog,5,Peru,Silk,"material=Wool|Dura&trade;,care=Dry flat,vegan=No",
C,,Cap,Text,c,Catalog,5,,Felt,,
"""
WOOCOMMERCE = """\
ID,Type,SKU,Name,Description,Weight (kg),Regular price,Parent,Attribute 1 name,Attribute 1 value(s),\
Attribute 1 visible,Attribute 1 global,Attribute 1 default,Attribute 2 name,Attribute 2 value(s),Attribute 2 visible,\
Attribute 2 global
1,variable,a,Lens,Text,,,,Power,"'-1, '+2",1,1,'-1,Shelf,B7,0,0
2,variation,,Any lens,,,9,a,Power,,,1,,,,,
3,simple,b,Mug,Text,0.3,5,,Material,"Wool, Cork",0,1,,,,,
4,simple,c,Cap,Text,,5,,,,,,,,,,
5,variation,,Lost,Text,,9,gone,Power,1,,1,,,,,
"""
AKENEO = """\
sku;enabled;parent;name;description;style;slogan;waterproof;weight;weight-unit;price-EUR
A-1;0;orlo;Orlo;Text;;;;;;9
A-2;0;orlo;Orlo;Text;;;;;;9
B;1;;Mug;Text;roll_top,padded;Very good;1;1.2000;KILOGRAM;5
C;1;;Cap;Text;padded;;;;;5
"""
EXPORTS = {"shopify": SHOPIFY, "magento": MAGENTO, "woocommerce": WOOCOMMERCE, "akeneo": AKENEO}


class Filled:
    """An import of the values in `found`, which has a dict for each of the first products."""

    def __init__(self, folder, shop, *found, content=None, **options):
        export, self.path = folder / "export.csv", folder / "import.csv"
        export.write_text(content or EXPORTS[shop], encoding="utf-8")
        source, self.caveats = for_use(Input(export, layout=shop, **options), "examined"), []
        results = [
            {"record": format_json(item.record) | more, "kept": item.kept}
            for item, more in zip(ItemReader(source), (*found, *[{}] * 9), strict=False)
        ]
        with ExitStack() as stack:
            self.imported = AttributeImport(source, self.path, stack).write(results, self.caveats.append)
        before = read_csv(export, ";" if shop == "akeneo" else ",")
        pairs = enumerate(zip(before, getattr(importers, f"import_into_{shop}")(before, self.path), strict=True))
        self.changed = {
            (at, name): cell for at, (old, new) in pairs for name, cell in new.items() if old.get(name, "") != cell
        }


@pytest.fixture
def fill(tmp_path):
    return lambda *arguments, **options: Filled(tmp_path, *arguments, **options)


def test_shopify_gets_handles_and_keeps_its_variants_and_the_other_products_cells(fill):
    found = {"fabric": ["Wool", "faux leather"], "color": "Black", "vendor": "venka", "warm": "no", "load": "1,200"}
    made = fill("shopify", found, {"care": "Wipe"})
    assert made.changed == {
        (0, FABRIC): "wool; faux-leather",
        (0, COLOR): "black-1",
        (0, "Vendor"): "Venka",
        (0, WARM): "FALSE",
        (0, "Load (product.metafields.custom.load)"): "1200",
        (2, CARE): "Wipe",
    }
    assert (made.imported.new, made.imported.updated) == (6, 2)
    assert "Variant Price" not in read_csv(made.path)[0]
    assert "a value of care that no other has" in made.caveats[0]


def test_magento_gets_only_the_new_attributes(fill):
    found = {"material": ["wool", "Dura™"], "care": "Wash cold, dry flat", "country of manufacture": "peru"}
    made = fill("magento", found, {"fit": "Slim"}, {"fit": "Wide"})
    assert made.changed == {
        (0, "additional_attributes"): "fit=Slim,material=Wool|Dura&trade;,care=Wash cold, dry flat",
        (0, "country_of_manufacture"): "Peru",
        (2, "additional_attributes"): "material=Wool|Dura&trade;,care=Dry flat,vegan=No,fit=Slim",
        (3, "additional_attributes"): "fit=Wide",
    }
    assert read_csv(made.path)[1]["additional_attributes"] == "fit=Slim"


def test_woocommerce_keeps_every_attribute_that_a_product_has(fill):
    made = fill("woocommerce", {"material": "wool", "lining": ["silk, washed", "felt"]}, {}, {"weight": "500 g"})
    parts = ("name", "value(s)", "visible", "global")
    assert [made.changed.pop((0, f"Attribute 3 {part}")) for part in parts] == ["Material", "Wool", "0", "1"]
    assert [made.changed.pop((0, f"Attribute 4 {part}")) for part in parts] == ["Lining", r"silk\, washed, felt", *"10"]
    assert made.changed == {(3, "Weight (kg)"): "0.5"}


def test_a_product_that_gets_only_a_weight_keeps_its_attributes_too(fill):
    made = fill("woocommerce", {"weight": "2 kg"}, {"lining": "Felt"})
    assert [column for at, column in made.changed if at == 0] == ["Weight (kg)"]
    assert made.changed[2, "Attribute 2 name"] == "Lining"
    assert (2, "Weight (kg)") not in made.changed


def test_akeneo_gets_codes_and_units_in_each_variant_s_row(fill):
    made = fill(
        "akeneo", {"style": ["Roll-top", "padded"], "waterproof": "no", "weight": "400 g"}, {}, {"slogan": "A, b"}
    )
    cells = {"style": "roll_top,padded", "waterproof": "0", "weight": "0.4", "weight-unit": "KILOGRAM"}
    assert made.changed == {(at, name): cell for at in (0, 1) for name, cell in cells.items()} | {(3, "slogan"): "A, b"}


@pytest.mark.parametrize(
    ("shop", "at", "found", "reason"),
    [
        ("shopify", 0, {"size": "L"}, "an option"),
        ("shopify", 1, {"size options": ["S", "L"]}, "an option"),
        ("shopify", 0, {"fabric": "silk"}, "only listed choices"),
        ("shopify", 2, {"fabric": "wool"}, "the product has none"),
        ("shopify", 0, {"price": "$5"}, "has a value there"),
        ("shopify", 0, {"lining": "silk"}, "no attribute of that name"),
        ("shopify", 0, {"chart": "large"}, "links, files or JSON"),
        ("shopify", 0, {"load": "5 kg"}, "bare numbers"),
        ("shopify", 0, {"warm": "very"}, "yes or no"),
        ("shopify", 0, {"care": "Wipe; dry"}, "would split it"),
        ("magento", 0, {"material": "Silk"}, "only listed choices"),
        ("magento", 0, {"care": ["Wipe", "Dry"]}, "several values"),
        ("magento", 0, {"care": "Wipe, price=1"}, "would split it"),
        ("magento", 0, {"special price": "1"}, "no attribute of that name"),
        ("magento", 1, {"vegan": "yes"}, "has a value there"),
        ("woocommerce", 0, {"power": "3"}, "an option"),
        ("woocommerce", 0, {"shelf": "A1"}, "has a value there"),
        ("woocommerce", 0, {"weight": "3 m"}, "cannot be converted"),
        ("woocommerce", 0, {"price": "3"}, "WooCommerce's own"),
        ("woocommerce", 3, {"material": "Wool"}, "a variation"),
        ("akeneo", 0, {"style": "sleek"}, "only listed choices"),
        ("akeneo", 0, {"weight": "heavy"}, "one amount"),
        ("akeneo", 0, {"family": "bags"}, "no attribute of that name"),
    ],
)
def test_what_cannot_be_written_back_has_its_reason(fill, shop, at, found, reason):
    made = fill(shop, *[{}] * at, found)
    (row,) = read_csv(made.imported.sheet)
    assert made.changed == {}
    assert reason in row["reason"]
    assert made.imported.left_alone.total() == 1


def test_a_cell_that_was_not_read_is_not_empty(fill):
    assert fill("magento", {"pattern": "Striped"}, {"lining": "Felt"}, columns="name").changed == {}


def test_a_cell_that_the_user_calls_empty_is_filled(fill):
    made = fill("magento", {"lining": "Felt"}, content=MAGENTO.replace("9,,,fit", "9,,n/a,fit"), empty="n/a")
    assert made.changed == {(0, "lining"): "Felt"}


def test_woocommerce_s_attributes_are_left_if_the_export_lacks_a_part_of_them(fill):
    content = "ID,Name,Description,Attribute 1 name,Attribute 1 value(s)\n1,Mug,Text,Shelf,B7\n"
    assert "lacks their columns" in "".join(
        fill("woocommerce", {"lining": "Felt"}, content=content).imported.left_alone
    )


def test_a_hidden_column_may_be_filled_so_it_stops_the_import(tmp_path):
    source = Input(workbook(tmp_path / "a.xlsx", MAGENTO, "I"), layout="magento")
    with ExitStack() as stack, pytest.raises(SaybackError, match="hidden rows or columns"):
        AttributeImport(source, tmp_path / "import.csv", stack)


def test_the_sheet_has_the_sentence_that_states_each_value(write, tmp_path):
    text = "<p>A cap. Lined with <b>=felt</b> &amp; more. Buy it.</p><p>Other.</p>"
    source = Input(write("a.csv", f"sku,name,description,lining\nA,Cap,{text},\n"), layout="magento")
    start = text.index("=felt")
    evidence = [{"field": "lining", "value": "=Felt", "start": start, "end": start + 5, "score": 0.934}]
    result = {"record": {"lining": "=Felt"}, "text": text, "evidence": evidence, "kept": {"sku": "A"}}
    with ExitStack() as stack:
        (row,) = read_csv(AttributeImport(source, tmp_path / "b.csv", stack).write([result]).sheet)
    assert (row["field"], row["found"], row["score"]) == ("lining", "'=Felt", "0.93")
    assert row["evidence"] == "Lined with =felt & more."


def test_an_import_file_needs_fill(cli, write):
    assert "--fill" in cli("parse", "model", write("a.csv", MAGENTO), "--import-file", "b.csv").err


def test_the_command_writes_what_a_model_finds(cli, write, grounded, tmp_path):
    record, text = houses.PAIRS[0]
    fields = [name for name in record if name != "name"]
    rows = f'A,,{record["name"]},"{text}"' + "," * len(fields)
    export = write("a.csv", f"sku,store_view_code,name,description,{','.join(fields)}\n{rows}\n")
    ran = cli("parse", grounded, export, "--layout", "magento", "--fill", "--import-file", "b.csv")
    (row,) = importers.import_into_magento(read_csv(export), tmp_path / "b.csv")
    assert "empty attributes of 1 products" in ran.err
    assert any(row[name] == record[name] for name in fields)
