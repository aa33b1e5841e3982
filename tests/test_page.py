import re
import shutil

import pytest
from playwright.sync_api import expect

import sayback
from tests import corpus
from tests.judges import WordJudge
from tests.test_review import SCRIPT, download, drop, row
from tests.test_service import serving


@pytest.fixture(scope="module")
def url(grounded):
    with serving(sayback.load(grounded)) as url:
        yield url


def marks(page):
    found = page.locator("mark:visible")
    return found.evaluate_all("marks => marks.map(mark => [mark.textContent, mark.className, mark.title])")


def test_a_record_becomes_texts_which_can_be_edited_and_checked(visit, url):
    page = visit(url, "Generate")
    panel = page.get_by_role("tabpanel")
    panel.get_by_label("name").fill("Elm Barn")
    panel.get_by_label("area").select_option("hills")
    panel.get_by_label("owners").fill("Bo Ash\nCy Elm")
    panel.get_by_label("name").press("Enter")
    expect(panel.locator(".verdict").first).to_have_text("Verified")
    assert all(mark in marks(page) for mark in (["Elm Barn", "fact", "name"], ["Cy Elm", "fact", "owners"]))

    panel.get_by_role("button", name="Edit and check").first.click()
    expect(panel.get_by_role("button", name="Check", exact=True)).to_be_visible()
    expect(panel.locator(".verdict")).to_have_text("Verified")
    panel.get_by_label("Text", exact=True).fill("Elm Barn is in the old town. It belongs to Bo Ash.")
    page.keyboard.press("Control+Enter")
    expect(panel.locator(".verdict")).to_have_text("Not verified")
    assert sorted(panel.locator(".problems b").all_text_contents()) == ["missing", "wrong"]
    assert any("old town" in text and kind == "problem" for text, kind, _ in marks(page))


def test_the_form_offers_closed_lists_and_questions(visit, url):
    page = visit(url, "Generate")
    fields = [
        {"name": "material", "kind": "closed", "is_list": True, "values": ["brick", "stone", "timber"], "units": []},
        {"name": "name", "kind": "open", "is_list": False, "values": [""], "units": []},
    ]
    page.route("**/model", lambda route: route.fulfill(json=route.fetch().json() | {"fields": fields}))
    page.reload()
    panel = page.get_by_role("tabpanel")
    for material in ("brick", "timber"):
        panel.get_by_role("checkbox", name=material).check()
    panel.get_by_label("name").fill("?")
    with page.expect_request("**/generate") as asked:
        page.keyboard.press("Enter")
    assert asked.value.post_data_json["record"] == {"material": ["brick", "timber"], "name": [""]}


def test_a_pasted_text_stays_text_and_is_marked_by_code_points(visit, url):
    page = visit(url, "Parse and check")
    text = f"Elm Barn is in the hills. 🏡🏡 It belongs to Bo Ash. {SCRIPT}"
    page.get_by_label("Text", exact=True).fill(text)
    page.get_by_role("button", name="Parse", exact=True).click()
    expect(page.locator(".text")).to_have_text(text)
    assert ["Bo Ash", "fact", "owners"] in marks(page)
    assert page.locator("main script, main img").count() == 0


def test_overlapping_spans_show_each_character_once(visit, url):
    page = visit(url, "Parse and check")
    evidence = [{"field": "a", "start": 1, "end": 4}, {"field": "@act", "start": 0, "end": 6}]
    problems = [{"kind": "unsupported", "start": 3, "end": 5}]
    answer = {"text": "🏡abcde", "record": {}, "evidence": evidence, "problems": problems}
    page.route("**/parse", lambda route: route.fulfill(json=answer))
    page.get_by_label("Text", exact=True).fill(answer["text"])
    page.keyboard.press("Control+Enter")
    expect(page.locator(".text")).to_have_text(answer["text"])
    assert marks(page) == [["ab", "fact", "a"], ["c", "problem", "a, unsupported"], ["d", "problem", "unsupported"]]


def test_a_generated_text_is_marked_by_its_verdicts_evidence_whatever_its_name_holds(visit, url):
    page = visit(url, "Generate")
    panel = page.get_by_role("tabpanel")
    panel.get_by_label("name").fill("Barn in the hills")
    panel.get_by_label("area").select_option("riverside")
    panel.get_by_label("Wordings").fill("1")
    page.keyboard.press("Enter")
    expect(panel.locator(".verdict")).to_contain_text("Verified")
    assert marks(page)[0] == ["Barn in the hills", "fact", "name"]
    panel.get_by_label("area").select_option("hills")
    assert panel.locator(".verdict").inner_text() == "Out of date"
    page.reload()
    expect(panel.get_by_label("name")).to_have_value("Barn in the hills")


def test_drafts_are_checked_and_only_what_a_row_lacks_is_filled_when_asked(visit, url):
    page = visit(url)
    draft, bare = "Elm Barn is in the old town.", "Ash Croft is in the hills."
    drop(page, "homes.csv", f"name,area,text\nElm Barn,hills,{draft}\nIvy Hall,hills,\n,,{bare}\n")
    expect(page.get_by_role("status")).to_have_text("0 of 3 verified")
    expect(row(page, "Line 4").get_by_label("area")).to_have_value("")
    page.get_by_role("button", name="Write for the row that has no text").click()
    expect(page.get_by_role("status")).to_have_text("1 of 3 verified")
    page.get_by_role("button", name="Parse the row that has no facts").click()
    expect(page.get_by_role("status")).to_have_text("2 of 3 verified")
    page.get_by_label("With columns for the verdicts").uncheck()
    assert download(page)[1].splitlines()[1:] == [
        f"Elm Barn,hills,{draft}",
        "Ivy Hall,hills,Ivy Hall is in the hills.",
        f"Ash Croft,hills,{bare}",
    ]
    row(page, "Line 2").get_by_role("button", name="Write a new text").click()
    expect(page.get_by_role("status")).to_have_text("3 of 3 verified")


def test_the_training_tab_has_all_of_the_report_with_each_fields_lines_under_its_name(visit, url, grounded):
    page, model = visit(url, "Training"), sayback.load(grounded)
    expect(page.locator(".by-field b")).to_have_text(list(model.schema))
    expect(page.get_by_role("listitem", name="area").locator("dt")).to_have_text(
        ["Holds", "Parsing", "Plain statement"]
    )
    for line in model.training["report"]:
        name, _, words = line.strip().partition("  ")
        place = page.get_by_role("listitem", name=name, exact=True) if words else page.locator(".report")
        said = re.sub(r"^(generate|parse|check): | To (change one|measure).*", "", name)
        expect(place).to_contain_text((words or said).strip(" :."))


def test_the_training_tab_names_no_command_and_no_option(visit, url):
    report = ["parse and check: not measured. Give --dev for that.", "generate: fit to use. To measure, give dev=...."]
    page = visit(url, "Training")
    expect(page.locator(".report")).not_to_contain_text("[fields")
    page.route("**/model", lambda route: route.fulfill(json=route.fetch().json() | {"report": report}))
    page.reload()
    expect(page.locator(".report li")).to_have_text(
        ["Parsing and checking texts: not measured.", "Writing texts: fit to use."]
    )


def test_the_keyboard_reaches_a_curve_for_each_loss_and_a_phone_fits_each_panel(visit, url, grounded):
    page = visit(url, "Review")
    page.set_viewport_size({"width": 320, "height": 640})
    for _ in range(3):
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        page.keyboard.press("ArrowRight")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Training")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    log = sayback.load(grounded).log
    assert page.locator("figure:visible").count() == len({(e["stage"], loss) for e in log for loss in e["train"]})
    assert page.locator("circle").count() == sum(len(entry["train"]) + len(entry["dev"]) for entry in log)


def test_the_page_asks_for_a_key_and_serves_a_joint_model_without_a_log(visit, copy_of_trained):
    shutil.rmtree(copy_of_trained / "training")
    with serving(sayback.load(copy_of_trained, judge=WordJudge()), api_key="s3cret") as url:
        page = visit(url, refusals=[401])
        page.get_by_label("API key").fill("guess")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("The API key is wrong")
        page.get_by_label("API key").fill("s3cret")
        page.keyboard.press("Enter")
        page.get_by_role("tab", name="Generate").click()
        panel = page.get_by_role("tabpanel")
        for field, value in corpus.RECORDS[0].items():
            panel.get_by_label(field).fill(value)
        page.keyboard.press("Enter")
        expect(panel.locator(".text")).to_have_text(corpus.TEXTS[0])
        expect(panel.locator(".verdict")).to_have_text("Not verified")
        expect(panel).to_contain_text("Nothing in the record supports 'lies'")
        page.get_by_role("tab", name="Training").click()
        expect(panel).to_contain_text("no training log")
