from playwright.sync_api import expect

from tests.support.site import until
from tests.support.videos import write_video


def test_dragging_a_threshold_previews_what_applying_it_does(site, open_page, tmp_path):
    write_video(tmp_path / "in" / "a.mkv", {20: 15, 60: 200}, local=True)
    write_video(tmp_path / "in" / "b.mkv", {30: 18}, seed=1, local=True)
    site.run("import", "lightning", "in", "--project", "sky", "--jobs", 1)
    site.add_user("ada")
    token = site.run("token", "ada").stdout.strip()
    site.serve()
    page = open_page("ada", "/projects/sky/review/")
    page.wait_for_selector("[data-item]")
    page.keyboard.press("3")
    page.click("nav >> text=Cameras")
    page.route("**/tuning/", lambda route: route.abort(), times=1)
    page.click("td a")
    expect(page.locator(".notice")).to_have_text("No connection to the server.")
    page.reload()
    page.wait_for_selector("#plots")
    expect(page.locator("#would-pulses")).to_have_text("3")

    box = page.locator("[data-plot=pulse] .histogram").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 50, steps=5)
    page.mouse.up()
    expect(page.locator("#would-pulses")).to_have_text("1")
    expect(page.locator("#would-videos")).to_have_text("1")
    expect(page.locator("#lost")).to_contain_text("a.mkv, frame 20: Weak")
    page.click("#apply")
    until(lambda: site.call(token, "projects/sky/funnel/")["pulses"] == 1)
    assert site.call(token, "projects/sky/funnel/")["review"] == 1
    assert site.status()["classes"]["Weak"] == 1

    picture = page.locator(".mask svg")
    size = picture.bounding_box()
    for x, y in (0, 0), (0.6, 0), (0.6, 1), (0, 1), (0, 0):
        picture.click(
            position={"x": 3 + x * (size["width"] - 6), "y": 3 + y * (size["height"] - 6)}
        )
    page.click("#save-mask")
    page.click("text=Screen them again")
    until(lambda: site.call(token, "projects/sky/funnel/")["pulses"] == 0)
    (polygon,) = site.call(token, "projects/sky/cameras/1/")["mask"]
    assert [(round(x, 1), y) for x, y in polygon] == [(0, 0), (0.6, 0), (0.6, 1), (0, 1)]
