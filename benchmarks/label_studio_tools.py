"""Skysift and Label Studio behind the same few calls, each run as its own manual says."""

import json
import os
import subprocess
import urllib.request
import uuid
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Page

from labeling.simulator.tle import CLASSES
from tests.support.servers import Postgres, free_port
from tests.support.site import PASSWORD, Site

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
PAGE_SIZE = 100


class Tool:
    token = ""

    def __init__(self, folder: Path, pictures: Path) -> None:
        folder.mkdir()
        self.site, self.pictures = Site(folder), pictures
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def fetch(self, path: str, body: object = None, method: str | None = None) -> bytes:
        headers = {"Content-Type": "application/json"}
        if path.startswith("/api/"):
            headers["Authorization"] = f"Token {self.token}"
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        with DIRECT.open(request, timeout=1800) as response:
            return response.read()

    def call(self, path: str, body: object = None, method: str | None = None):
        return json.loads(self.fetch(path, body, method))

    def log_in(self, page: Page) -> None:
        page.goto(self.login_page)
        page.fill("[name=login], [name=email]", self.user)
        page.fill("[name=password]", PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")


class Skysift(Tool):
    name, user = "Skysift", "ada"
    login_page, labelling_page = "/accounts/login/", "/projects/sky/review/"
    api = "/api/v1/projects/sky/"
    keys = ("1",)
    shown = "document.querySelector('.picture')?.dataset.item"

    def use(self, database: Postgres) -> None:
        self.site.environment["DATABASE_URL"] = database.url

    def start(self) -> subprocess.Popen:
        return self.site.start("serve", "--port", self.port)

    def set_up(self) -> None:
        self.site.add_user(self.user)
        self.token = self.site.run("token", self.user).stdout.strip()
        self.call("/api/v1/projects/", {"name": "sky", "slug": "sky", "workflow": "tle"})
        self.call(f"{self.api}learning/", {"retrain": False}, "PATCH")  # the peer trains nothing

    def import_(self, tasks: Path) -> None:
        self.site.run("import", "tle", self.pictures, "--project", "sky", "--labels", tasks)

    def labelled(self) -> int:
        return self.call(f"{self.api}status/")["labelled"]

    def export(self) -> int:
        return len(self.site.exported())

    def next(self) -> int:
        return self.call(f"{self.api}queue/", {"count": 1})["units"][0]["items"][0]["id"]

    def save(self, item: int) -> None:
        press = {"id": str(uuid.uuid4()), "kind": "label", "items": [item], "label": CLASSES[0]}
        assert self.call(f"{self.api}actions/", [press])[0]["outcome"] == "saved"

    def list(self) -> int:
        return len(self.call(f"{self.api}items/")["results"])

    def filter(self, label: str) -> int:
        return len(self.call(f"{self.api}items/?label={quote(label)}")["results"])


class LabelStudio(Tool):
    name, user = "Label Studio", "ada@example.org"
    login_page, labelling_page = "/user/login/", "/projects/1/data?labeling=1"
    token = uuid.uuid4().hex
    keys = ("1", "Control+Enter")  # it has no key that both labels and advances
    shown = """[...document.querySelectorAll('img[alt=image]')]
        .find((image) => image.complete && image.naturalWidth)?.src"""

    def __init__(self, folder: Path, pictures: Path, environment: Path) -> None:
        super().__init__(folder, pictures)
        self.site.command = [str(environment.resolve() / "bin" / "label-studio")]
        settings = {
            "COLLECT_ANALYTICS": "false",
            "LATEST_VERSION_CHECK": "false",
            "FEATURE_FLAGS_OFFLINE": "true",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
            "BASE_DATA_DIR": str(folder),
            "LOCAL_FILES_SERVING_ENABLED": "true",
            "LOCAL_FILES_DOCUMENT_ROOT": str(pictures.parent),
        }
        self.site.environment = {"PATH": os.environ["PATH"], "HOME": str(folder)} | {
            f"LABEL_STUDIO_{name}": value for name, value in settings.items()
        }

    def use(self, database: Postgres) -> None:
        where = {"POSTGRE_HOST": "127.0.0.1", "POSTGRE_PORT": str(database.port)}
        self.site.environment |= {"DJANGO_DB": "default", "POSTGRE_USER": "sky", **where}

    def start(self) -> subprocess.Popen:
        words = ["start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(self.port)]
        if not self.site.processes:
            words += ["--username", self.user, "--password", PASSWORD]
            words += ["--user-token", self.token, "--enable-legacy-api-token"]
        with (self.site.folder / "log").open("a") as log:
            process = subprocess.Popen(
                self.site.command + words,
                env=self.site.environment,
                cwd=self.site.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.site.processes.append(process)
        return process

    def set_up(self) -> None:
        choices = "".join(f'<Choice value="{name}"/>' for name in CLASSES)
        config = (
            '<View><Image name="image" value="$image"/>'
            f'<Choices name="choice" toName="image">{choices}</Choices></View>'
        )
        self.call("/api/projects/", {"title": "sky", "label_config": config})
        self.call("/api/storages/localfiles/", {"project": 1, "path": str(self.pictures)})

    def import_(self, tasks: Path) -> None:
        """Its quickest way: a list of addresses, with no file opened."""
        self.fetch("/api/projects/1/import", tasks.read_bytes())

    def labelled(self) -> int:
        return self.call("/api/projects/1/")["num_tasks_with_annotations"]

    def export(self) -> int:
        return len(self.call("/api/projects/1/export?exportType=JSON"))

    def next(self) -> int:
        return self.call("/api/projects/1/next/")["id"]

    def save(self, item: int) -> None:
        self.call(f"/api/tasks/{item}/annotations/", annotation(CLASSES[0]))

    def list(self, query: str = "") -> int:
        return len(self.call(f"/api/tasks/?project=1&page=1&page_size={PAGE_SIZE}{query}")["tasks"])

    def filter(self, label: str) -> int:
        rule = {"filter": "filter:tasks:annotations_results", "operator": "contains"}
        filters = {"conjunction": "and", "items": [rule | {"type": "String", "value": label}]}
        return self.list(f"&query={quote(json.dumps({'filters': filters}))}")


def annotation(label: str) -> dict:
    names = {"from_name": "choice", "to_name": "image", "type": "choices"}
    return {"result": [names | {"value": {"choices": [label]}}], "ground_truth": False}
