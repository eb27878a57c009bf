"""Starting Chromium, and driving the review page."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.site import need


@contextmanager
def chromium():
    """Its headless shell, if that is installed, opens a page five times sooner."""
    program = shutil.which("chromium-headless-shell") or need("chromium", "chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )
        yield browser
        browser.close()


def on_show(page):
    return int(page.wait_for_selector("[data-item]").get_attribute("data-item"))


def press(page, key):
    """Press a key on the item on show, and return that item."""
    item = on_show(page)
    page.keyboard.press(key)
    expect(page.locator(f'[data-item="{item}"]')).to_have_count(0)
    return item


def all_saved(page):
    expect(page.locator("#saved")).to_have_text("All saved")
