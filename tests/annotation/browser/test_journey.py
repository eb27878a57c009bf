import base64
import csv
import shutil

from playwright.sync_api import expect

from tests.support.browser import all_saved, on_show, press
from tests.support.site import PASSWORD
from tests.support.videos import write_video

DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, data] of files) {
    dataTransfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
  }
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_newcomer_gets_from_the_printed_link_to_a_dataset(site, open_page, tmp_path):
    shutil.rmtree(site.home)
    site.serve("--demo")
    page = open_page()
    page.goto(site.server.stdout.readline().split()[-1])
    page.fill("[name=username]", "ada")
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")

    page.click("text=Lightning demo")
    expect(page.locator("header")).to_contain_text("Simulated data")
    page.click("#next >> text=Review")
    assert on_show(page)

    page.click(".brand")
    page.click("text=New project")
    page.fill("[name=name]", "Roof camera")
    page.click("text=Create project")
    page.wait_for_url("**/projects/roof-camera/")
    storm = write_video(tmp_path / "a.mkv", [20, 60], frames=160).read_bytes()
    files = {"roof_20260714_213005.mkv": storm, "again.mkv": storm, "broken.avi": b"nothing"}
    page.evaluate(DROP, [[name, base64.b64encode(data).decode()] for name, data in files.items()])
    expect(page.locator("#uploading")).to_contain_text("Added 2 of 3 files")
    expect(page.locator("#video-list")).to_contain_text("2 pulses")
    expect(page.locator("#video-list")).to_contain_text("Failed")

    page.click("#next >> text=Review")
    press(page, "1")
    press(page, "2")
    expect(page.locator("#curtain")).to_contain_text("Nothing left for you")
    all_saved(page)

    page.click("text=Overview")
    page.click("text=roof_20260714_213005.mkv")
    expect(page.locator(".picture img")).to_have_attribute("alt", "TSC picture of frame 20")
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".picture img")).to_have_attribute("alt", "TSC picture of frame 31")
    page.keyboard.press("3")
    expect(page.locator("#samples")).to_contain_text("Frame 31")

    page.click("nav >> text=Datasets")
    page.get_by_role("button", name="Export", exact=True).click()
    with page.expect_download() as download:
        page.click("text=Download")
    with download.value.path().open() as file:
        rows = [row for row in csv.DictReader(file) if row["source"] == "person"]
    assert [(row["frame"], row["label"], row["time"][11:23]) for row in rows] == [
        ("20", "Clear", "21:30:05.800"),
        ("60", "Blur", "21:30:07.400"),
        ("31", "Weak", "21:30:06.240"),
    ]
