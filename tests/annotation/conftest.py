import shutil

import pytest

from annotation.core.projects import create_project
from tests.support.airport import set_up, write_scan
from tests.support.images import write_image
from tests.support.project import Member, add
from tests.support.routes import real_routes
from tests.support.site import Site
from tests.support.videos import write_video


@pytest.fixture
def project(transactional_db, settings):
    yield create_project("sky", "lightning")
    for folder in ("derived", "models", "scratch"):  # named by ids, which the next test reuses
        shutil.rmtree(settings.HOME / folder, ignore_errors=True)
    (settings.HOME / "scratch").mkdir()


@pytest.fixture
def tle(project):
    return create_project("tle", "tle")


@pytest.fixture
def owner(tle):
    return Member(tle, "admin", "tess")


@pytest.fixture
def storm(project, tmp_path):
    """A screened video with three flashes, the last of two strokes."""
    project.cameras.create(name="default", audit_percent=0)
    add(project, write_video(tmp_path / "storm.mkv", [20, 60, 100, 106], frames=220))
    return project.videos.get()


@pytest.fixture
def admin(project):
    return Member(project, "admin")


@pytest.fixture
def ann(project):
    return Member(project, "annotator", "ann")


@pytest.fixture
def bob(project):
    return Member(project, "annotator", "bob")


@pytest.fixture
def fog(project):
    return create_project("fog", "visibility")


@pytest.fixture
def airport(fog, tmp_path):
    """A station of four views, with one pre-labelled scan: 3 km, and 300 m to the west."""
    add(fog, write_scan(tmp_path / "scans", "1200", W=1), **set_up(tmp_path))
    return fog.stations.get()


@pytest.fixture
def observer(fog):
    return Member(fog, "observer", "otto")


@pytest.fixture
def chief(fog):
    return Member(fog, "admin", "cleo")


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path).migrated()
    yield site
    site.close()


@pytest.fixture
def images(tle, tmp_path):
    """The ids of twelve waiting images: six from each of two stations, a day apart each."""
    for number in range(12):
        station = "north" if number < 6 else "south"
        write_image(tmp_path / station / f"M202607{10 + number}_220000.png", number)
    for station in ("north", "south"):
        add(tle, tmp_path / station, station=station)
    return list(tle.items.order_by("pk").values_list("pk", flat=True))


@pytest.fixture
def crew(tle):
    """Three annotators of the TLE project."""
    return [Member(tle, "annotator", name) for name in ("amy", "ben", "cat")]


@pytest.fixture
def routes(project, storm, tle, fog, airport, tmp_path):
    return real_routes(project, storm, tle, fog, airport, tmp_path)
