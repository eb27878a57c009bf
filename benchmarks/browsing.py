"""A logged-in Chromium, for benchmarks that time pages."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

from tests.support.site import PASSWORD, Site


@contextmanager
def logged_in(site: Site, user: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(base_url=site.url, viewport={"width": 1440, "height": 900})
        page.set_default_timeout(300_000)
        page.goto("/")
        page.fill("[name=login]", user)
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_selector("#projects")
        yield page
