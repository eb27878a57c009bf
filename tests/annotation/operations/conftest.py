from datetime import timedelta

import pytest

from annotation.operations import looking
from annotation.operations.folders import queue_due_looks
from annotation.operations.models import Folder
from tests.support.project import Member, run_jobs


@pytest.fixture
def root(settings, tmp_path):
    settings.WATCH_ROOTS = [tmp_path / "data"]
    (tmp_path / "data" / "north").mkdir(parents=True)
    return tmp_path / "data"


@pytest.fixture
def look(monkeypatch):
    """Workers' looks at every folder, with no pause between them."""
    monkeypatch.setattr(looking, "PAUSE", timedelta(0))

    def look(times=2, thorough=True, run=run_jobs):
        for _ in range(times):
            when = "2000-01-01T00:00Z" if thorough else "2999-01-01T00:00Z"
            Folder.objects.update(due="2000-01-01T00:00Z", thorough_due=when)
            queue_due_looks()
            run()

    return look


@pytest.fixture
def boss(project):
    """An admin of the whole site."""
    member = Member(project, "admin", "boss")
    member.user.is_superuser = True
    member.user.save()
    return member
