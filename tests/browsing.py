"""Fixtures that open the page in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens the page. At the end, it has asked no other origin, and its console has only the refusals expected."""
    page = browser.new_context().new_page()
    errors, requests, expected, origins = [], [], [], []
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: requests.append(request.url.removeprefix("blob:")))

    def open_page(url, tab=None, refusals=()):
        origins.append(f"{url}/")
        expected.extend(refusals)
        page.goto(url)
        if tab:
            page.get_by_role("tab", name=tab).click()
        return page

    yield open_page
    page.context.close()
    assert len(errors) == len(expected), errors
    assert all(f"status of {status}" in error for status, error in zip(expected, errors, strict=True))
    assert all(request.startswith(tuple(origins)) for request in requests)
