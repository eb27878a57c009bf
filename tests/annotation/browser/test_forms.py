"""Forms on a slow or broken connection, and under impatient hands."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import all_saved, press
from tests.support.images import write_image


@pytest.fixture
def page(site, open_page):
    write_image(site.folder / "in" / "a.png")
    site.run("import", "tle", "in", "--project", "sky")
    site.add_user("ada")
    site.add_user("bob", "annotator", "sky")
    site.serve("--no-worker")
    return open_page("ada", "/projects/sky/review/")


def hold(page, address):
    """The next request for this address waits in the list that is returned."""
    held = []
    page.route(address, lambda route: route.continue_() if held else held.append(route))
    return held


def test_a_double_click_makes_one_token_and_it_can_be_copied(page):
    page.goto("/accounts/tokens/")
    page.fill("[name=name]", "roof")
    held = hold(page, "**/api/v1/tokens/")
    page.get_by_role("button", name="Make token").dblclick()
    expect(page.locator("#make")).to_have_attribute("aria-busy", "true")
    held[0].continue_()
    page.get_by_role("button", name="Copy").click()
    token = page.inner_text("#secret")
    page.reload()
    expect(page.locator("#tokens tbody tr")).to_have_count(1)
    page.press("[name=name]", "Control+v")
    assert token
    expect(page.locator("[name=name]")).to_have_value(token)


def test_a_reverts_extent_is_of_the_person_chosen_last(page):
    press(page, "1")
    all_saved(page)
    page.goto("/projects/sky/team/")
    page.get_by_role("button", name="Revert someone's work").click()
    held = hold(page, "**/revert/?*")
    page.select_option("#revert select", "ada")
    page.select_option("#revert select", "bob")
    expect(page.locator("#extent")).to_have_text("They did nothing in that time.")
    with page.expect_request_finished(lambda request: "user=ada" in request.url):
        held[0].continue_()
    page.evaluate("new Promise(requestAnimationFrame)")
    expect(page.get_by_role("button", name="Revert", exact=True)).to_be_disabled()


def test_a_members_role_shows_as_the_server_has_it(page):
    page.goto("/projects/sky/team/")
    role = page.get_by_label("Role of bob")
    held = hold(page, "**/members/*/")
    role.select_option("admin")
    role.select_option("reviewer")
    held[0].continue_()
    expect(page.locator(".notice")).to_have_text("Saved.")
    page.reload()
    expect(role).to_have_value("reviewer")

    page.route("**/members/*/", lambda route: route.abort())
    role.select_option("observer")
    expect(page.locator(".notice")).to_have_text("No connection to the server.")
    expect(role).to_have_value("reviewer")
