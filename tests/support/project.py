"""Working on a project inside the test's own process."""

import uuid

from rest_framework.test import APIClient

from annotation.accounts.models import User
from annotation.core.workflow import workflow_of
from annotation.jobs.models import Job
from annotation.jobs.runner import claim, run_claimed
from labeling.media.folders import find_files


def run_job(pk):
    if claim(job := Job.objects.get(pk=pk)):
        run_claimed(job)


def run_jobs():
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        run_job(job.pk)


def add(project, *paths, **options):
    workflow = workflow_of(project)
    prepared = workflow.prepare_import(project, options)
    outcomes = list(
        workflow.import_files(project, list(find_files(map(str, paths))), prepared, lambda _: None)
    )
    run_jobs()
    return outcomes


class Member:
    """A logged-in user, whose relative addresses lie under the project's API."""

    def __init__(self, project, role, name=None):
        self.user = User.objects.create(username=name or role)
        project.memberships.create(user=self.user, role=role)
        self.client = APIClient()
        self.client.force_login(self.user)
        self.base = f"/api/v1/projects/{project.slug}/"

    def send(self, method, path, body=None, status=200, **options):
        address = path if path.startswith("/") else self.base + path
        options = options if method == "get" else {"format": "json"} | options
        response = getattr(self.client, method)(address, body, **options)
        assert response.status_code == status, response.getvalue()
        is_json = response.get("Content-Type") == "application/json"
        return response.json() if is_json else response.getvalue()

    def get(self, path, status=200):
        return self.send("get", path, status=status)

    def post(self, path, body=None, status=200, **options):
        return self.send("post", path, body, status, **options)

    def claim(self, count=50, **options):
        return self.post("queue/", {"count": count, **options})["units"]

    def items(self, count=50, **options):
        return [item["id"] for unit in self.claim(count, **options) for item in unit["items"]]

    def press(self, kind, *items, outcome="saved", **fields):
        press = {"id": str(uuid.uuid4()), "kind": kind, "items": items, **fields}
        (result,) = self.post("actions/", [press])
        assert result["outcome"] == outcome, result
        return press["id"]

    def label(self, name, *items):
        return self.press("label", *items, label=name)

    def undo(self, action, outcome="saved"):
        self.press("undo", undoes=action, outcome=outcome)
