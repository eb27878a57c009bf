from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotation.accounts.models import User
from annotation.accounts.users import set_active
from annotation.teams.models import Invitation
from tests.support.project import Member
from tests.support.site import PASSWORD


def invite(owner, **fields):
    return owner.post("invitations/", {"role": "reviewer", **fields}, 201)


def sign_up(link, name, password=PASSWORD):
    return Client().post(link, {"username": name, "password": password})


def roles(owner):
    return {member["user"]: member["role"] for member in owner.get("members/")["results"]}


def test_a_link_makes_one_account_with_its_role(owner):
    link = invite(owner)["link"]
    assert link.split("/")[-2] not in str(Invitation.objects.values())
    assert b"too short" in sign_up(link, "dora", "abc").content
    for namesake in "TESS", "\N{FULLWIDTH LATIN CAPITAL LETTER T}ess":
        assert b"already a user" in sign_up(link, namesake).content
    assert sign_up(link, "dora").url == "/projects/tle/"
    assert sign_up(link, "eve").status_code == 404
    assert roles(owner) == {"tess": "admin", "dora": "reviewer"}
    assert not User.objects.filter(is_superuser=True).exists()


def test_a_user_joins_by_a_button_and_a_member_keeps_their_role(owner, ann):
    link = invite(owner)["link"]
    owner.client.post(link)
    assert b"Join as ann" in ann.client.get(link).content
    assert "ann" not in roles(owner)
    ann.client.post(link)
    assert roles(owner) == {"tess": "admin", "ann": "reviewer"}


@pytest.mark.parametrize("end", ["revoked", "expired", "disabled", "demoted", "its maker left"])
def test_a_link_stops_working(tle, owner, end):
    maker = Member(tle, "admin", "max")
    made = invite(maker, uses=5)
    if end == "revoked":
        owner.send("delete", f"invitations/{made['id']}/", status=204)
    elif end == "expired":
        Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    elif end == "disabled":
        set_active(maker.user, False)
    elif end == "demoted":  # as the command does it
        maker.user.memberships.update(role="annotator")
    else:
        owner.send("delete", f"members/{maker.user.memberships.get().pk}/", status=204)
    assert sign_up(made["link"], "eve").status_code == 404
    assert owner.get("invitations/")["results"] == []


def test_a_site_admins_link_works_for_as_long_as_they_are_one(tle, ann):
    User.objects.filter(pk=ann.user.pk).update(is_superuser=True)
    made = ann.post("/api/v1/projects/tle/invitations/", {"role": "admin", "uses": 2}, 201)
    assert sign_up(made["link"], "dora").status_code == 302
    User.objects.update(is_superuser=False)
    assert sign_up(made["link"], "eve").status_code == 404


def test_a_removed_member_frees_their_items_and_keeps_their_labels(owner, crew, images):
    amy, ben, _ = crew
    amy.label("Sprite", amy.items()[0])
    owner.send("delete", f"members/{amy.user.memberships.get().pk}/", status=204)
    amy.get("items/", 404)
    assert ben.items() == images[1:]
    assert owner.get(f"items/{images[0]}/")["person"] == "amy"


def test_the_last_admin_stays(owner, ann):
    own = f"members/{owner.user.memberships.get().pk}/"
    assert "only admin" in owner.send("patch", own, {"role": "observer"}, 400)["detail"]
    owner.post("members/", {"user": "nobody", "role": "admin"}, 400)
    owner.post("members/", {"user": "Ann", "role": "admin"}, 201)
    assert owner.send("patch", own, {"role": "observer"})["role"] == "observer"
