"""The worker that `skysift serve` keeps running beside itself."""

import gc
import os
import signal
import socket
import sys
import threading
import time
import traceback
from contextlib import suppress

from django.db import connection

from annotation.site.commands.worker import serve_queues
from annotation.site.console import say

CHECK_SECONDS, STOP_SECONDS = 2, 0.7


class KeptWorker:
    """Its own session lets the worker and its children be stopped as one."""

    def __init__(self, listener: socket.socket) -> None:
        self._pid = _fork(listener)
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep, daemon=True)
        self._keeper.start()

    def stop(self) -> None:
        self._stopping.set()
        self._keeper.join()
        with suppress(ProcessLookupError):
            # The pool's manager is held still, or it would replace its children.
            os.kill(self._pid, signal.SIGSTOP)
            try:
                os.killpg(self._pid, signal.SIGTERM)  # each hands its job back to the queue
                time.sleep(STOP_SECONDS)
            finally:
                os.kill(self._pid, signal.SIGKILL)
        self._kill_children()

    def _keep(self) -> None:
        while not self._stopping.wait(CHECK_SECONDS):
            with suppress(ChildProcessError):  # gunicorn reaps any child
                if not os.waitpid(self._pid, os.WNOHANG)[0]:
                    continue
            say("The worker has stopped. Starting another.")
            self._kill_children()
            # A running server is not safe to fork. -P keeps a user's own `labeling/` folder out.
            words = ["-P", "-m", "annotation.site", "worker", f"--parent={os.getpid()}"]
            command = [sys.executable, *words]
            self._pid = os.posix_spawn(sys.executable, command, os.environ, setsid=True)

    def _kill_children(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._pid, signal.SIGKILL)


def _fork(listener: socket.socket) -> int:
    """The first worker shares the memory of all that the server has loaded."""
    server = os.getpid()
    connection.close()  # not to be shared with a child
    gc.freeze()  # or a child's first collection would copy every page that it shares
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        listener.close()
        serve_queues(parent=server)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)
