import random

import pytest
from playwright.sync_api import expect

from tests.support.browser import all_saved, on_show, press
from tests.support.images import write_image
from tests.support.site import PASSWORD


@pytest.fixture
def stock(site):
    """Imports so many images and serves them. Returns a function that calls their API."""

    def stock(count, *serving):
        for number in range(count):
            write_image(site.folder / "in" / f"{number:04}.jpg", number, "disc")
        site.run("import", "tle", "in", "--project", "sky")
        site.add_user("ada")
        token = site.run("token", "ada").stdout.strip()
        site.serve(*serving)
        return lambda path, *rest: site.call(token, f"projects/sky/{path}", *rest)

    return stock


def settled(page):
    """Waits for every tile's picture."""
    page.wait_for_selector(".tile")
    page.evaluate(
        """async () => {
          const ready = (image) => image.src && image.complete;
          const images = () => [...document.querySelectorAll(".tile img")];
          while (!images().every(ready)) await new Promise(requestAnimationFrame);
        }"""
    )


def test_a_thousand_good_proposals_take_under_a_hundred_actions(site, stock, open_page):
    call, rng = stock(1000, "--no-worker"), random.Random(0)
    proposed = {item: rng.choice(["Sprite", "Elve"]) for item in call("items/ids/")["ids"]}
    odd = set(rng.sample(sorted(proposed), 20))
    rows = [{"item": item, "label": label, "confidence": 0.9} for item, label in proposed.items()]
    call("predictions/", {"model": "mine", "predictions": rows})
    page = open_page("ada", "/projects/sky/")
    page.get_by_role("link", name="Confirm in the grid").click()
    actions, left = 0, set(proposed)
    while left:
        settled(page)
        shown = page.evaluate(
            """() => [...document.querySelectorAll(".tile")].filter((tile) => {
              const [at, wall] = [tile, tile.parentNode].map((one) => one.getBoundingClientRect());
              return at.top > wall.top - 2 && at.bottom < wall.bottom + 2;
            }).map((tile) => Number(tile.id.slice(5)))"""
        )
        assert set(shown) <= left
        for item in (wrong := odd.intersection(shown)):
            page.click(f"#item-{item}")
        for key in ["4"] * bool(wrong) + ["Enter"]:
            page.keyboard.press(key)
        actions += len(wrong) + bool(wrong) + 1
        left -= set(shown)
        assert page.locator(".tile").count() < 150
    all_saved(page)
    assert actions < 100
    labels = {row["id"]: row["label"] for row in site.exported()}
    assert labels == proposed | dict.fromkeys(odd, "Halo")


def test_selecting_labelling_undoing_and_filtering(site, stock, open_page):
    call = stock(150)
    ids = call("items/ids/")["ids"]
    page = open_page("ada", "/projects/sky/grid/")
    page.click(f"#item-{ids[1]}")
    page.click(f"#item-{ids[5]}", modifiers=["Shift"])
    page.click(f"#item-{ids[3]}")
    page.keyboard.press("5")
    page.keyboard.press("a")
    expect(page.locator("#counts")).to_have_text("150 items, 150 selected")
    page.keyboard.press("1")
    all_saved(page)
    assert site.status()["classes"]["Sprite"] == 150
    page.keyboard.press("z")
    expect(page.locator(f"#item-{ids[0]}")).to_have_text("Waiting")
    page.select_option("[name=label]", "Elve")
    assert page.url.endswith("/grid/?label=Elve")
    page.reload()
    expect(page.locator(".tile")).to_have_text(["Elveada"] * 4)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("d")
    expect(page.locator("#history tbody tr")).to_have_count(4)
    page.keyboard.press("Escape")
    page.go_back()
    expect(page.locator("#counts")).to_have_text("150 items")
    page.click(f"#item-{ids[9]}")
    page.keyboard.press("s")
    expect(page.locator('[data-place="0"]')).to_have_id(f"item-{ids[9]}")


def test_an_invited_person_reads_the_guidelines_checks_and_is_reverted(site, stock, open_page):
    stock(2, "--no-worker")
    admin = open_page("ada", "/projects/sky/team/")
    admin.fill("[name=overlap_percent]", "100")
    admin.fill("[name=guidelines]", "Call <b>carrots</b> sprites.")
    admin.get_by_role("button", name="Save").click()
    expect(admin.locator(".notice")).to_have_text("Saved.")
    admin.get_by_role("button", name="Invite", exact=True).click()
    admin.get_by_role("button", name="Make a link").click()
    expect(admin.locator("#link")).to_be_visible()
    link = admin.inner_text("#link")
    admin.goto("/projects/sky/review/")
    first = press(admin, "1")
    press(admin, "1")
    all_saved(admin)

    guest = open_page()
    guest.goto(link)
    guest.fill("[name=username]", "gus")
    guest.fill("[name=password]", PASSWORD)
    guest.keyboard.press("Enter")
    guest.get_by_role("link", name="Review 2 waiting").click()
    assert on_show(guest) == first
    expect(guest.locator("#decided")).to_be_hidden()
    guest.keyboard.press("i")
    expect(guest.locator("#guidelines .prose")).to_have_text("Call <b>carrots</b> sprites.")
    guest.keyboard.press("Escape")
    press(guest, "5")
    all_saved(guest)

    admin.goto("/projects/sky/team/")
    expect(admin.locator("#agreement")).to_contain_text("Elve and Sprite")
    admin.get_by_role("button", name="Revert someone's work").click()
    admin.select_option("#revert select", "gus")
    expect(admin.locator("#extent")).to_contain_text("1 label, from 1 action")
    admin.get_by_role("button", name="Revert", exact=True).click()
    expect(admin.get_by_role("button", name="Undo the revert")).to_be_visible()
    assert site.status()["classes"]["Sprite"] == 2


def test_presses_made_offline_can_be_undone_and_go_before_later_work(site, stock, open_page):
    stock(3, "--no-worker")
    page = open_page("ada", "/projects/sky/grid/")
    settled(page)
    page.context.set_offline(True)
    for key, captions in ("1", "Spriteyou"), ("z", "Waiting"), ("5", "Elveyou"):
        page.keyboard.press("a")
        page.keyboard.press(key)
        expect(page.locator(".tile")).to_have_text([captions] * 3)
    page.goto("about:blank")
    page.context.set_offline(False)
    page.goto("/projects/sky/review/")
    expect(page.locator("#curtain h2")).to_have_text("Nothing left for you")
    assert site.status()["classes"]["Elve"] == 3
