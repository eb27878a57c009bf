from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import all_saved, press
from tests.support.images import write_image


def test_a_workflow_from_outside_is_imported_labelled_and_exported(site, open_page):
    root = str(Path(__file__).parents[3])
    site.environment |= {"SKYSIFT_PLUGINS": "tests.support.meteors", "PYTHONPATH": root}
    files = [write_image(site.folder / "in" / f"{seed}.png", seed) for seed in range(3)]
    site.run("import", "meteors", "in", "--project", "sky")
    site.add_user("ada")
    site.serve()
    page = open_page("ada", "/projects/sky/")
    page.get_by_role("link", name="Review 3 waiting").click()
    press(page, "1")
    all_saved(page)
    page.get_by_role("link", name="Grid").click()
    page.select_option("[name=state]", "waiting")
    expect(page.locator("#counts")).to_have_text("2 items")
    page.keyboard.press("a")
    page.keyboard.press("2")
    all_saved(page)
    for tab in page.get_by_role("navigation", name="Project").get_by_role("link").all():
        assert page.request.get(tab.get_attribute("href")).ok
    assert [(row["label"], row["bytes"]) for row in site.exported()] == [
        (label, file.stat().st_size)
        for label, file in zip(("Meteor", "Nothing", "Nothing"), files, strict=True)
    ]
    site.run("export", "sky", "--format", "imagefolder", "--output", "out")
    assert len(list(site.folder.glob("out/**/Nothing/*.png"))) == 2
