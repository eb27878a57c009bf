"""How soon `skysift serve` answers, and the memory that it and its worker hold when idle.

python -m benchmarks.idle
"""

import tempfile
import time
import urllib.request
from pathlib import Path

from benchmarks.processes import cpu_seconds, descendants, megabytes
from tests.support.site import Site, until

RESTING_SECONDS = 10


def start(site: Site, title: str, *words: str) -> None:
    began = time.monotonic()
    site.serve(*words)
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{site.url}/healthz").close()
    print(f"{title}: {time.monotonic() - began:.2f} s")


def rest(site: Site, title: str) -> None:
    time.sleep(RESTING_SECONDS)
    before = cpu_seconds(descendants(site.server.pid))
    time.sleep(RESTING_SECONDS)
    pids = descendants(site.server.pid)
    share = (cpu_seconds(pids) - before) / RESTING_SECONDS
    each = ", ".join(f"{megabytes([pid]):.0f}" for pid in pids)
    print(f"{title}: {megabytes(pids):.0f} MB PSS ({each}), {share:.1%} of a core")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        try:
            start(site, "First start")
            rest(site, "Idle")
            site.server.terminate()
            site.server.wait()
            site.add_user("ada")
            token = site.run("token", "ada").stdout.strip()
            start(site, "Restart", "--demo")

            def is_quiet() -> bool:
                time.sleep(4)
                return not any(
                    q["queued"] or q["running"] for q in site.call(token, "status/")["queues"]
                )

            until(lambda: is_quiet() and is_quiet(), 600)
            rest(site, "Idle after the demo")
        finally:
            site.server.terminate()
            site.server.wait()
            site.close()


if __name__ == "__main__":
    main()
