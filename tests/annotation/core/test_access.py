import re

from django.urls import get_resolver, resolve
from rest_framework.test import APIClient

from annotation.core.projects import create_project
from tests.support.project import Member

ROLES = ["observer", "annotator", "reviewer", "admin"]


def test_the_table_covers_every_address_of_a_project_and_each_of_its_methods(routes):
    def views(patterns, prefix=""):
        for pattern in patterns:
            route = prefix + str(pattern.pattern).removeprefix("^")
            if hasattr(pattern, "url_patterns"):
                yield from views(pattern.url_patterns, route)
            elif "<slug:slug>" in route:
                endpoint = getattr(pattern.callback, "cls", None)
                methods = endpoint().allowed_methods if endpoint else ["GET"]
                yield from ((method, route) for method in {*methods} - {"HEAD", "OPTIONS"})

    listed = {(method.upper(), resolve(url).route) for method, url, _ in routes}
    assert set(views(get_resolver().url_patterns)) == listed


def test_each_role_gets_what_it_may_and_no_more(project, tle, fog, routes):
    for role in ROLES:
        member = Member(project, role)
        tle.memberships.create(user=member.user, role=role)
        swapped = {"observer": "annotator", "annotator": "observer"}.get(role, role)
        fog.memberships.create(user=member.user, role=swapped)
        client = member.client
        for method, address, least in routes:
            status = getattr(client, method)(address).status_code
            if ROLES.index(role) < ROLES.index(least):
                assert status == 403, (role, method, address)
            else:
                assert status in (200, 201, 202, 204, 400, 409), (role, method, address)


def test_strangers_must_log_in_and_outsiders_see_nothing(routes):
    outsider = Member(create_project("other", "lightning"), "admin")
    for slug, workflow in ("other-tle", "tle"), ("other-fog", "visibility"):
        create_project(slug, workflow).memberships.create(user=outsider.user, role="admin")
    for method, address, _ in routes:
        response = getattr(APIClient(), method)(address)
        assert response.status_code == 401 or response.url.startswith("/accounts/login/"), address
        assert getattr(outsider.client, method)(address).status_code == 404, address
        # Nor do this project's ids work under the outsider's own project.
        if any(map(str.isdigit, address.removeprefix("/api/v1"))) and "labels" not in address:
            borrowed = re.sub("/(tle|fog)/", r"/other-\1/", address.replace("/sky/", "/other/"))
            assert getattr(outsider.client, method)(borrowed).status_code == 404, address
    listed = outsider.get("/api/v1/projects/")["results"]
    assert all(project["slug"].startswith("other") for project in listed)
    outsider.post("/api/v1/projects/", {"slug": "mine", "workflow": "lightning"}, 403)
