"""Skysift as users run it: the real command, in a home of its own."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

PASSWORD = "storm-chaser-9"


def need(program, package):
    """A program's path. Without it the test skips, or in CI fails."""
    found = shutil.which(program) or shutil.which(program, path="/usr/sbin")
    found = found or next(iter(sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"install {package}")
    return str(found)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition, seconds=240):
    deadline = (asked := time.monotonic()) + seconds
    while not (result := condition()):
        now = time.monotonic()
        assert now < deadline, "gave up waiting"
        time.sleep(max(0.1, now - asked))  # workers give way, so constant asking would starve them
        asked = time.monotonic()
    return result


@cache
def empty_database():
    with tempfile.TemporaryDirectory() as folder:
        (site := Site(Path(folder))).run("status", "none", status=2)
        return (site.home / "skysift.db").read_bytes()


class Site:
    def __init__(self, folder, **environment):
        self.folder, self.home = folder, folder / "home"
        self.environment = os.environ | {"SKYSIFT_HOME": str(self.home)} | environment
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)
        self.command = [str(Path(sys.executable).with_name("skysift"))]
        self.processes, self.port = [], 0

    def migrated(self):
        """Give its home an empty database, since making the tables takes seconds."""
        if "DATABASE_URL" not in self.environment:
            self.home.mkdir(mode=0o700, parents=True)
            (self.home / "skysift.db").write_bytes(empty_database())
        return self

    def run(self, *words, status=0, stdin=""):
        done = subprocess.run(
            [*self.command, *map(str, words)],
            env=self.environment,
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stderr + done.stdout
        assert "Traceback" not in done.stderr
        return done

    def rows(self, *words, status=0):
        lines = self.run(*words, "--json", status=status).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def status(self, project="sky"):
        return self.rows("status", project)[0]

    def exported(self, project="sky"):
        self.run("export", project, "--format", "jsonl", "--output", "labels.jsonl")
        return [
            json.loads(line) for line in (self.folder / "labels.jsonl").read_text().splitlines()
        ]

    def add_user(self, name, role="admin", project=None):
        where = ["--project", project] if project else []
        self.run("user", "add", name, "--role", role, *where, "--password-stdin", stdin=PASSWORD)

    def start(self, *words):
        process = subprocess.Popen(
            [*self.command, *map(str, words)],
            env=self.environment,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.processes.append(process)
        return process

    def serve(self, *words):
        """Start the server, on the same port if it has run before."""
        self.server = self.start("serve", "--port", self.port, *words)
        self.url = self.server.stdout.readline().split()[-1].rstrip("/")
        self.port = self.url.rpartition(":")[2]

    def serve_behind_proxy(self, *words):
        """With SKYSIFT_URL the server prints the proxy's address, so its port is chosen here."""
        self.port = free_port()
        self.server = self.start("serve", "--port", self.port, *words)
        self.server.stdout.readline()
        self.url = self.environment["SKYSIFT_URL"].rstrip("/")

    def call(self, token, path, body=None, method=None):
        request = urllib.request.Request(
            f"{self.url}/api/v1/{path}",
            method=method,
            data=None if body is None else json.dumps(body).encode(),
            headers={"Authorization": f"Token {token}", "Content-Type": "application/json"},
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=60) as response:
            return json.load(response)

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        process.stdout.close()

    def close(self):
        for process in self.processes:
            self.kill(process)
