"""Take the picture of the page for the README: two drafts, checked with no model."""

import argparse
import shutil
import sys
import threading
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from sayback import Model
from sayback.web.app import create_app
from sayback.web.listening import listen, server_for, url_of

# Model-written.
DRAFTS = """\
id;name;type;difficulty;scenery;length;description
W-101;Wren Hollow;walk;easy;woodland;8 km;Wren Hollow is an easy woodland walk of 18 km. Parking is free.
W-102;Lark Rise;walk;easy;moorland;5 km;Lark Rise is a stunning, easy walk over moorland.
"""


def review_drafts(page: Page) -> None:
    page.get_by_role("tablist").wait_for()
    page.locator("[type=file]").set_input_files({"name": "walks.csv", "mimeType": "", "buffer": DRAFTS.encode()})
    page.get_by_role("button", name="Keep “id” out of the facts").click()
    page.get_by_text("id W-101").wait_for()
    page.get_by_text("Not checked yet", exact=True).first.wait_for(state="detached", timeout=120_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "page.png")
    arguments = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("There is no chromium on PATH.")
    server = server_for(create_app(Model.untrained()))
    with listen("127.0.0.1", 0) as listener, sync_playwright() as playwright:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1120, "height": 480}, device_scale_factor=1.5)
        page.goto(url_of(listener))
        review_drafts(page)
        page.screenshot(path=arguments.out, full_page=True)
        server.should_exit = True
        thread.join()


if __name__ == "__main__":
    main()
