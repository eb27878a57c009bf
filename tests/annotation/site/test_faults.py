"""Faults on real processes. No acknowledged label is lost, and no sample is made twice.

The tests share one machine on SQLite, and one cluster on PostgreSQL and Redis with two workers.
Each has a project of its own, and leaves all running.
"""

import itertools
import resource
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import redis
from playwright.sync_api import expect

from tests.support.browser import chromium, press
from tests.support.images import write_image
from tests.support.network import Crowd, Network, family
from tests.support.servers import Postgres, Redis
from tests.support.site import PASSWORD, until
from tests.support.videos import write_video

pytestmark = pytest.mark.xdist_group("faults")

PEOPLE = 20
slugs = (f"sky{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    for seed in range(6):
        write_video(folder / f"{seed}.mkv", range(10, 300, 30), frames=340, seed=seed)
    return folder


@contextmanager
def running(folder, workers, **environment):
    network = Network(folder, PEOPLE, SKYSIFT_DEAD_SECONDS="4", **environment)
    try:
        network.serve("--no-worker")
        for _ in range(workers):
            network.add_worker("--jobs", 1)
        yield network
    finally:
        network.close()


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    with running(tmp_path_factory.mktemp("machine"), 1) as network:
        yield network


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Postgres() as postgres, Redis() as broker:
        urls = {"DATABASE_URL": postgres.url, "REDIS_URL": broker.url}
        with running(tmp_path_factory.mktemp("cluster"), 2, **urls) as network:
            network.postgres, network.redis = postgres, broker
            yield network


@pytest.fixture(params=["machine", "cluster"])
def anywhere(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def clean(machine, footage):
    """The samples that a run with no fault makes."""
    slug = new_project(machine)
    machine.run("import", "lightning", footage, "--project", slug)
    made = samples(machine, slug)
    assert len(made) == len(set(made)) >= 60
    return made


def new_project(network, workflow="lightning"):
    network.api("projects/", {"slug": (slug := next(slugs)), "workflow": workflow})
    network.api(f"projects/{slug}/learning/", {"retrain": False}, "PATCH")
    return slug


def queue(network, slug, *paths):
    network.run("import", "lightning", *paths, "--project", slug, "--no-wait")


def screened(network, slug):
    until(lambda: not network.api(f"projects/{slug}/funnel/")["screening"])


def filled(network, *paths):
    queue(network, slug := new_project(network), *paths)
    screened(network, slug)
    return slug


def samples(network, slug):
    ids = "&".join(f"id={item['id']}" for item in network.items(slug))
    shown = network.api(f"projects/{slug}/items/shown/?{ids}")
    assert network.api(f"projects/{slug}/status/")["items"] == len(shown)
    return sorted((one["view"]["file"], one["view"]["frame"]) for one in shown)


def failures(network, slug):
    rows = network.api("failures/")["results"]
    return {Path(row["file"]).name: row for row in rows if row["project"] == slug}


def replace_workers(network):
    count = len(network.workers)
    network.kill_workers()
    network.trap.write_text("nothing more")
    for _ in range(count):
        network.add_worker("--jobs", 1)


@contextmanager
def no_space(*commands):
    """No file of theirs can grow, which needs no rights, unlike a disk of their own."""

    def limit(size):
        for pid in (pid for command in commands for pid in family(command)):
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit(1)
    try:
        yield
    finally:
        limit(resource.RLIM_INFINITY)


def test_twenty_people_label_each_item_once_while_workers_screen(anywhere, footage, clean):
    slug = new_project(anywhere)
    with Crowd(anywhere, slug, PEOPLE, pause=0.5) as crowd:
        queue(anywhere, slug, footage)
        screened(anywhere, slug)
        until(lambda: not anywhere.api(f"projects/{slug}/status/")["waiting"])
    assert (crowd.errors, samples(anywhere, slug)) == ([], clean)
    assert len({person for *_, person in crowd.acknowledged}) > 5


def test_workers_killed_while_screening(anywhere, footage, clean):
    slug = filled(anywhere, footage / "0.mkv")
    with Crowd(anywhere, slug, 2, pause=0.3), anywhere.holding("tsc-130") as held:
        queue(anywhere, slug, footage)
        held()
        replace_workers(anywhere)
        screened(anywhere, slug)
    assert samples(anywhere, slug) == clean


def test_workers_killed_while_exporting(cluster, footage):
    slug = filled(cluster, footage / "0.mkv")
    with Crowd(cluster, slug, 2, pause=0.2) as crowd:
        crowd.saves()
    with cluster.holding("/exports/") as held:
        export = cluster.api(f"projects/{slug}/exports/", {"format": "csv"})
        held()
        replace_workers(cluster)
    items = until(lambda: cluster.api(f"projects/{slug}/exports/{export['id']}/")["items"])
    (table,) = cluster.home.glob(f"exports/{export['id']}.*")
    assert len(table.read_text().splitlines()) - 1 == items
    assert table.read_text().count(",person,") == len(crowd.acknowledged)
    crowd.check()


def test_a_worker_killed_while_training(machine, tmp_path):
    for seed in range(40):
        folder, shape = [("Sprite", "bars"), ("No TLE", None)][seed % 2]
        write_image(tmp_path / folder / f"{seed}.png", seed, shape)
    machine.run("import", "tle", tmp_path, "--project", slug := new_project(machine, "tle"))
    before = machine.items(slug)
    with machine.holding("/resume.safetensors") as held:
        model = machine.api(f"projects/{slug}/models/", {"epochs": 2})["id"]
        held()
        replace_workers(machine)
    until(lambda: machine.api(f"projects/{slug}/learning/")["current"] == model)
    (version,) = machine.api(f"projects/{slug}/models/")["results"]
    assert (len(version["epochs"]), machine.items(slug)) == (2, before)


def test_the_server_killed_under_a_stream_of_saves(anywhere, footage):
    slug = filled(anywhere, footage)
    with Crowd(anywhere, slug, 4, pause=0.15) as crowd:
        for _ in range(2):
            crowd.saves(6)
            anywhere.kill(anywhere.server)
            anywhere.serve("--no-worker")
        crowd.saves()
    assert crowd.errors


def test_redis_flushed_and_then_down(cluster, footage, clean):
    slug = filled(cluster, footage / "0.mkv")
    with redis.from_url(cluster.redis.url) as client:
        importing = cluster.start(
            "import", "lightning", footage / "1.mkv", "--project", slug, "--no-wait"
        )
        while importing.poll() is None:
            client.flushall()
    screened(cluster, slug)
    cluster.redis.stop()
    try:
        with Crowd(cluster, slug, 2, pause=0.3) as crowd:
            crowd.saves()
            export = cluster.api(f"projects/{slug}/exports/", {"format": "csv"})
            queue(cluster, slug, footage)
    finally:
        cluster.redis.start()
    screened(cluster, slug)
    until(lambda: cluster.api(f"projects/{slug}/exports/{export['id']}/")["size"])
    assert (crowd.errors, samples(cluster, slug)) == ([], clean)


def test_postgresql_restarted(cluster, footage, clean):
    slug = filled(cluster, *(footage / f"{seed}.mkv" for seed in range(3)))
    with ExitStack() as stack:
        with cluster.holding("tsc-130") as held:
            queue(cluster, slug, footage)
            held()
            crowd = stack.enter_context(Crowd(cluster, slug, 3, pause=0.2))
            crowd.saves()
            cluster.postgres.stop()
        until(lambda: crowd.errors)
        cluster.postgres.start()
        crowd.saves()
        screened(cluster, slug)
    assert samples(cluster, slug) == clean


def test_on_a_full_disk_saves_are_refused_and_the_page_sends_them_later(machine, footage):
    slug = filled(machine, footage)
    with Crowd(machine, slug, 2, pause=0.1) as crowd:
        crowd.saves()
        with no_space(machine.server):
            until(lambda: len(crowd.errors) >= 2)
            saved = len(crowd.acknowledged)
            until(lambda: len(crowd.errors) >= 8)
            assert len(crowd.acknowledged) == saved
        crowd.saves()
    with chromium() as browser:
        page = browser.new_page(base_url=machine.url)
        page.goto(f"/projects/{slug}/review/")
        page.fill("[name=login]", "person0")
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_selector("[data-item]")
        with no_space(machine.server):
            item = press(page, "1")
            expect(page.locator("#saved")).to_contain_text("1 change kept here", timeout=60_000)
        expect(page.locator("#saved")).to_have_text("All saved", timeout=60_000)
    assert machine.api(f"projects/{slug}/items/{item}/")["source"] == "person"


def test_jobs_that_failed_on_a_full_disk_can_be_retried(cluster, footage, clean):
    slug = new_project(cluster)
    with no_space(*cluster.workers):
        queue(cluster, slug, footage)
        screened(cluster, slug)
    assert [row["cause"] for row in failures(cluster, slug).values()] == ["File too large"] * 6
    assert not list(cluster.home.glob("derived/*/*/*/.*npz"))
    cluster.api("failures/retry/", {})
    screened(cluster, slug)
    assert samples(cluster, slug) == clean


def test_two_workers_take_a_watch_folder_s_files_once_and_whole(cluster, footage, clean):
    slug, folder = new_project(cluster), shutil.copytree(footage, cluster.folder / "north")
    whole = (folder / "5.mkv").read_bytes()
    with (folder / "5.mkv").open("wb", buffering=0) as copy:
        made = cluster.api(f"projects/{slug}/folders/", {"path": str(folder)})

        def added():
            return cluster.api(f"projects/{slug}/folders/{made['id']}/")["added"]

        until(lambda: copy.write(whole[copy.tell() :][:100]) and added())
        assert added() == 5
        copy.write(whole[copy.tell() :])
    until(lambda: added() == 6)
    screened(cluster, slug)
    assert samples(cluster, slug) == clean
    assert cluster.api(f"projects/{slug}/folders/{made['id']}/")["duplicate"] == 0


def test_a_file_that_crashes_or_hangs_the_decoder_fails_alone(tmp_path, footage):
    network = Network(tmp_path, 1, SKYSIFT_STALL_SECONDS="3")
    for seed, name in enumerate(["crash", "hang", "sound"]):
        write_video(tmp_path / "in" / f"{name}.mkv", [20], seed=seed)
    causes = {
        "crash.mkv": "the process working on it died 3 times (Segmentation fault)",
        "hang.mkv": "it hung, and was stopped: no progress for 3 s",
    }

    def errors(*words):
        rows = network.rows(*words, status=1)
        assert len(rows) == 3
        return {Path(row["file"]).name: row["error"] for row in rows if "error" in row}

    assert errors("screen", "in") == {
        "crash.mkv": "the decoder crashed (Segmentation fault)",
        "hang.mkv": "the decoder hung (no progress for 3 s)",
    }
    assert errors("import", "lightning", "in", "--project", "alone") == causes
    try:
        network.serve()
        slug = filled(network, "in")
        failed = failures(network, slug)
        assert {name: row["cause"] for name, row in failed.items()} == causes
        assert [failed[name]["attempts"] for name in causes] == [3, 1]
        assert samples(network, slug) == samples(network, "alone") != []
    finally:
        network.close()


@pytest.mark.parametrize("workflow", ["tle", "visibility"])
def test_so_does_a_picture(tmp_path, workflow):
    network = Network(tmp_path, 1, SKYSIFT_STALL_SECONDS="3")
    for hour, name in enumerate(["sound", "crash", "sound", "hang", "crash", *["sound"] * 4], 10):
        write_image(tmp_path / "in" / f"20260101_{hour}0000_{name}.png", hour)
    rows = network.rows("import", workflow, "in", "--project", "sky", status=1)
    assert sorted(row.get("error") or row["outcome"] for row in rows) == [
        *["added"] * 6,
        *["the decoder crashed (Segmentation fault)"] * 2,
        "the decoder hung (no progress for 3 s)",
    ]
    assert all(("error" in row) != ("sound" in row["file"]) for row in rows)
