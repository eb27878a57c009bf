"""A running Skysift to break: its server, its workers, and people who label meanwhile."""

import os
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path

from tests.support.site import PASSWORD, Site, until

PEOPLE = """
import sys
from annotation.site.home import open_home
open_home()
from knox.models import get_token_model
from annotation.accounts.models import User
for number in range(int(sys.argv[1])):
    user = User.objects.create(username=f"person{number}", is_superuser=True)
    if number == 0:
        user.set_password(sys.argv[2])
        user.save()
    print(get_token_model().objects.create(user)[1])
"""
CLASSES = "Clear", "Weak", "None"


class Network(Site):
    def __init__(self, folder, people, **environment):
        self.trap = folder / "trap"
        paths = [str(Path(__file__).with_name("traps")), os.environ.get("PYTHONPATH")]
        super().__init__(
            folder,
            PYTHONPATH=os.pathsep.join(filter(None, paths)),
            TRAP_FILE=str(self.trap),
            SKYSIFT_WATCH_ROOTS=str(folder),
            **environment,
        )
        self.migrated()
        python = Path(self.command[0]).with_name("python")
        self.tokens = subprocess.check_output(
            [python, "-c", PEOPLE, str(people), PASSWORD], env=self.environment, text=True
        ).split()
        self.workers = []

    def api(self, path, body=None, method=None):
        return self.call(self.tokens[0], path, body, method)

    def add_worker(self, *words):
        self.workers.append(worker := self.start("worker", *words))
        until(lambda: worker.pid in [one["pid"] for one in self.api("status/")["workers"]])

    def kill_workers(self):
        while self.workers:
            self.kill(self.workers.pop())

    @contextmanager
    def holding(self, part_of_path):
        """Yields a function that waits until some job is about to finish such a file."""
        for old in self.folder.glob("held-*"):
            old.unlink()
        (draft := self.folder / "trap-draft").write_text(part_of_path)
        draft.rename(self.trap)
        try:
            yield lambda: until(lambda: list(self.folder.glob("held-*")))
        finally:
            self.trap.unlink()

    def items(self, slug):
        return self.api(f"projects/{slug}/items/?page_size=1000")["results"]


def family(process):
    """The pids of a command and of all that it has started."""
    listed = subprocess.run(["pgrep", "-g", str(process.pid)], capture_output=True, check=False)
    return [int(pid) for pid in listed.stdout.split()]


class Crowd:
    """People who claim and label, and like the page send a press again until it is answered."""

    def __init__(self, network, slug, people, pause=0.05):
        self.network, self.slug, self.pause = network, slug, pause
        self.acknowledged, self.errors = [], []
        self._leaving, self._abandoned = threading.Event(), False
        self._threads = ThreadPoolExecutor(people)
        self._people = [self._threads.submit(self._label, number) for number in range(people)]

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self._abandoned = bool(failure)
        self._leaving.set()
        self._threads.shutdown()
        if not failure:
            for person in self._people:
                person.result()
            self.check()

    def saves(self, more=3):
        """Wait for further labels to be acknowledged."""
        goal = len(self.acknowledged) + more
        until(lambda: len(self.acknowledged) >= goal)

    def check(self):
        """Each acknowledged label is in force, and no item was given to two people."""
        items = self.network.items(self.slug)
        saved = [(i["id"], i["label"], i["person"]) for i in items if i["source"] == "person"]
        assert saved == sorted(self.acknowledged)

    def _label(self, number):
        while not self._leaving.wait(self.pause):
            for unit in self._send(number, "queue/", {"count": 1})["units"]:
                for item in (item["id"] for item in unit["items"]):
                    label = CLASSES[item % len(CLASSES)]
                    press = {"id": str(uuid.uuid4()), "kind": "label", "label": label}
                    (answer,) = self._send(number, "actions/", [press | {"items": [item]}])
                    assert answer["outcome"] in ("saved", "duplicate")
                    self.acknowledged.append((item, label, f"person{number}"))

    def _send(self, number, path, body):
        deadline = time.monotonic() + 120
        while not self._abandoned and time.monotonic() < deadline:
            try:
                token = self.network.tokens[number]
                return self.network.call(token, f"projects/{self.slug}/{path}", body)
            except (OSError, HTTPException) as error:
                self.errors.append(error)
                with suppress(AttributeError):
                    error.close()
                time.sleep(0.2)
        raise TimeoutError(self.errors[-1:])
