"""Driving the review page."""

from playwright.sync_api import expect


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
