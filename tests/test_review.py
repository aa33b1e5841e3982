"""The page's desk, in Chromium. The sample rows are model-written."""

import csv
import io
import json
from dataclasses import asdict

import pytest
from playwright.sync_api import expect

import sayback
from sayback import Model, Problem
from tests.judges import WRONG, FixedJudge, PlaceJudge
from tests.test_service import serving

SCRIPT = "<script>alert(1)</script><img src=x>"
DRAFTS = (
    "id;name;price;description\r\n"
    "A-101;Elm Barn;450 EUR;Elm Barn has a price of 450 EUR.\r\n"
    "A-102;Ivy Hall;300 EUR;This is Ivy Hall.\r\n"
    "A-103;Ash Croft;200 EUR;Ash Croft has a price of 250 EUR.\r\n"
)
MENDED = "Ash Croft has a price of 200 EUR."


@pytest.fixture(scope="module")
def url():
    with serving(Model.untrained(judge=PlaceJudge())) as url:
        yield url


def drop(page, name, content):
    carry = "([name, text]) => { const held = new DataTransfer(); held.items.add(new File([text], name)); return held }"
    page.get_by_role("tablist").wait_for()
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(carry, [name, content])})


def with_drafts(page):
    drop(page, "homes.csv", DRAFTS)
    page.get_by_role("button", name="Keep “id” out of the facts").click()
    expect(page.get_by_role("status")).to_have_text("1 of 3 verified")
    return page


def row(page, place):
    return page.get_by_role("listitem", name=place, exact=True)


def expect_rows(page, *lines):
    expect(page.locator(".place")).to_contain_text([f"Line {line}" for line in lines])
    expect(page.locator(".row")).to_have_count(len(lines))


def retype(card, text):
    card.get_by_role("button", name="Edit the text").click()
    card.get_by_label("Text", exact=True).fill(text)


def download(page, label="Download"):
    with page.expect_download() as saved:
        page.get_by_role("button", name=label, exact=True).click()
    return saved.value.suggested_filename, saved.value.path().read_bytes().decode()


def is_stored(page):
    """A read waits for the writes before it."""
    page.evaluate("import('./static/store.js').then((store) => store.load(['name']))")


def test_each_problem_is_marked_beside_its_record_and_contradictions_come_first(visit, url):
    page = with_drafts(visit(url))
    expect(page.get_by_role("tab")).to_have_text(["Review", "Check a text"])
    expect_rows(page, 4, 3, 2)
    expect(row(page, "Line 4").locator("mark.problem")).to_have_text("250 EUR")
    expect(row(page, "Line 4").locator(".values small")).to_have_text(["stated", "wrong"])
    expect(row(page, "Line 3").locator(".values small")).to_have_text(["stated", "missing"])
    page.set_viewport_size({"width": 320, "height": 640})
    page.get_by_text("How the file is laid out").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_rows_without_a_text_come_after_the_faulty_ones_and_long_labels_fit_a_phone(visit, url):
    page = visit(url)
    page.set_viewport_size({"width": 320, "height": 640})
    drop(
        page, "homes.csv", f"name,{'long_' * 20} price,text\nIvy Hall,3 EUR,\nElm Barn,4 EUR,It is 4 EUR. It is big.\n"
    )
    expect(page.get_by_role("status")).to_have_text("0 of 2 verified")
    expect_rows(page, 3, 2)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.parametrize("kind", ["wrong", "repeated"])
def test_a_problem_that_names_no_field_is_marked_in_the_text_and_on_no_value(visit, url, kind):
    def with_the_problem(route):
        (result,) = route.fetch().json()["results"]
        found = {key: value for key, value in asdict(problem).items() if value is not None}
        route.fulfill(json={"results": [result | {"problems": [found], "allowed": [], "verified": False}]})

    page, text = visit(url), "Elm Barn is tiny."
    problem = Problem.at(kind, text, 9, 16)
    page.route("**/check", with_the_problem)
    drop(page, "homes.csv", f"name,size,text\nElm Barn,tiny,{text}\n")
    expect(page.locator("mark.problem").last).to_have_attribute("data-label", kind)
    assert "".join(page.locator("mark.problem").all_text_contents()) == "is tiny"
    expect(page.locator(".problems li")).to_have_text([f"{kind} {problem.message}"])
    expect(page.locator(".problems li")).to_contain_text(["'is tiny'"])
    expect(page.locator(".values small")).to_have_text(["stated", "stated"])
    expect(page.get_by_label("Field", exact=True).locator("option")).to_have_text(["Any"])
    page.get_by_label("Problem", exact=True).select_option(f"{kind} (1)")
    expect_rows(page, 2)


def test_with_no_judge_the_page_says_why_a_text_is_not_verified(visit):
    with serving(Model.untrained(judge="none")) as url:
        page = visit(url)
        drop(
            page,
            "homes.csv",
            "name,size,town,text\nElm Barn,tiny,Bath,The size of Elm Barn is tiny. Find it in Bath.\n",
        )
        expect(page.locator(".verdict")).to_have_text("Not verified")
        expect(page.locator("mark.problem")).to_have_text("Find it in Bath.")
        expect(page.locator(".problems li")).to_contain_text(
            ["unchecked Only plain statements can be verified with no judge"]
        )
        expect(page.locator(".values small")).to_have_text(["stated", "stated", ""])


def test_the_rows_are_filtered_and_ordered(visit, url):
    page = with_drafts(visit(url))
    page.get_by_label("Order", exact=True).select_option("As in the file")
    expect_rows(page, 2, 3, 4)
    page.get_by_label("Show", exact=True).select_option("To review")
    expect_rows(page, 3, 4)
    page.get_by_label("Field", exact=True).select_option("price (2)")
    page.get_by_label("Problem", exact=True).select_option("wrong (1)")
    expect_rows(page, 4)
    page.get_by_label("Problem", exact=True).select_option("Any")
    page.get_by_label("Search").fill("a-102")
    expect_rows(page, 3)


def test_what_is_allowed_gives_the_verdicts_that_the_library_does(visit, url):
    page = with_drafts(visit(url))
    retype(row(page, "Line 2"), "Elm Barn has a pool and a price of 450 EUR.")
    expect(row(page, "Line 2").locator(".verdict")).to_have_text("Not verified")
    page.get_by_role("tabpanel").get_by_label("Missing facts").check()
    expect(page.get_by_role("status")).to_have_text("1 of 3 verified")
    results = [json.loads(line) for line in download(page, "JSON Lines")[1].splitlines()]
    assert results == [result.to_dict() for result in sayback.check(results, allow="missing", judge=PlaceJudge())]


def test_a_text_with_several_problems_has_the_score_that_the_library_gives(visit, url):
    page = visit(url)
    drop(page, "homes.csv", "name,price,text\nElm Barn,450 EUR,Elm Barn has a pool. It is in Peru.\n")
    expect(page.locator(".problems b")).to_have_text(["unsupported", "unsupported", "missing"])
    result = json.loads(download(page, "JSON Lines")[1])
    assert result["score"] == sayback.check([result], judge=PlaceJudge())[0].score


def test_an_edit_takes_the_verdict_away_at_once_and_gets_a_new_one(visit, url):
    def next_request():
        for _ in range(600):
            if held:
                break
            page.wait_for_timeout(50)
        return held.pop()

    page = with_drafts(visit(url))
    card, held = row(page, "Line 2"), []
    card.get_by_role("button", name="Accept").click()
    page.route("**/check", lambda route: held.append(route))
    retype(card, "Elm Barn has a price of 450 EUR")
    assert card.locator(".verdict").all_text_contents() == ["Not checked yet"]
    assert card.locator("mark").count() == 0
    earlier = next_request()
    card.get_by_label("Text", exact=True).fill("Elm Barn has a price of 9 EUR.")
    earlier.continue_()  # its answer must not count for the new text
    later = next_request()
    assert card.locator(".verdict").all_text_contents() == ["Not checked yet"]
    later.continue_()
    expect(card.locator(".verdict")).to_have_text("Not verified")
    page.unroute("**/check")
    card.get_by_label("price").fill("9 EUR")
    expect(card.locator(".verdict")).to_have_text("Verified")
    expect(card.get_by_label("price")).to_be_focused()
    expect_rows(page, 4, 3, 2)
    card.get_by_role("button", name="Undo my edits").click()
    expect(card.locator(".text")).to_have_text("Elm Barn has a price of 450 EUR.")
    expect(card.get_by_label("price")).to_have_value("450 EUR")


def test_the_file_comes_back_with_its_own_columns_and_separator_and_plain_words(visit, url):
    page = with_drafts(visit(url))
    retype(row(page, "Line 4"), MENDED)
    row(page, "Line 3").get_by_role("button", name="Accept").click()
    expect(page.get_by_role("status")).to_have_text("2 of 3 verified, 1 accepted")
    name, reviewed = download(page)
    assert name == "homes-reviewed.csv"
    assert reviewed.splitlines() == [
        "id;name;price;description;sayback verdict;sayback problems;sayback accepted",
        "A-101;Elm Barn;450 EUR;Elm Barn has a price of 450 EUR.;verified;;",
        "A-102;Ivy Hall;300 EUR;This is Ivy Hall.;not verified;The text does not state price '300 EUR'.;yes",
        f"A-103;Ash Croft;200 EUR;{MENDED};verified;;",
    ]
    page.get_by_label("With columns for the verdicts").uncheck()
    assert download(page)[1] == DRAFTS.replace("250", "200")
    drop(page, name, reviewed)
    page.get_by_role("button", name="Keep “id” out of the facts").click()
    expect(row(page, "Line 2").locator(".place")).to_contain_text("id A-101")
    expect(page.get_by_role("status")).to_have_text("2 of 3 verified, 1 accepted")
    assert download(page)[1] == reviewed


def test_work_outlives_a_bad_file_another_file_another_layout_and_a_reload(visit, url):
    page = with_drafts(visit(url, refusals=[400]))
    retype(row(page, "Line 4"), MENDED)
    row(page, "Line 3").get_by_role("button", name="Accept").click()
    done = "2 of 3 verified, 1 accepted"
    drop(page, "leaflet.pdf", "%PDF")
    expect(page.get_by_role("alert")).to_contain_text(".pdf files cannot be read")
    expect(page.get_by_role("status")).to_have_text(done)
    drop(page, "other.csv", "name,text\nFern Lodge,This is Fern Lodge.\n")
    expect(page.get_by_role("status")).to_have_text("1 of 1 verified")
    page.locator("#files").select_option("homes.csv")
    expect(page.get_by_role("status")).to_have_text(done)
    page.get_by_text("How the file is laid out").click()
    page.get_by_label("Columns to keep").fill("id\nname")
    page.get_by_role("button", name="Read the file again").click()
    expect(row(page, "Line 4").locator(".place")).to_contain_text("name Ash Croft")
    expect(page.get_by_role("status")).not_to_contain_text("not checked")
    before = page.get_by_role("status").inner_text()
    is_stored(page)
    page.route("**/check", lambda route: None)  # so the verdicts can only be those that were stored
    page.reload()
    expect(page.get_by_role("status")).to_have_text(before)
    expect(row(page, "Line 4").locator(".text")).to_have_text(MENDED)
    expect(row(page, "Line 3").get_by_role("button", name="Accept")).to_have_attribute("aria-pressed", "true")


def test_two_tabs_share_their_edits_and_removing_work_asks_first(visit, url):
    page = with_drafts(visit(url))
    (other := page.context.new_page()).goto(url)
    retype(row(other, "Line 4"), MENDED)
    expect(row(page, "Line 4").locator(".text")).to_have_text(MENDED)
    other.close()
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Drop a file here")).to_be_visible()
    assert asked == ["Remove homes.csv and your work on it from this browser?"]
    assert page.evaluate("import('./static/store.js').then((store) => store.load([]))") == []


def test_a_restart_with_another_key_and_judge_asks_for_the_key_and_checks_anew(visit):
    def give_key(key):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")

    with serving(Model.untrained(judge=PlaceJudge()), api_key="first") as url:
        page = visit(url, refusals=[401])
        give_key("first")
        with_drafts(page)
    with serving(Model.untrained(judge=FixedJudge(WRONG)), api_key="second", port=int(url.rpartition(":")[2])):
        retype(row(page, "Line 4"), MENDED)
        give_key("second")
        expect(page.get_by_role("status")).to_have_text("0 of 3 verified")
        expect(row(page, "Line 4").locator(".text")).to_have_text(MENDED)


def test_a_service_that_does_not_answer_is_reported_and_checking_goes_on_when_asked(visit, url):
    page = visit(url, refusals=[502])
    page.route("**/check", lambda route: route.fulfill(status=502), times=1)
    drop(page, "homes.csv", "name,text\nElm Barn,This is Elm Barn.\n")
    expect(page.get_by_role("alert")).to_contain_text("status 502")
    page.get_by_role("button", name="Go on checking").click()
    expect(page.get_by_role("status")).to_have_text("1 of 1 verified")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_nested_value_is_marked_by_its_path_and_keeps_its_type(visit, url):
    line = '{"name": "Mug", "variants": [{"size": "S", "price": 10.50}, {"size": "L", "price": 12}], "text": "%s"}\n'
    content = line % "The Mug in size S has a price of 11."
    page = visit(url)
    drop(page, "mugs.jsonl", content)
    expect(page.locator(".values small")).to_have_text(["stated", "stated", "wrong", "missing", "missing"])
    page.get_by_label("variants 1 price").fill("11")
    expect(page.locator(".values small")).to_have_text(["stated", "stated", "stated", "missing", "missing"])
    page.get_by_label("With columns for the verdicts").uncheck()
    assert download(page)[1] == content.replace("10.50", "11")


def test_users_text_stays_text_on_every_page_and_in_a_download(visit, url):
    rows = [f"Elm Barn,This is Elm Barn.,{number}" for number in range(24)]
    page = visit(url)
    page.get_by_text("How the file is laid out").click()
    page.get_by_label("Columns to keep").fill("id")
    drop(page, "<b>.csv", "\n".join([f"name{SCRIPT},text,id", *rows, f"{SCRIPT},=7+7 {SCRIPT},{SCRIPT}"]))
    expect(page.get_by_role("status")).to_have_text("24 of 25 verified")
    expect(page.locator(".text").first).to_have_text(f"=7+7 {SCRIPT}")
    assert page.locator("main script, main img").count() == 0
    page.get_by_role("button", name="Next").click()
    expect_rows(page, 21, 22, 23, 24, 25)
    assert list(csv.DictReader(io.StringIO(download(page)[1])))[-1]["text"] == f"=7+7 {SCRIPT}"  # as it came
    results = list(csv.DictReader(io.StringIO(download(page, "CSV")[1].lstrip("\ufeff"))))
    assert results[-1]["text"] == f"'=7+7 {SCRIPT}"
    assert [result["kept.id"] for result in results] == [*map(str, range(24)), SCRIPT]


def test_a_bad_file_is_explained_and_is_read_once_its_layout_is_given(visit, url, write):
    page = visit(url, refusals=[400])
    page.get_by_role("tablist").wait_for()
    page.locator("[type=file]").set_input_files(write("homes.csv", "name,text\nCafé,This is Café.\n".encode("cp1252")))
    expect(page.get_by_role("alert")).to_contain_text("“Encoding”")
    page.get_by_label("Encoding").fill("cp1252")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("1 of 1 verified")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_row_that_is_refused_does_not_stop_the_others(visit, url, monkeypatch):
    monkeypatch.setattr("sayback.web.limits.BODY", 500)
    page = visit(url, refusals=[413])
    drop(page, "homes.csv", f"name,text\nIvy Hall,{'Long. ' * 99}\nElm Barn,This is Elm Barn.\n")
    expect(page.get_by_role("status")).to_have_text("1 of 2 verified")
    expect(row(page, "Line 2").locator(".problems")).to_contain_text("over 500 bytes")


def test_one_text_is_checked_against_any_json_and_marked_by_the_verdicts_own_evidence(visit, url):
    page = visit(url, "Check a text")
    panel = page.get_by_role("tabpanel")
    text = "Walk by the sea has the scenery sea."
    panel.get_by_label("Record, as any JSON").fill('{"name": "Walk by the sea", "scenery": "sea", "length": "8 km"}')
    panel.get_by_label("Text", exact=True).fill(text)
    panel.get_by_label("Missing facts").check()
    page.keyboard.press("Control+Enter")
    expect(panel.locator(".verdict")).to_have_text("Verified")
    found = panel.locator("mark").evaluate_all("marks => marks.map(mark => [mark.textContent, mark.title])")
    assert found == [["Walk by the sea", "name"], ["sea", "scenery"]]
    panel.get_by_label("Text", exact=True).fill(f"{text} It is flat.")
    assert panel.locator(".verdict").inner_text() == "Out of date"
    page.reload()
    expect(panel.get_by_label("Text", exact=True)).to_have_value(f"{text} It is flat.")
    expect(panel.get_by_label("Missing facts")).to_be_checked()
