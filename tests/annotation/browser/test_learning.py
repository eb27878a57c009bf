"""Real training, through the command, the worker and the pages."""

import re

from playwright.sync_api import expect

from tests.support.browser import all_saved, on_show, press
from tests.support.images import box_of, write_image
from tests.support.site import until

SHAPES = {"Sprite": "bars", "Halo": "disc", "No TLE": None}


def test_from_labelled_images_to_proposals_that_one_key_confirms(site, open_page, tmp_path):
    rows = ["file,label,x,y,width,height"]
    for seed in range(60):
        label, shape = list(SHAPES.items())[seed % 3]
        write_image(tmp_path / "in" / f"{seed}.png", seed, shape)
        rows.append(
            ",".join(map(str, [f"in/{seed}.png", label, *(box_of(seed) if shape else [""] * 4)]))
        )
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    new = [
        write_image(tmp_path / "new" / f"{n}.png", n, s) for n, s in [(100, "disc"), (101, "bars")]
    ]
    site.run("import", "tle", "in", "--labels", "labels.csv", "--project", "sky")
    assert "skysift train" in site.run("predict", "sky", "new", status=2).stderr

    (trained,) = site.rows("train", "sky")
    assert (trained["current"], trained["tested"]) == (True, 9)
    assert trained["macro_f1"] > 0.8
    halo, sprite, missing = site.rows("predict", "sky", "new", "gone.png", status=1)
    assert (halo["label"], sprite["label"], "error" in missing) == ("Halo", "Sprite", True)

    site.add_user("ada")
    token = site.run("token", "ada").stdout.strip()
    site.serve()
    page = open_page("ada", "/projects/sky/")
    page.set_input_files("input[type=file]", new)
    expect(page.locator("#last-upload")).to_contain_text("2 added")

    def proposals():
        return [
            unit["items"][0]["proposal"]
            for unit in site.call(token, "projects/sky/queue/", {"count": 2})["units"]
        ]

    until(lambda: all(proposals()))
    page.click("#next >> text=Review")
    on_show(page)
    expect(page.locator("#proposal")).to_contain_text("Halo")
    page.keyboard.press("h")
    expect(page.locator(".picture canvas")).to_be_visible()
    page.keyboard.press("n")
    expect(page.locator(".picture img")).to_have_attribute("src", re.compile("filtered"))
    confirmed = press(page, "Enter")

    on_show(page)
    stage = page.locator(".picture").bounding_box()
    x, y = stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + stage["width"] / 2 - 2, y + stage["height"] / 4, steps=3)
    page.mouse.up()
    drawn = press(page, "1")
    all_saved(page)
    by_people = {
        r["id"]: (r["label"], r["boxes"]) for r in site.exported() if r["source"] == "person"
    }
    assert by_people == {confirmed: ("Halo", [halo["box"]]), drawn: ("Sprite", [[80, 60, 80, 30]])}

    page.click("nav >> text=Models")
    page.click("text=Model 1")
    expect(page.locator(".confusion tbody tr")).to_have_count(3)
    expect(page.locator(".chart")).to_have_count(3)

    page.click("nav >> text=Models")
    page.click("text=Train a model")
    page.check("[value=tle-paper]")
    page.select_option("[name=backbone]", "squeezenet")
    page.fill("[name=epochs]", "5000")
    page.click("text=Start training")
    expect(page.locator(".chart")).to_have_count(2, timeout=180_000)
    page.click("text=Cancel")
    expect(page.locator("#model")).to_contain_text("Cancelled")
    assert site.call(token, "projects/sky/learning/")["current"] == 1
