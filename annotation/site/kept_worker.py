"""The worker that `skysift serve` keeps running beside itself."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

from annotation.site.console import say

CHECK_SECONDS, STOP_SECONDS = 2, 0.7


class KeptWorker:
    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._process = self._start()
        self._keeper = threading.Thread(target=self._keep, daemon=True)
        self._keeper.start()

    def stop(self) -> None:
        self._stopping.set()
        self._keeper.join()
        # The pool's manager is held still, or it would replace its children and wait for jobs.
        self._process.send_signal(signal.SIGSTOP)
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGTERM)  # each hands its job back to the queue
            time.sleep(STOP_SECONDS)
        self._kill_children()

    def _keep(self) -> None:
        while not self._stopping.wait(CHECK_SECONDS):
            if self._process.poll() is not None:
                say("The worker has stopped. Starting another.")
                self._kill_children()
                self._process = self._start()

    def _kill_children(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)

    @staticmethod
    def _start() -> subprocess.Popen[bytes]:
        # -P keeps a user's own `labeling/` folder from being imported. Its own session lets the
        # worker and its children be stopped as one.
        command = [
            sys.executable,
            "-P",
            "-m",
            "annotation.site",
            "worker",
            f"--parent={os.getpid()}",
        ]
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
