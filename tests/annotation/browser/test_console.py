import re

import pytest
from playwright.sync_api import expect

from tests.support.airport import set_up, write_scan, write_view
from tests.support.browser import all_saved
from tests.support.site import until


@pytest.fixture
def page(site, open_page, tmp_path):
    options = set_up(tmp_path)
    references = [word for path in options["reference"] for word in ("--reference", path)]
    scans = write_scan(tmp_path / "scans", "1200", W=1)
    site.run(
        "import",
        "visibility",
        scans,
        "--project",
        "fog",
        "--landmarks",
        options["landmarks"],
        *references,
    )
    site.add_user("otto", "observer", "fog")
    site.serve("--no-worker")
    page = open_page("otto", "/projects/fog/")
    page.click("text=Open the console")
    expect(page.locator("#metar")).to_have_text("3000 0300W")
    return page


def click_marker(page, text):
    box = page.locator(".marker", has_text=text).locator("rect").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_one_key_publishes_and_corrections_amend(site, page):
    metar, published = page.locator("#metar"), page.locator("#published li")
    expect(page.locator("#stale")).to_be_visible()
    page.keyboard.press("Enter")
    expect(published).to_have_text([re.compile("3000 0300W version 1, by otto")])

    page.keyboard.press("ArrowLeft")
    click_marker(page, "1.2 km")
    expect(metar).to_have_text("3000 1200W")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("u")
    expect(metar).to_have_text("3000")
    page.keyboard.press("z")
    expect(metar).to_have_text("3000 1200W")
    page.keyboard.press("x")
    expect(metar).to_have_text("3000")

    page.keyboard.press("o")
    page.fill("[name=prevailing]", "750")
    page.fill("[name=reason]", "<b>Fog bank")
    page.keyboard.press("Enter")
    expect(published.last).to_have_text(re.compile("0750 version 2.*over 3000: <b>Fog bank"))
    page.click("text=Overview")
    page.click("text=History")
    expect(page.locator("#plot canvas")).to_be_visible()


def test_toggles_outlast_a_dead_server_and_a_new_scan_waits_its_turn(site, page, tmp_path):
    page.keyboard.press("ArrowLeft")
    site.kill(site.server)
    page.keyboard.press("Space")
    expect(page.locator("#saved")).to_contain_text("Offline")
    page.keyboard.press("Enter")
    expect(page.locator("#notices")).to_contain_text("Not published")
    site.serve("--no-worker")
    all_saved(page)
    expect(page.locator("#metar")).to_have_text("3000 1200W")

    site.start("import", "visibility", tmp_path / "scans", "--project", "fog", "--watch")
    write_scan(tmp_path / "scans", "1205", N=2, E=2, S=2, W=2)
    expect(page.locator("[data-do=news]")).to_contain_text("A newer scan")
    page.reload()
    expect(page.locator("#metar")).to_have_text("3000 1200W")
    expect(page.locator("[data-do=news]")).to_be_visible()
    page.keyboard.press("g")
    expect(page.locator("#metar")).to_have_text("1200")


def test_a_colleagues_corrections_reach_an_untouched_console(site, page, open_page):
    site.add_user("olga", "observer", "fog")
    other = open_page("olga", "/projects/fog/")
    other.click("text=Open the console")
    other.wait_for_selector("[data-item]")
    other.keyboard.press("ArrowLeft")
    other.keyboard.press("Space")
    expect(page.locator("#metar")).to_have_text("3000 1200W")


def test_a_tablet_shows_the_whole_console_either_way_up(page):
    tablet = page.context.browser.new_page(
        storage_state=page.context.storage_state(), has_touch=True
    )
    tablet.goto(page.url)
    for width, height in (768, 1024), (1024, 768):
        tablet.set_viewport_size({"width": width, "height": height})
        expect(tablet.locator("#when")).to_be_in_viewport(ratio=1)
        tops = "(all) => new Set(all.map((one) => one.offsetTop)).size"
        assert tablet.locator(".tools button:visible").evaluate_all(tops) == 1
        for button in tablet.locator("main button:visible").all():
            assert button.bounding_box()["height"] >= 44
    tablet.tap("[data-do=publish]")
    expect(tablet.locator("#published")).to_contain_text("3000 0300W")


def test_a_station_is_set_up_in_the_browser(site, open_page, tmp_path):
    (tmp_path / "nothing").mkdir()
    site.run("import", "visibility", "nothing", "--project", "fog")
    site.add_user("ada")
    token = site.run("token", "ada").stdout.strip()
    site.serve()
    page = open_page("ada", "/projects/fog/")
    page.fill("form[data-send] [name=name]", "Roof")
    page.click("button >> text=Add station")
    page.wait_for_url("**/stations/1/")
    page.goto(f"{page.url}history/")
    expect(page.get_by_text("This station has no scans yet.")).to_be_visible()
    page.go_back()
    page.fill("[name=direction]", "NE")
    page.click("text=Add view")
    page.click("text=NE, 45°")
    page.set_input_files("[name=file]", write_view(tmp_path / "clear.png", "N", 4))
    page.click("text=Add reference")
    page.wait_for_selector(".picture img")

    stage = page.locator(".picture").bounding_box()
    scale = stage["height"] / 360
    left = stage["x"] + (stage["width"] - 480 * scale) / 2
    page.mouse.move(left + 40 * scale, stage["y"] + 150 * scale)
    page.mouse.down()
    page.mouse.move(left + 88 * scale, stage["y"] + 198 * scale, steps=3)
    page.mouse.up()
    page.fill("#landmark [name=name]", "Mast")
    page.fill("[name=distance]", "300")
    page.keyboard.press("Enter")
    expect(page.locator("#list")).to_contain_text("Mast")
    page.click("text=Remove this view")
    page.get_by_role("dialog", name="Remove the view NE?").get_by_text("Cancel").click()

    page.click("text=Overview")
    page.set_input_files("input[type=file]", write_view(tmp_path / "20260714_1200.png", "N", 1, 5))
    expect(page.locator("#last-upload")).to_contain_text("1 added")
    until(lambda: not site.call(token, "projects/fog/console/")["busy"])
    (mast,) = site.call(token, "projects/fog/console/")["views"][0]["landmarks"]
    assert (mast["box"], mast["proposed"]) == ([40, 150, 48, 48], "visible")
