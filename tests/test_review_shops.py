"""From a shop's export to its import file on the page, and what may reach a writer. The rows are model-written."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sayback import Model
from sayback.files.exports.shopify import Shopify
from sayback.writing.settings import WriterSettings
from tests.judges import PlaceJudge
from tests.test_review import download, drop, retype, row
from tests.test_service import client_of, serving, upload

EXPORT = Path(__file__).parents[1] / "examples" / "products.csv"
SMALL = "Handle,Title,Body (HTML),Vendor,Status,Option1 Name,Option1 Value\n" + "".join(
    f"{name.lower()},{name},{text},Norvik,active,Title,Default Title\n"
    for name, text in [("Orlo", "<ul><li>Old.</li></ul>"), ("Tarn", "")]
)
PRIVATE = "name,price,cost,text\nElm Barn,450 EUR,90 EUR,\n"


class HeardChat:
    """Stands in for a server's model, and remembers what it was told."""

    def __init__(self):
        self.heard = ""

    def reply(self, conversations):
        self.heard += str(conversations)
        return ["Elm Barn has a price of 450 EUR."] * len(conversations)


@pytest.fixture
def remote(monkeypatch):
    """A service whose writer counts as a server, and that writer."""
    chat = HeardChat()
    served = Model.untrained(judge=PlaceJudge(), writer=chat)
    monkeypatch.setattr(WriterSettings, "is_server", True)
    return served, chat


@pytest.fixture(scope="module")
def client():
    with client_of(Model.untrained(judge=PlaceJudge())) as client:
        yield client


def as_export(page, content):
    drop(page, "products.csv", content)
    page.get_by_role("button", name="Read it as that shop's export").click()
    page.get_by_role("button", name="Download for Shopify").wait_for()


def descriptions(imported):
    rows = csv.DictReader(io.StringIO(imported))
    return {each["Handle"]: each["Body (HTML)"] for each in rows if each["Body (HTML)"]}


def imported(client, *texts, export=SMALL):
    line = json.dumps([{"text": text} for text in texts])
    return client.post("/import?name=a.csv&layout=shopify", content=f"{line}\n{export}")


def test_an_export_is_fixed_on_the_page_and_its_import_file_has_only_the_fixes(visit, client):
    page = visit(str(client.base_url).rstrip("/"))
    as_export(page, "".join(EXPORT.read_text().splitlines(keepends=True)[:7]))
    expect(page.get_by_label("Texts are in")).to_have_value("Body (HTML)")
    page.get_by_role("button", name="Download for Shopify").click()
    expect(page.get_by_role("alert")).to_have_text("There is no changed description to import.")
    page.get_by_role("tabpanel").get_by_label("Missing facts").check()
    fixed = "<p>Alder Trail is a satchel.</p>"
    retype(row(page, "Line 2"), fixed)
    retype(row(page, "Line 3"), "<p>Alder City is bulletproof.</p>")
    name, content = download(page, "Download for Shopify")
    assert name == "products-import.csv"
    assert descriptions(content) == {"alder-trail": fixed}
    expect(page.locator(".saving").first).to_contain_text("0 new, 1 replaced, 2 left alone")
    expect(page.locator(".saving").first).to_contain_text("neither verified nor accepted: 1 (Line 3)")
    row(page, "Line 3").get_by_role("button", name="Accept").click()
    sheet = csv.DictReader(io.StringIO(download(page, "Before and after")[1]))
    assert [each["change"] for each in sheet] == ["replaced", "replaced", "left alone"]


def test_a_fallback_text_is_imported_only_once_it_is_accepted(visit, remote):
    with serving(remote[0]) as url:
        page = visit(url)
        as_export(page, SMALL)
        page.get_by_role("button", name="Write for the row").click()
        page.get_by_role("button", name="Download for Shopify").click()
        expect(page.get_by_role("alert")).to_contain_text("as the writer's own text failed: 1 (Line 3)")
        row(page, "Line 3").get_by_role("button", name="Accept").click()
        assert list(descriptions(download(page, "Download for Shopify")[1])) == ["tarn"]


def test_a_table_goes_to_a_server_only_with_the_columns_that_were_chosen_on_the_page(visit, remote):
    served, chat = remote
    with serving(served) as url:
        page = visit(url)
        drop(page, "homes.csv", PRIVATE)
        expect(page.get_by_role("alert")).to_contain_text("“Columns with facts”, from: name, price, cost")
        page.get_by_role("button", name="Write a new text").click()
        expect(row(page, "Line 2").get_by_role("alert")).to_contain_text("writer's server")
        assert not chat.heard
        page.get_by_label("Columns with facts").fill("name\nprice")
        page.get_by_role("button", name="Read the file again").click()
        expect(page.get_by_role("alert")).to_have_count(0)
        page.get_by_role("button", name="Write for the row").click()
        expect(page.get_by_role("status")).to_have_text("1 of 1 verified")
    assert "450 EUR" in chat.heard
    assert "90 EUR" not in chat.heard


def test_a_file_that_was_opened_under_a_local_writer_does_not_go_to_a_later_server(visit, monkeypatch):
    with serving(Model.untrained(judge=PlaceJudge(), writer=(chat := HeardChat()))) as url:
        page = visit(url)
        drop(page, "homes.csv", PRIVATE)
        expect(page.get_by_role("status")).to_have_text("0 of 1 verified")
        monkeypatch.setattr(WriterSettings, "is_server", True)
        page.get_by_role("button", name="Write for the row").click()
        expect(page.get_by_role("alert")).to_contain_text("writer's server")
    assert not chat.heard


def test_a_file_goes_to_a_server_only_with_the_columns_that_its_request_names(remote):
    served, chat = remote
    with client_of(served) as client:
        refused = upload(client, PRIVATE, "a.csv")
        assert refused.status_code == 400
        assert "the parameter columns" in refused.json()["remedy"]
        assert not chat.heard
        assert upload(client, PRIVATE, "a.csv", columns="name,price").status_code == 200
    assert "450 EUR" in chat.heard
    assert "90 EUR" not in chat.heard


def test_a_shops_own_attributes_are_not_written_from_until_they_are_named(remote):
    export = "sku,name,description,product_type,attribute_set_code,additional_attributes\nA,Orlo,,simple,Bag,margin=9\n"
    with client_of(remote[0]) as client:
        assert "margin" in upload(client, export, "a.csv", layout="magento").json()["cause"]
        route = "/rows?name=a.csv&layout=magento"
        assert "margin" in client.post(route, content=export).json()["why_no_writing"]
        named = client.post(f"{route}&columns=name", content=export).json()
    assert named["why_no_writing"] is None
    assert named["rows"][0]["record"] == {"name": "Orlo"}


@pytest.mark.parametrize(
    ("query", "content", "reason"),
    [
        ("group_by=name", "name,text\nOrlo,Old.\n", "a.csv: a file whose rows are grouped"),
        ("layout=shopify&text_column=Handle", SMALL, "a.csv: an import must leave 'Handle'"),
    ],
)
def test_what_cannot_be_downloaded_is_known_when_the_file_is_read(client, query, content, reason):
    assert client.post(f"/rows?name=a.csv&{query}", content=content).json()["why_no_download"].startswith(reason)


def test_a_description_that_is_corrected_by_hand_keeps_its_markup(client):
    text = '<ul><li>New.</li></ul><a href="/sizes"><img src="sizes.png"></a>'
    assert descriptions(imported(client, text, None).text) == {"orlo": text}


def test_an_import_that_is_too_large_for_the_shop_comes_as_a_zip_of_its_parts(client, monkeypatch):
    monkeypatch.setattr(Shopify, "largest_import", 400)
    archive = zipfile.ZipFile(io.BytesIO(imported(client, "A" * 200, "B" * 200).content))
    assert [list(descriptions(archive.read(name).decode())) for name in archive.namelist()] == [["orlo"], ["tarn"]]


def test_what_the_shop_may_do_with_an_import_is_in_its_summary(client):
    answer = imported(client, "New.", None, export=SMALL.replace(",Status", ",Published").replace(",active", ",TRUE"))
    counts, caveat = json.loads(answer.headers["Sayback-Summary"])
    assert counts == "Descriptions: 0 new, 1 replaced, 1 left alone."
    assert caveat.startswith("1 of its products")
