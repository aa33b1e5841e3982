"""Take the picture of the page for the README, from a model that `sayback demo --out DIR` made."""

import argparse
import shutil
import sys
import threading
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import sayback
from sayback.web.app import create_app
from sayback.web.listening import listen, server_for, url_of

RECORD = {"name": "Wren Hollow", "difficulty": "easy", "scenery": "woodland", "length": "8 km", "dogs": "yes"}
TEXT = "Wren Hollow is a gentle walk of 18 km with free parking. Dogs are welcome."


def check_a_draft(page: Page) -> None:
    page.get_by_role("tab", name="Parse and check").click()
    panel = page.get_by_role("tabpanel")
    panel.get_by_label("Text", exact=True).fill(TEXT)
    panel.get_by_label("Check it against a record").check()
    for name, value in RECORD.items():
        control = panel.get_by_label(name, exact=True)
        (control.select_option if control.locator("option").count() else control.fill)(value)
    panel.get_by_role("button", name="Check").click()
    panel.locator(".verdict").wait_for()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "page.png")
    arguments = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("There is no chromium on PATH.")
    server = server_for(create_app(sayback.load(arguments.model)))
    with listen("127.0.0.1", 0) as listener, sync_playwright() as playwright:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1120, "height": 480}, device_scale_factor=1.5)
        page.goto(url_of(listener))
        check_a_draft(page)
        page.screenshot(path=arguments.out, full_page=True)
        server.should_exit = True
        thread.join()


if __name__ == "__main__":
    main()
