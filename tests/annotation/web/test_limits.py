"""Limits on requests: how often, how large and how deep."""

import http.client
import json
import re
import urllib.parse

import pytest
from django.test import Client

from annotation.accounts.users import create_user
from tests.support.site import PASSWORD


def log_in(name, password, **headers):
    return Client().post("/accounts/login/", {"login": name, "password": password}, **headers)


def test_guesses_at_one_name_are_limited_however_many_addresses_they_come_from(db):
    create_user("ada", PASSWORD)
    create_user("bob", PASSWORD)
    for number in range(5):
        assert b"not correct" in log_in("Ada", "wrong", REMOTE_ADDR=f"192.0.2.{number}").content
    assert b"Too many" in log_in("ada", PASSWORD).content
    assert log_in("bob", PASSWORD).status_code == 302


def test_an_address_cannot_pass_for_others_unless_a_proxy_is_trusted(db, settings):
    def guess(number, forwarded):
        return log_in(f"user{number}", "wrong", HTTP_X_FORWARDED_FOR=forwarded).content

    refused = [b"Too many" in guess(number, f"192.0.2.{number}") for number in range(21)]
    assert refused == [False] * 20 + [True]
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    assert b"Too many" not in guess(21, "192.0.2.21")
    assert b"Too many" in guess(22, "192.0.2.22, 127.0.0.1")  # the proxy adds the last


def test_the_links_that_make_accounts_are_limited(db, client, settings):
    settings.ACCOUNT_RATE_LIMITS = {"link": "4/m/ip"}
    answers = [client.get(f"/{kind}/guess/").status_code for kind in ("join", "setup") * 3]
    assert answers == [404] * 4 + [429] * 2


def ask(site, method, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", int(site.port), timeout=60)
    connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_a_real_server_remembers_guesses_and_refuses_bodies_unread(site):
    def attempt(password):
        csrf = "a" * 32
        form = {"login": "ada", "password": password, "csrfmiddlewaretoken": csrf}
        headers = {
            "Cookie": f"csrftoken={csrf}",
            "Content_Type": "application/x-www-form-urlencoded",
        }
        return ask(site, "POST", "/accounts/login/", urllib.parse.urlencode(form), **headers)[1]

    site.serve("--no-worker")
    assert all("not correct" in attempt("wrong") for _ in range(5))
    site.kill(site.server)
    site.serve("--no-worker")
    assert "Too many" in attempt("wrong")

    # Neither body is ever sent: an answer comes only if the server does not wait for it.
    upload = "/api/v1/projects/sky/uploads/1/files/"
    assert ask(site, "POST", upload, Content_Length=str(33 * 1024**3))[0] == 413
    status, said = ask(site, "POST", upload, Transfer_Encoding="chunked")
    assert (status, "Content-Length" in said) == (411, True)


@pytest.mark.parametrize("depth", [31, 900, 1_000_000])
def test_deeply_nested_json_is_refused(ann, depth):
    body = "[" * depth + "]" * depth
    response = ann.client.post(ann.base + "actions/", body, content_type="application/json")
    assert (response.status_code, "30 deep" in response.json()["detail"]) == (400, True)


def test_json_at_the_limit_is_read(ann):
    ann.post("queue/", {"count": 1, "unknown": json.loads("[" * 29 + "]" * 29)})


def test_no_page_may_run_a_script_that_is_not_the_sites_own(ann):
    for address in ("/", "/projects/sky/review/", "/nowhere", "/api/v1/projects/"):
        response = ann.client.get(address)
        sources = re.findall(r"-src ([^;]+)", response["Content-Security-Policy"])
        assert set(sources) == {"'self'", "'none'"}
        assert response["X-Content-Type-Options"] == "nosniff"
