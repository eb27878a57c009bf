import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.site import PASSWORD

expect.set_options(timeout=60_000)


@pytest.fixture
def open_page(site):
    """Opens a page in a browser of its own, logged in as the user named. A script error fails."""
    errors = []
    with chromium() as browser:

        def open_page(user=None, path="/"):
            page = browser.new_context(base_url=site.url).new_page()
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: errors.append(error.stack))
            page.on("console", lambda line: "Security Policy" in line.text and errors.append(line))
            if user:
                page.goto(path)
                page.fill("[name=login]", user)
                page.fill("[name=password]", PASSWORD)
                page.keyboard.press("Enter")
                page.wait_for_url(site.url + path)
            return page

        yield open_page
    assert errors == []
