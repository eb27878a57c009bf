import pytest
from django.core.management import call_command
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from annotation.accounts.models import User
from annotation.accounts.users import setup_token
from annotation.web.filters import percent
from tests.support.site import PASSWORD


def test_the_first_admin_link_works_once(db, client):
    link = f"/setup/{setup_token()}/"
    assert client.get("/setup/guess/").status_code == 404
    assert b"too short" in client.post(link, {"username": "ada", "password": "abc"}).content
    assert client.post(link, {"username": "ada", "password": PASSWORD}).url == "/"
    assert client.post(link, {"username": "eve", "password": PASSWORD}).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("ada", True)]


def test_only_health_and_login_are_open(db, client):
    assert client.get("/healthz").status_code == 200
    assert "default-src 'self'" in client.get("/accounts/login/")["Content-Security-Policy"]
    assert client.get("/").url == "/accounts/login/?next=/"
    assert client.get("/api/v1/schema/").status_code == 401


def test_an_oversized_request_is_refused_unread(db, client):
    response = client.post("/accounts/login/", {"login": "x"}, CONTENT_LENGTH=str(10**9))
    assert response.status_code == 413


def test_the_schema_is_valid_and_describes_every_endpoint(ann):
    GENERATOR_STATS.reset()
    ann.client.get("/api/v1/schema/")
    schema = ann.client.get("/api/v1/schema/?format=json").json()
    validate_schema(schema)
    assert "/api/v1/projects/{slug}/actions/" in schema["paths"]
    assert not GENERATOR_STATS


def test_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1, "100%"), (0.9996, "99.96%"), (0.0004, "0.04%"), (0.125, "12.5%")],
)
def test_percent_does_not_round_to_all_or_none(share, text):
    assert percent(share) == text
