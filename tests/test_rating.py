"""The answers here are made up by rule, to test the arithmetic. None is anybody's rating."""

import csv
import random
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect
from scipy.stats import wilcoxon

from sayback.scoring.rating.design import QUESTIONS
from sayback.scoring.rating.report import alpha, p_value
from sayback.scoring.rating.study import Study
from sayback.web.rating import create_app
from tests.test_service import serving

RECORDS = [{"boat": f"Wren {number}", "hull": ["red", "<b>blue</b>"]} for number in range(8)]
WORDINGS = {"reference": "As written", "plain": "=Poor <img src=x>", "joint": "Good"}
SCORES = {"As": 5, "=P": 2, "Go": 4}


def rows(system):
    return [{"record": record, "text": f"{WORDINGS[system]}: {record['boat']}"} for record in RECORDS]


@pytest.fixture
def create(cli, write):
    write("references.jsonl", rows("reference") * 2)
    write("plain.txt", "\n".join(row["text"] for row in rows("plain")))
    write("out.jsonl", rows("joint")[::-1])

    def run(*options, outputs=("plain.txt", "joint=out.jsonl")):
        return cli("rate", "create", "s?.db", *outputs, "--references", "references.jsonl", *options)

    return run


@pytest.fixture
def study(create):
    assert create("--per-rater", 2).status == 0
    return Study(Path("s?.db").resolve())


def answers(page):
    return [dict.fromkeys(QUESTIONS, SCORES[text[:2]]) | {"grammar": 3} for text in page["texts"]]


def take_part(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        rater, seen = client.post("/join").json(), []
        page = client.post("/page", json=rater).json()
        while "item" in page:
            seen.append(page)
            sent = rater | {"item": page["item"], "answers": answers(page)}
            page = client.post("/page", json=sent).json()
            assert client.post("/page", json=sent).json() == page  # sent twice, it counts once
        return seen


def test_raters_at_once_cover_the_items_evenly_and_the_report_finds_the_better_system(cli, study):
    with serving(study, create_app) as url, ThreadPoolExecutor(12) as pool:
        seen = list(pool.map(take_part, [url] * 12))
    pages = [page for own in seen for page in own]
    assert all(len({page["item"] for page in own}) == 2 for own in seen)
    assert set(Counter(page["item"] for page in pages).values()) <= {2, 3, 4}
    assert all(text.endswith(page["record"]["boat"]) for page in pages for text in page["texts"])
    assert len({page["texts"][0][:2] for page in pages}) > 1
    assert not any(system in str(pages) for system in WORDINGS)

    (found,) = cli("rate", "report", study.path, "--json").rows
    assert (found["raters"], found["items"], len(study.ratings())) == (12, 8, 12 * 2 * 3 * 4)
    assert [means["coverage"] for means in found["means"].values()] == [5, 2, 4]
    assert found["wilcoxon"]["joint"]["plain"]["coverage"] == pytest.approx(2 / 2**8)
    assert found["wilcoxon"]["joint"]["plain"]["grammar"] == 1
    assert (found["agreement"]["coverage"], found["agreement"]["grammar"]) == (1, None)
    assert "4.00† p=0.0078" in cli("rate", "report", study.path).out
    cli("rate", "export", study.path, "-o", "r.csv")
    exported = list(csv.DictReader(Path("r.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert Counter((row["system"], row["coverage"], row["text"][:2]) for row in exported)["plain", "2", "'="] == 24


def test_agreement_is_that_of_krippendorffs_worked_example():
    raters = "1233214120 00", "1233224125 03", "0333234225 10", "1233244125 10"
    texts = [[int(score) for score in column if score not in "0 "] for column in zip(*raters, strict=True)]
    assert alpha(texts) == pytest.approx(0.815, abs=5e-4)


@pytest.mark.parametrize("seed", range(8))
def test_counting_rank_sums_gives_scipys_p_with_ties_and_zeros(seed):
    first, second = (random.Random(f"{seed} {side}").choices([1, 2, 2.5, 3, 5], k=8) for side in "ab")
    assert p_value(first, second) == pytest.approx(wilcoxon(first, second).pvalue)


def test_thirteen_tied_records_need_no_test_of_each_assignment_of_signs(monkeypatch):
    monkeypatch.delattr("sayback.scoring.rating.report.wilcoxon")
    assert p_value([5] * 13, [4] * 13) == 2 / 2**13


def fill_in(page, score=None):
    page.locator("#texts section").first.wait_for()
    for text in page.locator("#texts section").all():
        chosen = score or SCORES[text.locator(".text").inner_text()[:2]]
        for choice in text.get_by_label(str(chosen), exact=True).all():
            choice.dispatch_event("click")


def answer(page, score=None):
    fill_in(page, score)
    page.get_by_role("button", name="Save").click()


def test_in_chromium_answers_outlive_a_reload_and_a_second_tab_is_told_that_its_own_do_not_count(study, visit):
    with serving(study, create_app) as url:
        page = visit(url)
        page.get_by_role("button", name="Start").click()
        fill_in(page, 2)
        page.reload()
        expect(page.locator("input:checked")).to_have_count(12)
        (other := page.context.new_page()).goto(url)
        fill_in(other, 5)
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("status")).to_have_text("Record 2 of 2")
        expect(page.locator("input:checked")).to_have_count(0)
        expect(page.get_by_role("alert")).to_have_count(0)
        other.get_by_role("button", name="Save").click()
        expect(other.get_by_role("alert")).to_contain_text("these were not stored")
    assert {rating.score for rating in study.ratings()} == {2}


def test_in_chromium_a_phone_keeps_the_record_and_a_skipped_question_in_view(study, visit):
    with serving(study, create_app) as url:
        page = visit(url)
        page.set_viewport_size({"width": 320, "height": 568})
        page.get_by_role("button", name="Start").click()
        page.get_by_label("3", exact=True).first.check()
        page.get_by_role("button", name="Save").scroll_into_view_if_needed()
        expect(page.locator("#record")).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name="Save").click()
        skipped, record = page.locator("fieldset").nth(1), page.locator("#record").bounding_box()
        expect(skipped).to_contain_text("Please answer")
        expect(skipped).to_be_in_viewport(ratio=1)
        assert skipped.bounding_box()["y"] >= record["y"] + record["height"]
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_in_chromium_a_rater_is_held_to_every_question_and_goes_on_after_a_restart(study, visit):
    with serving(study, create_app, api_key="k%") as url:
        page = visit(url, refusals=[401])
        expect(page.locator("#welcome .error")).to_contain_text("key")
        page.goto(f"{url}/#k%25")
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#record")).to_contain_text("<b>blue</b>")
        page.get_by_role("button", name="Save").click()
        assert study.ratings() == []
        answer(page)
        expect(page.get_by_role("status")).to_have_text("Record 2 of 2")
        shown = page.locator(".text").all_inner_texts()
    with serving(Study(study.path), create_app, port=int(url.rpartition(":")[2])):
        page.reload()
        expect(page.locator(".text")).to_have_text(shown)
        answer(page)
        expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    found = Counter((rating.rater, rating.system, rating.score) for rating in study.ratings())
    assert found == {(1, "reference", 5): 8, (1, "plain", 2): 8, (1, "joint", 4): 8}


def test_answers_that_are_not_whole_or_not_the_raters_store_nothing(study):
    page = study.page(rater := study.join())
    whole = {"rater": rater, "item": page["item"], "answers": answers(page)}
    faults = (
        {"answers": whole["answers"][:2]},
        {"answers": [each | {"grammar": 6} for each in whole["answers"]]},
        {"answers": [each | {"grammar": True} for each in whole["answers"]]},
        {"item": page["item"] % 8 + 1},
        {"rater": "ab"},
    )
    with serving(study, create_app) as url, httpx.Client(base_url=url, trust_env=False) as client:
        assert [client.post("/page", json=whole | fault).status_code for fault in faults] == [400] * 4 + [404]
    assert study.ratings() == []


def test_a_page_that_was_left_is_given_to_somebody_else(study):
    first, *_ = (study.page(study.join())["item"] for _ in RECORDS)
    with closing(sqlite3.connect(study.path)) as database, database:
        database.execute("UPDATE pages SET shown = '2000-01-01' WHERE item = ?", [first])
    assert study.page(study.join())["item"] == first


def test_mistakes_are_refused_and_a_study_is_never_replaced(cli, write, create):
    assert "short.txt: the number of outputs is 1" in create(outputs=[write("short.txt", "One.")]).err
    assert "the same name" in create(outputs=["plain.txt", "plain=out.jsonl"]).err
    assert "no such study" in cli("rate", "report", "s?.db").err
    assert "not a database" in cli("rate", "report", "out.jsonl").err
    assert create().status == 0
    assert "may hold ratings" in create().err
    assert "nobody has rated" in cli("rate", "report", "s?.db").err
