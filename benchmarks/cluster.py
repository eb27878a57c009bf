"""Skysift on PostgreSQL and Redis, all on this machine. Simulated clips and annotators.

python -m benchmarks.cluster workers [--files 2000]
python -m benchmarks.cluster annotators [--people 50] [--seconds 60] [--processes N]
"""

import argparse
import http.client
import json
import os
import statistics
import tempfile
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg2

from benchmarks.clips import numbered, write_clips
from benchmarks.fabricated import fabricate, use_home
from benchmarks.network_day import postgres_seconds
from benchmarks.processes import cpu_seconds, descendants
from labeling.simulator.clip import Clip
from labeling.simulator.recording import write_clip
from tests.support.servers import Postgres, Redis
from tests.support.site import Site, until


@contextmanager
def cluster() -> Iterator[tuple[Site, Postgres]]:
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres, Redis() as redis:
        site = Site(Path(folder), DATABASE_URL=postgres.url, REDIS_URL=redis.url)
        try:
            yield site, postgres
        finally:
            site.close()


def ask(postgres: Postgres, query: str) -> int:
    with closing(psycopg2.connect(postgres.url)) as database, database.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


def screened(postgres: Postgres) -> int:
    return ask(postgres, "SELECT COUNT(*) FROM lightning_video WHERE verdict > ''")


def write_videos(folder: Path, count: int) -> None:
    """Four seconds at 640x512, with a flash, so that decoding is most of a job, as in real use."""
    folder.mkdir()
    clip = Clip(seed=1000, width=640, height=512, seconds=4, flashes=("branched",))
    write_clip(first := folder / "0.mp4", clip)
    for number in range(1, count):
        (folder / f"{number}.mp4").write_bytes(numbered(first.read_bytes(), number))


def workers(args: argparse.Namespace) -> None:
    """Each run starts its workers on a full queue, and is timed from its first finished file."""
    for title, write, files in [
        ("640x512 videos", write_videos, args.files // 20),
        ("short clips", write_clips, args.files),
    ]:
        rates = []
        for count in (1, 2):
            with cluster() as (site, postgres):
                write(site.folder / "in", files)
                site.run("import", "lightning", "in", "--project", "sky", "--no-wait")
                for _ in range(count):
                    site.start("worker", "--queue", "cpu", "--jobs", 1)
                while screened(postgres) < files:
                    time.sleep(2)
                # By the jobs' own clocks, leaving out each worker's first, which loads modules.
                seconds = ask(
                    postgres,
                    f"""SELECT EXTRACT(EPOCH FROM MAX(started) - MIN(started)) FROM (
                        SELECT started FROM jobs_job WHERE kind LIKE '%screen_video'
                        ORDER BY started OFFSET {2 * count}) AS later""",
                )
                rates.append((files - 2 * count - 1) / float(seconds))
        print(
            f"{files} {title}: one worker {rates[0]:.2f} a second, two {rates[1]:.2f}: "
            f"{rates[1] / rates[0]:.2f} times"
        )


def annotate(site: Site, token: str, start: float, seconds: int) -> list[tuple[str, float, bool]]:
    """Each second, on one kept connection: claim a unit and save a label. Each call's outcome."""
    calls = []
    server = http.client.HTTPConnection("127.0.0.1", int(site.port), timeout=30)

    def post(path: str, body: object, due: float) -> object:
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        answer = None
        try:
            server.request("POST", f"/api/v1/projects/sky/{path}/", json.dumps(body), headers)
            response = server.getresponse()
            text = response.read()
            answer = json.loads(text) if response.status == 200 else None
        except (OSError, http.client.HTTPException):
            server.close()
        good = answer and (answer["units"] if path == "queue" else answer[0]["outcome"] == "saved")
        calls.append((path, time.monotonic() - due, bool(good)))
        return answer if good else None

    for turn in range(seconds):
        time.sleep(max(0, start + turn - time.monotonic()))
        # Timed from when it was due, so that a server that falls behind cannot hide it.
        if claimed := post("queue", {"count": 1}, start + turn):
            items = [item["id"] for item in claimed["units"][0]["items"]]
            press = {"id": str(uuid.uuid4()), "kind": "label", "label": "Clear", "items": items}
            post("actions", [press], time.monotonic())
    server.close()
    return calls


def annotators(args: argparse.Namespace) -> None:
    with cluster() as (site, postgres):
        os.environ["DATABASE_URL"] = postgres.url
        use_home(site.home)
        from knox.models import get_token_model

        from annotation.accounts.models import User
        from annotation.core.models import Project
        from annotation.learning.loop import loop_of
        from annotation.learning.models import Loop

        fabricate("sky", [{}] * (args.people * args.seconds + 1000), (1280, 1024))
        project, tokens = Project.objects.get(), []
        Loop.objects.filter(pk=loop_of(project).pk).update(retrain=False)
        for number in range(args.people):
            user = User.objects.create(username=f"annotator{number}")
            project.memberships.create(user=user, role="annotator")
            tokens.append(get_token_model().objects.create(user)[1])
        write_videos(site.folder / "in", 12 * args.seconds + 100)
        site.run("import", "lightning", "in", "--project", "sky", "--no-wait")
        site.serve("--no-worker", *(["--processes", args.processes] if args.processes else []))
        site.start("worker")
        before = until(lambda: screened(postgres), 300)
        web, database = cpu_seconds(descendants(site.server.pid)), postgres_seconds(postgres)
        start = time.monotonic() + 0.5
        with ThreadPoolExecutor(args.people) as crowd:
            people = [
                crowd.submit(annotate, site, token, start + number / args.people, args.seconds)
                for number, token in enumerate(tokens)
            ]
        calls = [call for person in people for call in person.result()]
        web = cpu_seconds(descendants(site.server.pid)) - web
        database = postgres_seconds(postgres) - database
        for path, title in [("queue", "claim"), ("actions", "save")]:
            times = [1000 * seconds for called, seconds, _ in calls if called == path]
            cuts = statistics.quantiles(times, n=100)
            print(f"{title}: median {cuts[49]:.0f} ms, p95 {cuts[94]:.0f} ms, of {len(times)}")
        saves = sum(good for path, _, good in calls if path == "actions")
        kept = ask(postgres, "SELECT COUNT(*) FROM core_action")
        waiting = ask(postgres, "SELECT COUNT(*) FROM lightning_video WHERE verdict = ''")
        print(
            f"{sum(not good for *_, good in calls)} errors; {saves} saves, {kept} in the database"
        )
        print(f"screened meanwhile: {screened(postgres) - before} videos, with {waiting} to go")
        print(
            f"CPU for a claim and a save: {1000 * web / saves:.1f} ms in the server, "
            f"{1000 * database / saves:.1f} ms in PostgreSQL (screening's queries included)"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["workers", "annotators"])
    parser.add_argument("--files", type=int, default=2000, help="workers: how many short clips")
    parser.add_argument("--people", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--processes", type=int, help="of the server")
    args = parser.parse_args()
    {"workers": workers, "annotators": annotators}[args.what](args)


if __name__ == "__main__":
    main()
