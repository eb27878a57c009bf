"""One day of a network's files, imported and screened by `skysift import`. Simulated clips.

python -m benchmarks.network_day [--files 14400] [--postgres] [--jobs N]

Overhead is all the CPU time of the command, and of PostgreSQL, less that of a bare loop which
decodes and measures the same files. So it includes start-up, hashing, and cutting the samples.
"""

import argparse
import os
import sqlite3
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg2

from annotation.jobs.cores import cores
from benchmarks.clips import SCENES, write_clips
from benchmarks.processes import cpu_seconds, descendants, megabytes
from labeling.lightning.screening import measure
from tests.support.servers import Postgres
from tests.support.site import Site

ROUNDS = 5  # of the bare loop over every scene


def decoding_seconds(paths: list[Path]) -> float:
    measure(paths[0])
    start = time.process_time()
    for path in paths[:SCENES] * ROUNDS:
        measure(path)
    return (time.process_time() - start) / len(paths[:SCENES] * ROUNDS)


def stored(site: Site, postgres: Postgres | None) -> tuple[int, int]:
    """The database's rows and bytes."""
    if postgres:
        database = psycopg2.connect(postgres.url)
        tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
        size = "SELECT pg_database_size(current_database())"
    else:
        database = sqlite3.connect(site.home / "skysift.db")
        tables = "SELECT name FROM sqlite_master WHERE type = 'table'"
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    with closing(database):

        def ask(query: str) -> list:
            (cursor := database.cursor()).execute(query)
            return [row[0] for row in cursor.fetchall()]

        return sum(ask(f'SELECT COUNT(*) FROM "{name}"')[0] for name in ask(tables)), ask(size)[0]


def postgres_seconds(postgres: Postgres | None) -> float:
    if not postgres:
        return 0
    pid = int(Path(postgres.folder, "data", "postmaster.pid").read_text().split()[0])
    return cpu_seconds(descendants(pid))


def one_day(files: int, args: argparse.Namespace) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(Postgres()) if args.postgres else None
        site = Site(folder, **({"DATABASE_URL": postgres.url} if postgres else {}))
        decoding = decoding_seconds(write_clips(folder / "in", files))
        site.add_user("ada")  # so that making the tables is not counted
        (rows, size), database = stored(site, postgres), postgres_seconds(postgres)
        words = f"import lightning in --project sky --json --jobs {args.jobs}".split()
        start, peak = time.monotonic(), 0.0
        command = subprocess.Popen(
            [*site.command, *words], env=site.environment, cwd=folder, stdout=subprocess.DEVNULL
        )
        while not (ended := os.wait4(command.pid, os.WNOHANG))[0]:
            peak = max(peak, megabytes(descendants(command.pid)))
            time.sleep(0.5)
        wall, (_, command.returncode, usage) = time.monotonic() - start, ended
        assert command.returncode == 0
        own, database = usage.ru_utime + usage.ru_stime, postgres_seconds(postgres) - database
        rows_after, size_after = stored(site, postgres)
        derived = [path.stat() for path in site.home.glob("derived/*/*/*/*")]
        assert len(list(site.home.glob("derived/*/*/*/measures-*"))) == files

        def each(seconds: float) -> str:
            return f"{1000 * seconds / files:.1f} ms"

        bare = decoding * files
        print(
            f"{files} files in {wall:.0f} s, {args.jobs} at once; peak PSS {peak:.0f} MB. A file:"
        )
        print(
            f"  CPU: {each(own)} in Skysift" + f", {each(database)} in PostgreSQL" * args.postgres
        )
        print(f"  decoding and measuring alone: {each(bare)}")
        print(f"  overhead: {each(own + database - bare)} of CPU")
        print(f"  overhead by the clock, waits included: {each(wall * args.jobs - bare)} of a core")
        print(
            f"  stored: {(rows_after - rows) / files:.1f} rows, "
            f"{(size_after - size) / files:.0f} bytes in the database, "
            f"{sum(one.st_size for one in derived) / files:.0f} bytes "
            f"in {len(derived) / files:.1f} files, {site.status()['items'] / files:.2f} samples"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=14_400)
    parser.add_argument("--postgres", action="store_true", help="instead of SQLite")
    parser.add_argument("--jobs", type=int, default=cores())
    args = parser.parse_args()
    for files in (args.files // 10, args.files):
        one_day(files, args)


if __name__ == "__main__":
    main()
