"""More items, people or cameras must not cost a page more queries."""

from uuid import uuid4

from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.core.models import Project
from tests.support.airport import write_scan
from tests.support.datasets import attempt, freeze
from tests.support.images import write_image
from tests.support.project import Member, add, run_jobs
from tests.support.videos import write_video

SHARED = ["", "review/", "grid/", "team/", "models/", "exports/", "folders/"]
CALLS = ["items/", "items/ids/", "items/?state=labelled", "people/", "members/"]
CALLS += ["datasets/", "exports/"]
PAGES = [
    "/",
    "/api/v1/projects/",
    *(f"/projects/{slug}/{page}" for slug in ("sky", "tle", "fog") for page in SHARED),
    *(f"/api/v1/projects/{slug}/{call}" for slug in ("sky", "tle", "fog") for call in CALLS),
    "/projects/sky/cameras/",
    "/projects/tle/classes/",
    "/projects/fog/checks/",
    "/api/v1/projects/sky/videos/",
    "/api/v1/projects/fog/scans/",
    "/api/v1/projects/fog/console/",
]


def grow(turn, tmp_path, admin):
    sky, tle, fog = (Project.objects.get(slug=slug) for slug in ("sky", "tle", "fog"))
    add(sky, write_video(tmp_path / f"{turn}.mkv", [20, 60], seed=turn), camera=f"c{turn}")
    add(
        tle,
        *(write_image(tmp_path / f"{turn}{n}.png", 2 * turn + n) for n in (0, 1)),
        station=f"s{turn}",
    )
    add(
        fog, write_scan(tmp_path / f"scan{turn}", f"{13 + turn}00"), station=fog.stations.get().name
    )
    for project in sky, tle, fog:
        first, second = (Member(project, "reviewer", f"{project.slug}{turn}{n}") for n in "ab")
        base = first.base
        admin.send("patch", base, {"overlap_percent": 100})
        item = project.items.filter(state="waiting").last().pk
        first.label(project.labels.first().name, item)
        second.claim()
        second.label(project.labels.first().name, item)
        project.memberships.get(user=second.user).user.tickets.all().delete()
        admin.post(base + "invitations/", {"role": "observer"}, 201)
        admin.post(base + "exports/", {"format": "csv"}, 201)
        admin.post(base + "datasets/", {"name": f"v{turn}"}, 201)
    first.post(
        f"scans/{fog.stations.get().scans.latest('time').pk}/reports/", {"id": str(uuid4())}, 201
    )
    run_jobs()


def test_no_page_asks_more_as_a_project_grows(admin, tle, airport, tmp_path):
    admin.user.is_superuser = True
    admin.user.save()

    def queries(address):
        admin.get(address)
        with CaptureQueriesContext(connection) as made:
            admin.get(address)
        return len(made)

    grow(0, tmp_path, admin)
    pages = [*PAGES, f"/projects/sky/exports/versions/{freeze(admin, 'paper', survey=True).pk}/"]
    attempt(admin, "csv", dataset="paper")
    before = {address: queries(address) for address in pages}
    for turn in 1, 2:
        grow(turn, tmp_path, admin)
        attempt(admin, "csv", dataset="paper")
    assert {address: queries(address) for address in pages} == before
