import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.browser import all_saved, on_show, press
from tests.support.videos import write_video

REVIEW = "/projects/sky/review/"


@pytest.fixture
def page(site, open_page, tmp_path):
    """The review page: a flash of three strokes, then forty of one."""
    flashes = [10, 16, 22, *range(50, 1050, 25)]
    site.run(
        "import",
        "lightning",
        write_video(tmp_path / "a.mkv", flashes, frames=1060),
        "--project",
        "sky",
    )
    site.add_user("ada")
    site.serve("--no-worker")
    return open_page("ada", REVIEW)


def labels(site):
    return {row["id"]: row["label"] for row in site.exported() if row["source"] == "person"}


def test_keys_label_undo_skip_and_flag(site, page):
    first = press(page, "1")
    press(page, "Shift+Digit2")
    mistake = press(page, "5")
    page.reload()
    on_show(page)
    page.keyboard.press("z")
    assert press(page, "3") == mistake
    press(page, "s")
    flagged = on_show(page)
    page.keyboard.press("f")
    page.keyboard.type("<i>1 bird?")
    page.keyboard.press("Enter")
    assert on_show(page) != flagged
    all_saved(page)
    assert labels(site) == {first: "Clear", first + 1: "Blur", first + 2: "Blur", mistake: "Weak"}

    page.goto(f"{REVIEW}?flagged")
    expect(page.locator("#decided span")).to_have_text("Flagged by ada: <i>1 bird?")
    assert press(page, "4") == flagged
    all_saved(page)
    page.goto(f"{REVIEW}?item={first}")
    expect(page.locator("#decided span")).to_have_text("Labelled Clear by ada")
    press(page, "2")
    all_saved(page)
    assert labels(site).items() >= {first: "Blur", flagged: "Living"}.items()


def test_no_label_is_lost_or_saved_twice_whatever_breaks(site, page):
    given = {}

    def label(count):
        given.update((press(page, "1"), "Clear") for _ in range(count))

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    label(3)
    page.route("**/actions/", lose_the_answer)
    label(3)
    expect(page.locator("#saved")).to_contain_text("Offline")
    page.unroute_all(behavior="wait")
    all_saved(page)

    page.route("**/actions/", lambda route: route.abort())
    label(3)
    page.reload()
    expect(page.locator("#saved")).to_contain_text("kept here")
    page.unroute_all(behavior="wait")
    label(1)

    page.wait_for_load_state("networkidle")
    site.kill(site.server)
    label(3)
    expect(page.locator("#saved")).to_contain_text("Offline")
    site.serve("--no-worker")
    label(22)
    all_saved(page)

    assert len(given) == 35
    assert labels(site) == given
    with closing(sqlite3.connect(site.home / "skysift.db")) as database:
        query = "SELECT count(*) FROM core_decision WHERE source = 'person'"
        assert database.execute(query).fetchone() == (35,)


def test_a_second_person_is_given_other_samples(site, page, open_page):
    site.add_user("bob", "annotator", "sky")
    pages = page, open_page("bob", REVIEW)
    seen = [press(one, "1") for _ in range(8) for one in pages]
    assert len(set(seen)) == 16


def test_the_video_page_says_when_an_undo_is_refused(site, page):
    page.goto("/projects/sky/videos/1/#30")
    page.wait_for_selector('.picture img[alt="TSC picture of frame 30"]')
    page.keyboard.press("3")
    expect(page.locator("#samples")).to_contain_text("Weak")
    page.route("**/actions/", lambda route: route.fulfill(json=[{"error": "Not now."}]), times=1)
    for says in "Not now.", "Undone.":
        page.keyboard.press("z")
        expect(page.locator(".notice")).to_have_text(says)
    assert labels(site) == {}


def test_looking_closer(page):
    picture = page.locator(".picture img")
    expect(page.locator("#three img")).to_have_count(3)
    page.keyboard.press("Space")
    for frame in (9, 10, 11, 9):
        page.wait_for_selector(f'.picture img[alt="Frame {frame}"]')
    page.keyboard.press("Space")
    for _ in range(4):
        page.keyboard.press("ArrowLeft")
    expect(picture).to_have_attribute("src", re.compile(r"frame-6\.jpg"))
    page.keyboard.press("t")
    page.keyboard.press("+")
    expect(picture).to_have_attribute("src", re.compile(r"tsc-10\.png"))
    page.keyboard.press("c")
    expect(picture).to_have_css("filter", re.compile("contrast"))
    page.keyboard.press("?")
    expect(page.locator("#keys")).to_contain_text("Label as Living")
