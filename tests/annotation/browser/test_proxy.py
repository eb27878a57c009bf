"""The example nginx configuration, with a certificate of its own, in front of a real server."""

import os
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import all_saved, chromium, on_show, press
from tests.support.images import write_image
from tests.support.servers import listens
from tests.support.site import PASSWORD, free_port, need, until

EXAMPLE = Path(__file__).parents[3] / "deploy" / "nginx.conf"
MARKUP = "<img src=x onerror=alert(1)>"
LOADED = "[...document.images].some((one) => one.src.includes('/api/') && one.naturalWidth)"


@pytest.fixture(params=["http://skysift;", "http://skysift/;"], ids=["kept", "stripped"])
def proxied(request, site, tmp_path):
    port = free_port()
    site.environment["SKYSIFT_URL"] = f"https://127.0.0.1:{port}/sky/"
    site.add_user("ada")
    site.serve_behind_proxy()
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout privkey.pem"
    subprocess.run(
        [need("openssl", "openssl"), *certificate.split(), "-out", "fullchain.pem"],
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    example = EXAMPLE.read_text()
    for theirs, ours in {
        "127.0.0.1:8000": f"127.0.0.1:{site.port}",
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/skysift": str(tmp_path),
        "http://skysift;": request.param,
    }.items():
        assert theirs in example
        example = example.replace(theirs, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {}\n"
        + ("user root;" if os.geteuid() == 0 else "")
        + f"http {{ access_log off; {folders}\n{example} }}"
    )
    command = [need("nginx", "nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as nginx:
        try:
            until(lambda: listens(port))
            yield site
        finally:
            nginx.terminate()


@pytest.fixture
def page(proxied):
    """Any failed request, script error or address outside the sub-path fails the test."""
    wrong = []

    def check(sent):
        if sent.url.startswith("http") and not f"{sent.url}/".startswith(f"{proxied.url}/"):
            wrong.append(sent.url)

    with chromium() as browser:
        page = browser.new_context(ignore_https_errors=True).new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: wrong.append(error.stack))
        page.on("console", lambda line: line.type == "error" and wrong.append(line.text))
        page.on("request", check)
        yield page
    assert wrong == []


def test_a_days_work_over_tls_under_a_sub_path(proxied, page, tmp_path):
    # Another site on this host has cookies of the same names.
    theirs = {"value": "x" * 32, "domain": "127.0.0.1", "path": "/"}
    page.context.add_cookies([{"name": name, **theirs} for name in ("sessionid", "csrftoken")])
    page.goto(proxied.url)
    page.fill("[name=login]", "ada")
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(f"{proxied.url}/")

    page.click("text=New project")
    page.fill("[name=name]", MARKUP)
    page.fill("[name=slug]", "sky")
    page.select_option("[name=workflow]", "tle")
    page.click("text=Create project")
    page.wait_for_url(project := f"{proxied.url}/projects/sky/")
    picture = write_image(tmp_path / "in" / f"{MARKUP}.png")
    with picture.open("ab") as file:
        file.write(bytes(3_000_000))  # more than nginx lets in by default
    page.locator("[type=file]").first.set_input_files(picture)
    page.click("#next >> text=Review")
    assert on_show(page)
    until(lambda: page.evaluate(LOADED))
    expect(page.locator("main")).to_contain_text(f"{MARKUP}.png")
    press(page, "1")
    all_saved(page)

    page.goto(f"{project}classes/")
    page.fill("[placeholder=Name]", MARKUP)
    with page.expect_navigation():
        page.click("text=Add class")

    # Every page that these link to stays under the sub-path, and shows the names as text.
    seen, unseen = set(), {project}
    while unseen:
        seen.add(address := unseen.pop())
        assert address.startswith(f"{proxied.url}/")
        page.goto(address)
        expect(page.locator("img[src=x]")).to_have_count(0)
        links = page.eval_on_selector_all("a[href]:not([download])", "a => a.map((a) => a.href)")
        unseen |= {link.split("?")[0].split("#")[0] for link in links if "/api/" not in link} - seen

    page.goto(f"{project}exports/")
    page.select_option("[name=format]", "csv")
    page.click("button:text-is('Export')")
    with page.expect_download() as download:
        page.click("text=Download")
    assert f"{MARKUP}.png" in download.value.path().read_text()

    page.goto(f"{proxied.url}/accounts/tokens/")
    page.fill("[name=name]", "roof")
    page.click("text=Make token")
    token = {"Authorization": "Token " + page.wait_for_selector("#made[open] #secret").inner_text()}
    page.click("text=Done")
    listed = page.request.get(f"{proxied.url}/api/v1/projects/sky/labels/", headers=token)
    assert listed.ok
    page.click("[aria-label='Revoke roof']")
    expect(page.locator("#tokens")).to_contain_text("no tokens")
    assert page.request.get(listed.url, headers=token).status == 401
