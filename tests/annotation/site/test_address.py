"""SKYSIFT_URL, the safe defaults and the log. tests/annotation/browser/test_proxy.py has nginx."""

import http.client
import json
import subprocess
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured

from annotation.site.address import settings_for
from tests.support.site import Site


def test_an_address_is_taken_as_a_browser_writes_it():
    found = settings_for("HTTPS://Example.org:443/a/Sky")
    assert found["SITE_URL"] == "https://example.org/a/Sky/"
    assert found["CSRF_TRUSTED_ORIGINS"] == ["https://example.org"]
    plain = settings_for("http://[::1]:8000")
    assert (plain["FORCE_SCRIPT_NAME"], plain["ALLAUTH_TRUSTED_PROXY_COUNT"]) == (None, 0)
    assert "SESSION_COOKIE_SECURE" not in plain


@pytest.mark.parametrize(
    "url", ["a.org/sky/", "ftp://a.org", "https://a.org/?x", "https://a.org/../"]
)
def test_what_is_not_a_sites_address_is_refused(url):
    with pytest.raises(ImproperlyConfigured):
        settings_for(url)


def test_djangos_deployment_check_is_clean_behind_tls(tmp_path):
    site = Site(tmp_path, SKYSIFT_URL="https://example.org/sky/")
    check = ["check", "--deploy", "--fail-level=WARNING", "--settings=annotation.site.settings"]
    done = subprocess.run(
        [sys.executable, "-m", "django", *check], env=site.environment, capture_output=True
    )
    assert b"no issues" in done.stdout, done.stderr
    assert site.home.stat().st_mode & 0o777 == 0o700
    assert (site.home / "secret-key").stat().st_mode & 0o777 == 0o600


def test_a_server_behind_a_proxy(site, capfd):
    site.environment |= {
        "SKYSIFT_URL": "https://example.org:8443/sky/",
        "SKYSIFT_HOSTS": "*",  # as `serve --host 0.0.0.0` sets it
        "SKYSIFT_LOG_FORMAT": "json",
        "SKYSIFT_LOG_LEVEL": "INFO",
    }
    site.run("user", "add", "ada", "--role", "admin")
    token = site.run("token", "ada").stdout.strip()
    site.serve_behind_proxy("--no-worker")
    proxied = {"Host": "example.org", "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.7"}

    def get(path, headers=proxied):
        connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=60)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            response.text = response.read().decode()
            return response

    assert get("/healthz", {}).status == 200
    assert get("/sky/projects/", {}).headers["Location"] == "https://example.org:8443/sky/projects/"
    assert get("/sky/", proxied | {"Host": "other.example"}).status == 400
    for prefix in ("/sky", ""):  # as the proxy passes it on, or strips it
        assert get(f"{prefix}/").headers["Location"] == "/sky/accounts/login/?next=/sky/"
        assert get(f"{prefix}/accounts/login").headers["Location"] == "/sky/accounts/login/"
        assert get(f"{prefix}/static/logo.svg").status == 200
        page = get(f"{prefix}/accounts/login/")
        assert 'href="/sky/static/logo.svg"' in page.text
        assert {"Path=/sky/", "Secure"} <= set(page.headers["Set-Cookie"].split("; "))
        assert page.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert get("/sky/join/a-secret/").status == 404
    schema = get("/sky/api/v1/schema/?format=json", proxied | {"Authorization": f"Token {token}"})
    schema = json.loads(schema.text)
    assert schema["servers"] == [{"url": "https://example.org:8443/sky"}]
    assert "/api/v1/projects/" in schema["paths"]

    log = capfd.readouterr().err
    lines = [json.loads(line) for line in log.splitlines()]
    assert {"time", "level", "logger", "message", "ms"} <= set(last := lines[-1])
    assert (last["user"], last["client"], last["status"]) == ("ada", "192.0.2.7", 200)
    assert "/sky/join/-/" in log and "a-secret" not in log and token not in log
