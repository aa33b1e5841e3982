"""The page with chat histories, and with the service's own options, in Chromium."""

import json

from playwright.sync_api import expect

from sayback import Model
from tests.test_review import download, drop, row
from tests.test_service import serving
from tests.test_service_checks import DOUBTED, FALSE, JUDGE, PARTIAL, PRAISE, as_lines, chat, checked


def test_a_log_of_chats_is_reviewed_and_its_ticks_do_not_pass_to_the_next_file(visit):
    chats = [chat(PRAISE), chat(FALSE)]
    with serving(Model.untrained(judge=JUDGE)) as url:
        page = visit(url)
        drop(page, "log.jsonl", as_lines(chats))
        expect(page.get_by_role("status")).to_have_text("1 of 2 verified")
        expect(row(page, "Line 2").locator("mark.problem")).to_have_text("lost")
        expect(row(page, "Line 1").locator(".values .good textarea").last).to_have_value("shipped")
        expect(page.get_by_text("a file of chat histories cannot be written back")).to_be_visible()
        expect(page.get_by_role("button", name="Download", exact=True)).to_be_hidden()
        assert list(map(json.loads, download(page, "JSON Lines")[1].splitlines())) == checked(chats)
        drop(page, "mugs.jsonl", as_lines([PARTIAL]))
        expect(page.get_by_role("status")).to_have_text("0 of 1 verified")


def test_the_page_starts_with_the_services_options_and_a_tick_can_be_taken_back(visit):
    with serving(Model.untrained(judge=JUDGE), allow=["missing"], threshold=0.99) as url:
        page = visit(url)
        panel = page.get_by_role("tabpanel")
        drop(page, "mugs.jsonl", as_lines([PARTIAL, DOUBTED]))
        expect(page.get_by_role("status")).to_have_text("2 of 2 verified")
        expect(page.locator("footer")).to_contain_text("threshold 0.99")
        panel.get_by_label("Missing facts").uncheck()
        expect(page.get_by_role("status")).to_have_text("1 of 2 verified")

        page.get_by_role("tab", name="Check a text").click()
        panel.get_by_label("Text", exact=True).fill(PARTIAL["text"])
        panel.get_by_label("Record, as any JSON").fill(json.dumps(PARTIAL["record"]))
        panel.get_by_role("button", name="Check").click()
        expect(panel.locator(".verdict")).to_have_text("Verified")
        panel.get_by_label("Missing facts").uncheck()
        panel.get_by_role("button", name="Check").click()
        expect(panel.locator(".verdict")).to_have_text("Not verified")
