"""The page loses none of a person's work, and says what it does. In Chromium. The sample rows are model-written."""

import csv
import io
import json
import re

import openpyxl
import pytest
from playwright.sync_api import expect

import sayback
from sayback import Model
from sayback.files.writing import write_rows
from tests.judges import PlaceJudge
from tests.test_review import DRAFTS, MENDED, download, drop, expect_rows, is_stored, retype, row, with_drafts
from tests.test_service import serving

ONE = "name,text\nFern Lodge,This is Fern Lodge.\n"
HOMES = "name,price,text\nElm Barn,450 EUR,This is Elm Barn.\nAsh Croft,200 EUR,Ash Croft has a price of 250 EUR.\n"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    (template := tmp_path_factory.mktemp("writer") / "home.j2").write_text("{{ name }} has a price of {{ price }}.")
    with serving(Model.untrained(judge=PlaceJudge(), writer=template)) as url:
        yield url


def choose(page, path):
    page.get_by_role("tablist").wait_for()
    page.locator("[type=file]").set_input_files(path)


def hold(page, route, after=0):
    """Keep back the requests to a route, but for the first few. Returns a function that lets them all go."""
    held, seen = [], []

    def take(request):
        seen.append(request)
        held.append(request) if len(seen) > after else request.continue_()

    def release():
        nonlocal after
        after = float("inf")
        for request in held:
            request.continue_()

    page.route(f"**/{route}", take)
    return release


def test_a_download_has_untouched_cells_as_they_were_and_a_corrected_number_as_a_number(visit, url, tmp_path):
    page = visit(url)
    content = 'name,low,phone,text\n"Elm Barn",-20 °C,+44 20 7946 0000, This is Elm Barn.\n'
    drop(page, "homes.csv", content)
    page.get_by_label("With columns for the verdicts").uncheck()
    assert download(page)[1] == content

    book = openpyxl.Workbook()
    for cells in (["name", "price", "text"], ["Ivy Hall", 450, "Ivy Hall has a price of 400."]):
        book.active.append(cells)
    book.save(tmp_path / "homes.xlsx")
    choose(page, tmp_path / "homes.xlsx")
    page.get_by_label("price").fill("400")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download", exact=True).click()
    assert openpyxl.load_workbook(io.BytesIO(saved.value.path().read_bytes())).active["B2"].value == 400


def test_remove_takes_the_file_that_is_named_also_after_an_upload_has_failed(visit, url):
    page = visit(url, refusals=[400])
    drop(page, "first.csv", ONE)
    expect(page.get_by_role("status")).to_have_text("1 of 1 verified")
    drop(page, "second.csv", HOMES)
    expect(page.get_by_role("status")).to_have_text("0 of 2 verified")
    drop(page, "leaflet.pdf", "%PDF")
    expect(page.get_by_role("alert")).to_contain_text("cannot be read")
    expect(page.locator("#files :checked")).to_have_text("second.csv")
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("#files option")).to_have_text(["first.csv"])


def test_no_button_loses_an_edit_and_the_same_file_again_shows_the_work_so_far(visit, url):
    page, mine = with_drafts(visit(url)), "The price of Ash Croft is 200 EUR."
    card = row(page, "Line 4")
    retype(card, mine)
    card.get_by_role("button", name="Write a new text").click()
    expect(card.locator(".text")).to_have_text(MENDED)
    is_stored(page)
    drop(page, "homes (1).csv", DRAFTS)
    expect(page.locator(".warnings")).to_contain_text("your work so far")
    expect(page.locator("#files option")).to_have_text(["homes.csv"])
    card.get_by_role("button", name="Undo the new text").click()
    expect(card.locator(".text")).to_have_text(mine)
    card.get_by_role("button", name="Undo my edits").click()
    expect(card.locator(".text")).to_contain_text("250 EUR")
    card.get_by_role("button", name="Bring my edits back").click()
    expect(card.locator(".text")).to_have_text(mine)


def test_rows_that_are_checked_during_an_edit_join_the_filtered_list(visit, url):
    page = visit(url)
    release = hold(page, "check", after=1)
    drop(page, "homes.csv", "name,price,text\n" + "Ash Croft,200 EUR,Ash Croft has a price of 250 EUR.\n" * 3)
    page.get_by_label("Problem", exact=True).select_option("wrong")
    expect_rows(page, 2)
    retype(row(page, "Line 2"), MENDED)
    release()
    expect_rows(page, 2, 3, 4)


def test_a_download_waits_for_the_texts_that_are_being_written_and_their_verdicts(visit, url):
    page = visit(url)
    release = hold(page, "generate")
    drop(page, "homes.csv", "name,price,text\nAsh Croft,200 EUR,\n")
    page.get_by_role("button", name="Write for the row").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download", exact=True).click()
        expect(page.get_by_text("The download starts once the rows are filled.")).to_be_visible()
        release()
    assert saved.value.path().read_text().splitlines()[1] == f"Ash Croft,200 EUR,{MENDED},verified,,"


def test_what_is_allowed_stays_with_its_file_and_is_named_in_the_download(visit, url):
    page = visit(url)
    drop(page, "homes.csv", HOMES)
    page.get_by_role("tabpanel").get_by_label("Missing facts").check()
    is_stored(page)
    (again := page.context.new_page()).goto(url)
    page.close()
    missing = again.get_by_role("tabpanel").get_by_label("Missing facts")
    expect(missing).to_be_checked()
    name, reviewed = download(again)
    assert [each["sayback allowed"] for each in csv.DictReader(io.StringIO(reviewed))] == ["missing", "missing"]
    missing.uncheck()
    drop(again, name, reviewed)
    expect(missing).to_be_checked()


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_a_file_of_results_comes_back_with_the_verdicts_of_its_edited_rows(visit, url, tmp_path, ending):
    def checked(*texts):
        pairs = [({"name": "Ash Croft", "price": "200 EUR"}, text) for text in texts]
        write_rows(path, [result.to_dict() for result in sayback.check(pairs, judge=PlaceJudge())])
        return path.read_bytes().decode()

    page, path, wrong = visit(url), tmp_path / f"results.{ending}", "Ash Croft has a price of 250 EUR."
    expected = checked(wrong, MENDED)
    checked(MENDED, wrong)
    choose(page, path)
    page.get_by_label("Order", exact=True).select_option("As in the file")
    retype(page.locator(".row").nth(0), wrong)
    retype(page.locator(".row").nth(1), MENDED)
    page.get_by_label("With columns for the verdicts").uncheck()
    assert download(page)[1] == re.sub(r"(?<=\d)\.0\b", "", expected)  # a browser writes the score 1.0 as 1


def test_an_id_beside_a_record_is_kept(visit, url):
    page = visit(url)
    drop(page, "homes.jsonl", '{"id": 7, "record": {"name": "Elm Barn"}, "text": "This is Elm Barn."}\n')
    expect(page.locator(".place")).to_contain_text("id 7")
    assert json.loads(download(page, "JSON Lines")[1])["kept"] == {"id": "7"}


def test_the_page_says_which_column_has_the_texts_and_another_can_be_chosen(visit, url):
    page, note = visit(url), "Ask the owner about the keys before anyone is shown round."
    drop(page, "homes.csv", f"name,description,internal notes\nElm Barn,Cosy barn,{note}\n")
    column = page.get_by_label("Texts are in")
    expect(column).to_have_value("description")
    expect(page.locator(".text")).to_have_text("Cosy barn")
    column.select_option("internal notes")
    expect(page.locator(".text")).to_have_text(note)
    column.select_option("no column")
    expect(page.get_by_text("No text.")).to_be_visible()
    expect(column.locator(":checked")).to_have_text("no column")


def test_an_error_is_shown_beside_its_button(visit, url):
    page = visit(url, refusals=[502, 502])
    page.set_viewport_size({"width": 400, "height": 500})
    drop(page, "homes.csv", HOMES)
    for route, label in (("download?*", "Excel"), ("generate", "Write a new text")):
        page.route(f"**/{route}", lambda request: request.fulfill(status=502))
        (pressed := page.get_by_role("button", name=label).last).click()
        expect(page.get_by_role("alert").first).to_contain_text("status 502")
        expect(pressed).to_be_in_viewport()
        expect(page.get_by_role("alert").first).to_be_in_viewport()


def test_a_text_runs_the_way_of_its_language_whatever_name_it_opens_with(visit, url):
    page = visit(url)
    arabic, latin = "مطعم الشام الكبير", "The Old Riverside Mill"
    drop(page, "inns.csv", f"name,text\n{arabic},{arabic} is an inn.\n{latin},{latin} هو مطعم.\n")
    for place, direction in (("Line 2", "ltr"), ("Line 3", "rtl")):
        expect(row(page, place).locator(".text")).to_have_css("direction", direction)
        expect(row(page, place).get_by_label("Text", exact=True)).to_have_css("direction", direction)
