"""The same code on PostgreSQL and Redis, with real workers."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.site import Site, need, until
from tests.support.videos import write_video


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def postgres():
    initdb, control = (need(program, "postgresql") for program in ("initdb", "pg_ctl"))
    with tempfile.TemporaryDirectory() as folder:
        owner = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if owner:
            shutil.chown(folder, owner)

        def run(*command):
            subprocess.run(command, user=owner, cwd=folder, check=True, capture_output=True)

        port = free_port()
        run(initdb, "-D", "data", "-U", "sky", "-A", "trust", "-E", "UTF8", "--no-sync")
        run(
            control, "-D", "data", "-l", "log", "-o", f"-p {port} -k {folder} -h 127.0.0.1", "start"
        )
        yield f"postgres://sky@127.0.0.1:{port}/postgres"
        run(control, "-D", "data", "-m", "immediate", "stop")


@pytest.fixture
def redis(tmp_path):
    port = free_port()
    command = [need("redis-server", "redis-server"), "--port", str(port), "--bind", "127.0.0.1"]
    with subprocess.Popen(
        [*command, "--save", ""], cwd=tmp_path, stdout=subprocess.DEVNULL
    ) as server:
        yield f"redis://127.0.0.1:{port}/0"
        server.kill()


@pytest.fixture(params=["one machine", "cluster"])
def anywhere(request, tmp_path):
    if request.param == "cluster":
        postgres, redis = map(request.getfixturevalue, ("postgres", "redis"))
        site = Site(tmp_path, DATABASE_URL=postgres, REDIS_URL=redis)
    else:
        site = Site(tmp_path)
    yield site
    site.close()


def test_two_workers_screen_and_a_crowd_labels_each_item_once(anywhere, tmp_path):
    site = anywhere
    for seed in range(4):
        write_video(tmp_path / "in" / f"{seed}.mkv", range(10, 300, 30), frames=380, seed=seed)
    site.run("import", "lightning", "in", "--project", "sky", "--no-wait")
    tokens = []
    for name in "abcd":
        site.run("user", "add", name, "--role", "admin")
        tokens.append(site.run("token", name).stdout.strip())
    site.serve()
    site.start("worker", "--jobs", 1)

    def call(path, body=None, token=tokens[0]):
        return site.call(token, f"projects/sky/{path}", body)

    until(lambda: call("funnel/")["review"] == 4)

    def label_all(token):
        seen = []
        while units := call("queue/", {"count": 2}, token)["units"]:
            items = [item["id"] for unit in units for item in unit["items"]]
            press = {"id": str(uuid.uuid4()), "kind": "label", "label": "Clear", "items": items}
            assert call("actions/", [press], token)[0]["outcome"] == "saved"
            seen += items
        return seen

    with ThreadPoolExecutor(len(tokens)) as crowd:
        seen = [item for items in crowd.map(label_all, tokens) for item in items]
    assert len(seen) == len(set(seen)) >= 40
    export = call("exports/", {"format": "csv"})
    assert until(lambda: call(f"exports/{export['id']}/")["items"]) == call("status/")["items"]
    assert len(call("cameras/1/tuning/")["labelled"]) == len(seen)
