"""From the Models page to a report, with a real worker."""

from playwright.sync_api import expect

from tests.support.images import write_image


def test_a_report_is_started_from_the_page_and_shows_in_its_own_style(site, open_page, tmp_path):
    write_image(tmp_path / "in/Halo/1.png", 1, "disc")  # too few to train on, so it is quick
    site.run("import", "tle", "in", "--project", "sky")
    site.add_user("ada")
    site.serve()
    page = open_page("ada", "/projects/sky/models/")
    page.get_by_role("link", name="Experiments").click()
    page.get_by_role("button", name="Run the study").click()
    page.get_by_role("button", name="Start").click()
    page.get_by_role("link", name="Report").click(timeout=120_000)
    expect(page.locator(".notice")).to_contain_text("quick trial")
    expect(page.locator(".notice")).to_have_css("border-left-style", "solid")
    expect(page.get_by_role("table", name="Reasons")).to_contain_text("Too few labels")

    page.go_back()
    page.set_viewport_size({"width": 600, "height": 800})
    expect(page.locator("html")).to_have_js_property("scrollWidth", 600)
    page.get_by_role("button", name="Delete", exact=True).click()
    page.evaluate("import('/static/js/live.js').then(({ refresh }) => refresh())")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator("#experiments")).to_contain_text("No experiment yet")
