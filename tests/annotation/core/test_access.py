import pytest
from django.urls import get_resolver, resolve
from rest_framework.test import APIClient

from annotation.core.models import Prediction
from annotation.core.projects import create_project
from annotation.core.uploads import begin
from annotation.learning.loop import start_training
from tests.support.images import write_image
from tests.support.project import Member, add, run_jobs

ROLES = ["observer", "annotator", "reviewer", "admin"]
API = "/api/v1/projects/sky/"
TLE = "/api/v1/projects/tle/"
# Each address, with the least role that may use it.
ROUTES = [
    ("get", "/projects/sky/", "observer"),
    ("get", "/projects/sky/videos/{video}/", "observer"),
    ("get", "/projects/sky/review/", "annotator"),
    ("get", "/projects/sky/exports/", "admin"),
    ("get", "/projects/sky/cameras/", "admin"),
    ("get", "/projects/sky/cameras/{camera}/", "admin"),
    ("get", "/projects/sky/models/", "reviewer"),
    ("get", "/projects/sky/models/{model}/", "reviewer"),
    ("get", "/projects/tle/classes/", "admin"),
    ("get", API, "observer"),
    ("get", API + "labels/", "observer"),
    ("post", API + "labels/", "admin"),
    ("patch", API + "labels/0/", "admin"),
    ("get", API + "items/{item}/heat/", "observer"),
    ("get", API + "items/disputed/", "reviewer"),
    ("get", API + "models/", "reviewer"),
    ("post", API + "models/", "admin"),
    ("get", API + "models/{model}/", "reviewer"),
    ("post", API + "models/{model}/cancel/", "admin"),
    ("get", API + "learning/", "reviewer"),
    ("patch", API + "learning/", "admin"),
    ("post", API + "learning/take-back/", "admin"),
    ("get", TLE + "images/{image}/picture.jpg", "observer"),
    ("post", TLE + "uploads/", "admin"),
    ("get", TLE + "uploads/{upload}/", "admin"),
    ("post", TLE + "uploads/{upload}/files/", "admin"),
    ("post", TLE + "uploads/{upload}/finish/", "admin"),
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
def routes(project, storm, tle, tmp_path):
    export = Member(project, "admin", "owner").post("exports/", {"format": "csv"}, 201)
    run_jobs()
    parts = {"video": storm.pk, "camera": storm.camera_id, "sha256": storm.asset.sha256}
    parts |= {"item": project.items.first().pk, "export": export["id"]}
    add(tle, write_image(tmp_path / "a.png"))
    Prediction.objects.create(item_id=parts["item"], model=0, heat=b"png")
    parts |= {"model": start_training(project).pk, "upload": begin(tle).pk}
    parts |= {"image": tle.assets.get().sha256}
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


def test_each_role_gets_what_it_may_and_no_more(project, tle, routes):
    for role in ROLES:
        member = Member(project, role)
        tle.memberships.create(user=member.user, role=role)
        client = member.client
        for method, address, least in routes:
            status = getattr(client, method)(address).status_code
            if ROLES.index(role) < ROLES.index(least):
                assert status == 403, (role, method, address)
            else:
                assert status in (200, 201, 202, 204, 400, 409), (role, method, address)


def test_strangers_must_log_in_and_outsiders_see_nothing(routes):
    outsider = Member(create_project("other", "lightning"), "admin")
    create_project("other-tle", "tle").memberships.create(user=outsider.user, role="admin")
    for method, address, _ in routes:
        response = getattr(APIClient(), method)(address)
        assert response.status_code == 401 or response.url.startswith("/accounts/login/"), address
        assert getattr(outsider.client, method)(address).status_code == 404, address
        # Nor do this project's ids work under the outsider's own project.
        if any(map(str.isdigit, address.removeprefix("/api/v1"))) and "labels" not in address:
            borrowed = address.replace("/sky/", "/other/").replace("/tle/", "/other-tle/")
            assert getattr(outsider.client, method)(borrowed).status_code == 404, address
    listed = outsider.get("/api/v1/projects/")["results"]
    assert all(project["slug"].startswith("other") for project in listed)
    outsider.post("/api/v1/projects/", {"slug": "mine", "workflow": "lightning"}, 403)
