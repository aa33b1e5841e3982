"""Nothing is published, or sent to a server, that the user has not chosen."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd
import pytest

import sayback
from sayback import Input, SaybackError
from sayback.files.reading import for_use, read_items
from tests.corpus import RECORDS
from tests.test_exports import CASES, SHOPIFY, Read

TABLE = "name,colour,cost\nOrlo,red,13.13\n"
PRIVATE = [("akeneo-private", "akeneo"), ("magento-private", "magento")]


@pytest.fixture
def server():
    """A writer's server that notes what it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            stand_in.received.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Orlo Tote."}}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        stand_in.received, url = [], f"http://127.0.0.1:{stand_in.server_port}/v1"
        stand_in.keywords, stand_in.options = (
            {"writer": url, "writer_model": "m"},
            ("--writer", url, "--writer-model", "m"),
        )
        threading.Thread(target=stand_in.serve_forever, args=[0.01], daemon=True).start()
        yield stand_in
        stand_in.shutdown()


@pytest.mark.parametrize(("file", "shop"), [*PRIVATE, ("akeneo-quality", "akeneo")])
@pytest.mark.parametrize("command", [["generate"], ["train", "--out", "model", "--pairs"]])
def test_a_shop_s_own_attributes_stop_the_run(cli, command, file, shop):
    ran = cli(*command, CASES / f"{file}.csv", "--layout", shop)
    assert (ran.status, ran.out) == (2, "")
    assert "Give --columns 'name'" in ran.err


@pytest.mark.parametrize(("file", "shop"), PRIVATE)
def test_only_the_named_attributes_are_sent_and_published(cli, server, file, shop):
    command = "generate", CASES / f"{file}.csv", "--layout", shop, "--columns", "name,material"
    ran = cli(*command, *server.options)
    assert ran.status == 0, ran.err
    (row,) = ran.rows
    assert list(row["record"]) == ["name", "material"]
    assert {"13.13" in request for request in server.received} == {False}


def test_an_attribute_of_the_last_product_stops_the_run_before_the_first_is_sent(server):
    rows = [{"sku": str(n), "name": "Orlo", "additional_attributes": "memo=Slow" * (n == 99)} for n in range(100)]
    with pytest.raises(SaybackError, match="may be private: memo"):
        sayback.generate(Input(iter(rows), layout="magento"), **server.keywords)
    assert server.received == []


def test_all_takes_a_shop_s_own_attributes_but_not_the_platform_s():
    (record,) = Read(CASES / "akeneo-quality.csv", layout="akeneo", columns="all").records
    assert record == {"name": "Orlo", "usb ports": "1", "shelves": "0"}
    assert Read(SHOPIFY, layout="shopify", columns="all").records == Read(SHOPIFY, layout="shopify").records
    assert Read(SHOPIFY, layout="shopify", columns="all,price").records[1]["price"] == "9.00"


def test_what_publishes_nothing_reads_them_and_names_them(cli):
    ran = cli("inspect", CASES / "magento-private.csv", "--layout", "magento")
    assert ran.rows[0]["record"]["material"] == "Canvas"
    assert "until they are named: material, cogs" in ran.err


def test_a_reader_that_does_not_say_its_use_gets_none_of_them():
    read = Read(CASES / "magento-private.csv", layout="magento")
    assert read.records == [{"name": "Orlo Tote"}]
    assert "not read as facts: material, cogs" in read.warnings


def test_a_model_s_layout_brings_the_attributes_that_it_has_learned():
    source = Input(CASES / "magento-private.csv").with_stored_layout({"layout": "magento"}, ["name", "material"])
    (item,) = read_items(for_use(source, "published"))
    assert list(item.record.by_field()) == ["name", "material"]


def test_a_packed_attribute_can_be_kept():
    read = Read(CASES / "magento-private.csv", layout="magento", columns="all", keep="cogs", use="published")
    assert read.kept == [{"sku": "s1", "cogs": "13.13"}]
    assert "cogs" not in read.records[0]


@pytest.mark.parametrize("file", ["prestashop", "akeneo-private", "magento-private", "woocommerce-name-only"])
@pytest.mark.parametrize("more", [[], ["--keep", "description"]])
def test_an_export_without_a_layout_needs_its_columns_named(cli, file, more):
    ran = cli("generate", CASES / f"{file}.csv", *more)
    assert (ran.status, ran.out) == (2, "")
    assert "--columns" in ran.err


def test_an_export_without_a_layout_is_written_from_the_named_columns(cli):
    rows = cli("generate", CASES / "prestashop.csv", "--columns", "Name *,Manufacturer").rows
    assert rows[0]["record"] == {"Name *": "Ness Mug", "Manufacturer": "Ness"}


@pytest.mark.parametrize("command", [["generate"], ["train", "--out", "model", "--records"]])
@pytest.mark.parametrize("more", [[], ["--keep", "cost"], ["--group-by", "name"]])
def test_a_table_goes_to_a_server_only_with_its_columns_named(cli, write, server, command, more):
    ran = cli(*command, write("a.csv", TABLE), *more, *server.options)
    assert ran.status == 2
    assert "--columns 'all'" in ran.err
    assert server.received == []


def test_in_python_so_does_a_file_or_a_frame_but_not_a_list(write, server):
    for source in (path := write("a.csv", TABLE), pd.read_csv(path)):
        with pytest.raises(SaybackError, match="would be sent"):
            sayback.generate(source, **server.keywords)
    assert server.received == []
    for source in (Input(path, columns="all"), [{"name": "Orlo", "colour": "red", "cost": "13.13"}]):
        assert sayback.generate(source, **server.keywords)[0].record["cost"] == "13.13"


@pytest.mark.parametrize(
    "mistake", [["--keep", "cots"], ["--columns", "name,color"], ["--columns", "all,x"], ["--text-column", "cots"]]
)
@pytest.mark.parametrize(("name", "content"), [("a.csv", TABLE), ("a.jsonl", '{"name": "Orlo", "cost": 13}\n' * 99)])
def test_a_misspelt_name_stops_the_run_before_anything_is_written_or_sent(cli, write, server, name, content, mistake):
    chosen = [] if "--columns" in mistake else ["--columns", "all"]
    ran = cli("generate", write(name, content), *mistake, *chosen, *server.options, "-o", "out.csv")
    assert ran.status == 2
    assert server.received == []
    assert not Path("out.csv").exists()


def test_a_misspelt_name_stops_a_stream_before_its_first_item_is_sent(server):
    with pytest.raises(SaybackError, match="no such column to keep: cots"):
        sayback.generate(Input(iter([{"name": "Orlo", "cost": 13}] * 99), keep="cots"), **server.keywords)
    assert server.received == []


def test_a_name_may_first_turn_up_in_a_later_object():
    source = Input([{"name": "Orlo"}, {"name": "Mug", "size": "M", "id": 7}], keep="id", columns="name,size")
    assert [result.kept for result in sayback.generate(source)] == [{}, {"id": "7"}]


def test_a_name_may_be_in_only_one_of_a_run_s_files(write):
    records, pairs = (Input(write(n, c), keep="cost") for n, c in (("a.csv", TABLE), ("b.csv", "name,text\nOrlo,A.\n")))
    assert len(list(read_items(for_use(pairs, "published", [records])))) == 1


@pytest.mark.parametrize("content", ["name,mr\nOrlo,cost[13]\n", 'name,record\nOrlo,"{""cost"": 13}"\n'])
def test_columns_that_cannot_reach_a_record_s_facts_are_refused(cli, write, content):
    assert cli("generate", write("a.csv", content), "--columns", "name").status == 2


def test_shopify_s_handles_become_words_unless_they_are_ambiguous():
    read = Read(CASES / "shopify-metafields.csv", layout="shopify")
    (record,) = read.records
    assert record["color options"] == ["navy blue", "black"]
    assert record["care instructions"] == ["machine washable", "do not tumble dry"]
    assert {"size options", "size", "sleeve length type"}.isdisjoint(record)
    assert "'10-5'" in read.warnings


def test_an_option_is_read_without_its_prompt_and_its_surcharge():
    content = (CASES / "shopify-option-names.csv").read_text().replace("Steel", "Steel (+ £2)")
    assert Read(content, layout="shopify").records[0]["metal options"] == ["Brass", "Steel"]


def test_two_encodings_of_an_accent_are_one_value():
    assert Read(CASES / "shopify-two-spellings.csv", layout="shopify").records[0]["color"] == "Café"


@pytest.mark.parametrize("options", [{"layout": "shopify"}, {"with_stored_layout": {"layout": "shopify"}}])
def test_an_apostrophe_in_a_shopify_title_is_part_of_it(options):
    assert Read(CASES / "shopify-apostrophe.csv", **options).records[0]["name"] == "'-40 Parka"


def test_woocommerce_s_guards_are_removed():
    readers, bag, _ = Read(CASES / "woocommerce-signs.csv", layout="woocommerce").records
    assert readers["strength options"] == ["+1.50", "+2.00"]
    assert bag["comfort temperature"] == "-18"


def test_a_model_that_remembers_only_a_layout_writes_from_its_own_fields(cli, write, trained, tmp_path):
    model = sayback.load(trained)
    model._system.training |= {"layout": {"layout": "akeneo"}}
    model.save(tmp_path / "model")
    cells = {"sku": "A", "family": "boats", "enabled": "1", **RECORDS[0], "cogs": "13.13"}
    ran = cli("generate", tmp_path / "model", write("a.csv", f"{';'.join(cells)}\n{';'.join(cells.values())}\n"))
    assert ran.rows[0]["record"] == RECORDS[0]
    assert "not read as facts: cogs" in ran.err


def test_the_notes_of_a_reviewed_file_are_never_facts(tmp_path):
    path = tmp_path / "reviewed.csv"
    path.write_text("name,text,sayback verdict,sayback accepted\nOrlo,Orlo.,not verified,yes\n")
    (result,) = sayback.check(path)
    assert result.record == {"name": "Orlo"}
    assert result.kept == {"sayback verdict": "not verified", "sayback accepted": "yes"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", '<all><a><name>Orlo</name><cost by="13.13">4</cost></a><a><name>Mitt</name></a></all>'),
        ("a.xml", '<all xmlns:c="u"><a cost="13.13"><name>Orlo</name><cost>4</cost><c:cost>5</c:cost></a><a/></all>'),
        ("a.jsonl", '{"record": "name[Orlo], cost[13.13]"}\n{"name": "Mitt", "cost": 3}\n'),
        ("a.csv", 'mr,cost\n"name[Orlo], Cost[13.13]",4\n'),
        ("a.csv", 'record,cost\n"{""name"": ""Orlo"", ""cost"": 13.13}",\n'),
        ("a.txt", "name[Orlo], cost[13.13]\n"),
    ],
)
def test_what_is_kept_is_no_fact_wherever_it_stands(write, name, content):
    item, *_ = read_items(for_use(Input(write(name, content), keep="cost"), "published"), "records")
    assert item.record.by_field() == {"name": ["Orlo"]}
    assert "13.13" in str(item.kept)


def test_a_kept_part_of_a_repeated_group_takes_its_own_parts_along(write):
    sizes = "".join(f'<size><label>{label}</label><cost by="Acme">3</cost></size>' for label in "SM")
    (item,) = read_items(Input(write("a.xml", f"<rss><item>{sizes}</item></rss>"), keep="size cost"))
    assert item.record.by_field() == {"size": ["label: S", "label: M"]}


@pytest.mark.parametrize(("chosen", "fields"), [((), ["name"]), ("all", ["name"]), ("material", ["material"])])
def test_a_kept_column_of_packed_attributes_gives_only_those_that_are_named(chosen, fields):
    options = {"layout": "magento", "keep": "additional_attributes", "use": "published"}
    assert list(Read(CASES / "magento-private.csv", columns=chosen, **options).records[0]) == fields


@pytest.mark.parametrize("results", ["checked.csv", "checked.jsonl"])
def test_the_results_of_a_check_do_not_choose_a_shop_s_own_attributes(cli, results):
    cli("check", CASES / "magento-private.csv", "--layout", "magento", "-o", results)
    ran = cli("generate", results)
    assert (ran.status, ran.out) == (2, "")
    assert "may be private: material, cogs" in ran.err
    (row,) = cli("generate", results, "--columns", "name,material").rows
    assert list(row["record"]) == ["name", "material"]
    assert row["kept"] == {"sku": "s1"}


@pytest.mark.parametrize("rest", [",cost-eur=4.11", ", cogs=4.11", ",unit cost=4.11", ",memo=Ask Bo, color=4.11"])
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_packed_value_never_takes_in_the_next_pair(rest, quote):
    rows = [{"sku": "a", "name": "Orlo", "additional_attributes": f"color={quote}Red{quote}{rest}"}]
    for chosen in ("all", "color"):
        (item,) = read_items(Input(rows, layout="magento", columns=chosen))
        assert item.record.by_field()["color"] == ["Red"]
        assert "4.11" not in str(item.record.by_field())


@pytest.mark.parametrize(
    "content",
    [
        "ID,Typ,Name,Regulärer Preis\n1,simple,Orlo,5\n",
        'Identifiant,Type,Nom,Tarif\n1,"simple, virtual",Orlo,5\n',
        "Nom,Méta\u00a0: _cost\nOrlo,4.11\n",
        "Name,Meta: einkauf\nOrlo,4.11\n",
    ],
)
def test_a_translated_woocommerce_export_needs_its_columns_named(cli, write, content):
    ran = cli("generate", write("a.csv", content))
    assert (ran.status, ran.out) == (2, "")
    assert "an export from WooCommerce" in ran.err


def test_a_disabled_akeneo_variant_is_not_described_as_the_others_are():
    content = "sku;enabled;family;parent;name;colour\na;1;f;m;Orlo;red\nb;1;f;m;Orlo;green\nc;0;f;m;Orlo;pink\n"
    offered, disabled = Read(content, layout="akeneo", columns="all").records
    assert offered["colour options"] == ["red", "green"]
    assert disabled["colour"] == "pink"


@pytest.mark.parametrize("columns", ["", " , "])
def test_a_choice_of_no_columns_is_refused(columns):
    with pytest.raises(sayback.SaybackError, match="names no column"):
        sayback.Input("rows.csv", columns=[columns])
