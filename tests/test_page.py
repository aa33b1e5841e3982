import csv
import json
import shutil

import pytest
from playwright.sync_api import expect

import sayback
from tests import corpus
from tests.test_service import serving

SCRIPT = "<script>alert(1)</script><img src=x>"


@pytest.fixture(scope="module")
def url(grounded):
    with serving(sayback.load(grounded)) as url:
        yield url


def marks(page):
    found = page.locator("mark:visible")
    return found.evaluate_all("marks => marks.map(mark => [mark.textContent, mark.className, mark.title])")


def test_a_record_becomes_texts_which_can_be_edited_and_checked(visit, url):
    page = visit(url)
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
    page = visit(url)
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


def test_a_dropped_file_shows_its_unverified_rows_first_and_downloads_in_input_order(visit, url):
    page = visit(url, "File")
    rows = [f"{number},Elm Barn,hills,Elm Barn is in the hills." for number in range(1, 71)]
    rows[39], rows[69] = "40,Elm Barn,riverside,Elm Barn is in the hills.", f"70,{SCRIPT},-,{SCRIPT} Ivy Hall"
    page.get_by_label("Check its text").check()
    page.get_by_text("How the file is laid out").click()
    for label, value in {"Text column": "blurb", "Columns to keep": "id", "Empty marks": "-"}.items():
        page.get_by_label(label).fill(value)
    carry = "text => { const held = new DataTransfer(); held.items.add(new File([text], 'homes.csv')); return held }"
    dragged = page.evaluate_handle(carry, "\n".join(["id,name,area,blurb", *rows]))
    page.dispatch_event(".drop", "drop", {"dataTransfer": dragged})

    expect(page.get_by_role("status")).to_have_text("68 of 70 verified")
    places = page.locator(".rows .bar .hint")
    assert places.all_text_contents() == [f"Item {number} · id {number}" for number in (40, 70, *range(1, 24))]
    assert page.locator("main script, main img").count() == 0
    page.get_by_role("button", name="Next").click()
    expect(places.first).to_have_text("Item 24 · id 24")

    def download(label):
        with page.expect_download() as saved:
            page.get_by_role("button", name=label, exact=True).click()
        return saved.value.path().read_text(encoding="utf-8-sig").splitlines()

    in_order = [str(number) for number in range(1, 71)]
    assert [row["kept.id"] for row in csv.DictReader(download("CSV"))] == in_order
    assert [json.loads(line)["kept"]["id"] for line in download("JSON Lines")] == in_order


def test_a_bad_file_is_explained_and_runs_once_mended(visit, url, write):
    page = visit(url, "File", refusals=[400])
    page.locator("[type=file]").set_input_files(write("homes.csv", "name,area\nA,hills\nB,hills,x\n"))
    expect(page.get_by_role("alert")).to_contain_text("homes.csv, line 3: the row has 3 cells")
    page.locator("[type=file]").set_input_files(write("homes.csv", "name\nElm Barn\nIvy Hall\nAsh Croft\n"))
    expect(page.get_by_role("status")).to_contain_text("of 3 verified")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_keyboard_reaches_a_curve_for_each_loss_and_a_phone_fits_each_panel(visit, url, grounded):
    page = visit(url, "Generate")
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
    with serving(sayback.load(copy_of_trained), api_key="s3cret") as url:
        page = visit(url, refusals=[401])
        page.get_by_label("API key").fill("guess")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("The API key is wrong")
        page.get_by_label("API key").fill("s3cret")
        page.keyboard.press("Enter")
        panel = page.get_by_role("tabpanel")
        for field, value in corpus.RECORDS[0].items():
            panel.get_by_label(field).fill(value)
        page.keyboard.press("Enter")
        expect(panel.locator(".text")).to_have_text(corpus.TEXTS[0])
        expect(panel.locator(".verdict")).to_have_text("Unchecked")
        page.get_by_role("tab", name="Training").click()
        expect(panel).to_contain_text("no training log")
