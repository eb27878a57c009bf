import pytest
from django.urls import get_resolver, resolve
from rest_framework.test import APIClient

from annotation.core.projects import create_project
from tests.support.project import Member, run_jobs

ROLES = ["observer", "annotator", "reviewer", "admin"]
API = "/api/v1/projects/sky/"
# Each address, with the least role that may use it.
ROUTES = [
    ("get", "/projects/sky/", "observer"),
    ("get", "/projects/sky/videos/{video}/", "observer"),
    ("get", "/projects/sky/review/", "annotator"),
    ("get", "/projects/sky/exports/", "admin"),
    ("get", "/projects/sky/cameras/", "admin"),
    ("get", "/projects/sky/cameras/{camera}/", "admin"),
    ("get", API, "observer"),
    ("get", API + "status/", "observer"),
    ("get", API + "funnel/", "observer"),
    ("get", API + "items/", "observer"),
    ("get", API + "videos/", "observer"),
    ("get", API + "videos/{video}/", "observer"),
    ("get", API + "videos/{video}/trace/", "observer"),
    ("get", API + "videos/{video}/samples/", "observer"),
    ("get", API + "pictures/{sha256}/tsc-20.jpg", "observer"),
    ("post", API + "queue/", "annotator"),
    ("post", API + "queue/release/", "annotator"),
    ("delete", API + "queue/skips/", "annotator"),
    ("post", API + "items/{item}/claim/", "annotator"),
    ("post", API + "actions/", "annotator"),
    ("post", API + "videos/{video}/samples/", "annotator"),
    ("post", API + "videos/upload/", "admin"),
    ("post", API + "videos/{video}/screen/", "admin"),
    ("get", API + "cameras/", "admin"),
    ("post", API + "cameras/", "admin"),
    ("patch", API + "cameras/{camera}/", "admin"),
    ("get", API + "cameras/{camera}/tuning/", "admin"),
    ("post", API + "cameras/{camera}/screen/", "admin"),
    ("get", API + "exports/", "admin"),
    ("post", API + "exports/", "admin"),
    ("get", API + "exports/{export}/", "admin"),
    ("get", API + "exports/{export}/download/", "admin"),
]


@pytest.fixture
def routes(project, storm):
    export = Member(project, "admin", "owner").post("exports/", {"format": "csv"}, 201)
    run_jobs()
    parts = {"video": storm.pk, "camera": storm.camera_id, "sha256": storm.asset.sha256}
    parts |= {"item": project.items.first().pk, "export": export["id"]}
    return [(method, address.format(**parts), least) for method, address, least in ROUTES]


def test_the_table_covers_every_address_of_a_project(routes):
    def views(patterns, prefix=""):
        for pattern in patterns:
            route = prefix + str(pattern.pattern)
            if hasattr(pattern, "url_patterns"):
                yield from views(pattern.url_patterns, route)
            elif "<slug:slug>" in route:
                yield pattern.callback

    assert set(views(get_resolver().url_patterns)) == {resolve(url).func for _, url, _ in routes}


def test_each_role_gets_what_it_may_and_no_more(project, routes):
    for role in ROLES:
        client = Member(project, role).client
        for method, address, least in routes:
            status = getattr(client, method)(address).status_code
            if ROLES.index(role) < ROLES.index(least):
                assert status == 403, (role, method, address)
            else:
                assert status in (200, 202, 204, 400, 409), (role, method, address)


def test_strangers_must_log_in_and_outsiders_see_nothing(routes):
    outsider = Member(create_project("other", "lightning"), "admin")
    for method, address, _ in routes:
        response = getattr(APIClient(), method)(address)
        assert response.status_code == 401 or response.url.startswith("/accounts/login/"), address
        assert getattr(outsider.client, method)(address).status_code == 404, address
        # Nor do this project's ids work under the outsider's own project.
        if any(map(str.isdigit, address.removeprefix("/api/v1"))):
            borrowed = address.replace("/sky/", "/other/")
            assert getattr(outsider.client, method)(borrowed).status_code == 404, address
    assert [project["slug"] for project in outsider.get("/api/v1/projects/")["results"]] == [
        "other"
    ]
    outsider.post("/api/v1/projects/", {"slug": "mine", "workflow": "lightning"}, 403)
