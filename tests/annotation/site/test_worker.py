import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.network import Network, family
from tests.support.site import until
from tests.support.videos import write_video


def test_a_worker_holds_no_decoder_when_idle_and_hands_its_job_back_when_stopped(tmp_path):
    network = Network(tmp_path, 1)

    def add(seed):
        video = write_video(tmp_path / f"{seed}.mkv", [20], seed=seed)
        network.run("import", "lightning", video, "--project", "sky", "--no-wait")

    def holds_a_decoder():
        try:
            return any("cv2" in Path(f"/proc/{pid}/maps").read_text() for pid in family(worker))
        except OSError:
            return True  # one was just leaving

    try:
        network.serve("--no-worker")
        network.add_worker()
        (worker,) = network.workers
        add(0)
        until(lambda: network.items("sky"))
        until(lambda: not holds_a_decoder())
        with network.holding("tsc-") as held:
            add(1)
            held()
            assert holds_a_decoder()
            worker.terminate()
            assert worker.wait(30) == 0
        status = network.api("status/")
        assert (status["workers"], status["queues"][0]["queued"], family(worker)) == ([], 1, [])
    finally:
        network.close()


def test_workers_end_when_all_their_processes_are_told_to(site):
    workers = [site.start("worker") for _ in range(4)]
    with closing(sqlite3.connect(site.home / "skysift.db")) as database:
        until(lambda: len(database.execute("SELECT pid FROM jobs_worker").fetchall()) == 4)
    for worker in workers:
        os.killpg(worker.pid, signal.SIGTERM)
    assert [worker.wait(60) for worker in workers] == [0] * 4
