"""API tokens, and disabling an account."""

import pytest
from rest_framework.test import APIClient

from annotation.accounts import tokens
from annotation.accounts.models import Token, User


def answer_to(secret):
    return APIClient().get("/api/v1/projects/", HTTP_AUTHORIZATION=f"Token {secret}").status_code


@pytest.fixture
def root(admin):
    User.objects.filter(pk=admin.user.pk).update(is_superuser=True)
    return admin


def test_a_token_is_shown_once_stored_hashed_and_revoked_by_its_owner_alone(ann, root):
    made = ann.post("/api/v1/tokens/", {"name": "<b>roof</b>"}, 201)
    secret, address = made.pop("token"), f"/api/v1/tokens/{made['id']}/"
    assert answer_to(secret) == 200
    assert secret not in str(list(Token.objects.values()))
    assert ann.get("/api/v1/tokens/") == [made]
    page = ann.get("/accounts/tokens/").decode()
    assert "&lt;b&gt;roof" in page and "<b>" not in page and secret not in page

    assert root.get("/api/v1/tokens/") == []
    root.send("delete", address, status=404)
    ann.send("delete", address, status=204)
    assert answer_to(secret) == 401


def test_what_is_not_a_token_is_refused(ann):
    secret = ann.post("/api/v1/tokens/", {}, 201)["token"]
    assert {answer_to(text) for text in (secret[:15], secret[:-1] + "x", "\xff", "a\0")} == {401}
    assert APIClient().post("/api/v1/tokens/").status_code == 401


def test_a_user_has_only_so_many(ann, monkeypatch):
    monkeypatch.setattr(tokens, "MOST_TOKENS", 1)
    ann.post("/api/v1/tokens/", {}, 201)
    assert "Revoke one" in ann.post("/api/v1/tokens/", {}, 400)["detail"]


def test_a_site_admin_disables_an_account_and_enables_it_again(ann, root):
    secret = ann.post("/api/v1/tokens/", {}, 201)["token"]
    address = f"/api/v1/accounts/{ann.user.pk}/"
    changed = root.send("patch", address, {"is_active": False, "is_superuser": True})
    assert (changed["is_active"], changed["is_superuser"]) == (False, False)
    assert answer_to(secret) == 401
    ann.get("status/", 401)
    assert b"Enable ann" in root.get("/accounts/")
    root.send("patch", address, {"is_active": True})
    assert answer_to(secret) == 200
    last = root.send("patch", f"/api/v1/accounts/{root.user.pk}/", {"is_active": False}, 400)
    assert "only admin" in last["detail"]


def test_an_admin_of_a_project_has_no_say_over_accounts(admin, ann):
    admin.get("/accounts/", 403)
    admin.get("/api/v1/accounts/", 403)
    admin.send("patch", f"/api/v1/accounts/{ann.user.pk}/", {"is_active": False}, 403)


def test_the_commands_list_revoke_and_disable(site):
    site.run("user", "add", "ann", "--role", "annotator")
    first, second = (site.run("token", "ann", "--for", name).stdout.strip() for name in "ab")
    assert site.rows("token", "ann", "--revoke", first)[0]["name"] == "a"
    assert "no such token" in site.run("token", "ann", "--revoke", "", status=2).stderr
    (left,) = site.rows("token", "ann", "--list")
    assert second.startswith(left["id"])
    assert site.rows("user", "disable", "ANN") == [{"user": "ann", "active": False}]
