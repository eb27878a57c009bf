import hashlib
import json

from playwright.sync_api import expect

from tests.support.images import write_image


def test_an_admin_freezes_a_filter_exports_it_compares_and_deletes(site, open_page, tmp_path):
    for seed in range(6):
        name, shape = ("Sprite", "bars") if seed < 4 else ("Halo", "disc")
        write_image(tmp_path / "in" / name / f"{seed}.png", seed, shape)
    site.run("import", "tle", "in", "--project", "sky")
    site.add_user("ada")
    site.serve()
    page = open_page("ada", "/projects/sky/exports/")

    def freeze(name):
        page.get_by_label("Name").fill(name)
        page.get_by_role("button", name="Freeze").click()

    page.get_by_label("Imports").uncheck()
    freeze("all")
    expect(page.get_by_text("No labelled item passes this filter.")).to_be_visible()
    page.get_by_label("Imports").check()
    freeze("all")
    expect(page.locator(".funnel dd").first).to_have_text("6")

    page.goto("/projects/sky/exports/?label=Sprite&label=No+TLE")
    expect(page.locator("#choice")).to_contain_text("4 of the 6 labelled items pass")
    freeze("<b>sprites</b>")
    expect(page.locator(".funnel dd").first).to_have_text("4")
    expect(page.locator("h1")).to_have_text("<b>sprites</b>")
    page.get_by_label("Format").select_option("jsonl")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    content = download.value.path().read_bytes()
    assert [json.loads(line)["label"] for line in content.splitlines()] == ["Sprite"] * 4
    expect(page.locator(".citation")).to_contain_text(hashlib.sha256(content).hexdigest())
    for rows in range(2, 9):
        page.get_by_role("button", name="Export").click()
        expect(page.locator("#exports tbody tr")).to_have_count(rows)
    assert page.get_by_label("Latest exports").bounding_box()["height"] < 250
    site.run("export", "sky", "--format=jsonl", "--output=a.jsonl", "--dataset=<b>sprites</b>")
    assert (tmp_path / "a.jsonl").read_bytes() == content

    page.get_by_role("button", name="Compare with").click()
    page.get_by_role("link", name="all", exact=True).click()
    expect(page.locator("tbody tr")).to_contain_text(["Removed"])
    page.get_by_role("link", name="all", exact=True).click()
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_role("dialog", name="Delete all?").get_by_role("button", name="Delete").click()
    expect(page.locator("#versions tbody a")).to_have_text(["<b>sprites</b>"])
