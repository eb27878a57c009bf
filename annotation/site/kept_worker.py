"""The worker that `skysift serve` keeps running beside itself.

It is forked, so it shares the memory of all that the server has loaded, and need not load it again.
"""

import gc
import os
import signal
import socket
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from django.db import connection

from annotation.site.commands.worker import serve_queues
from annotation.site.console import say

CHECK_SECONDS, RESTART_SECONDS, STOP_SECONDS = 0.1, 2, 0.7


class KeptWorker:
    def __init__(self, listener: socket.socket) -> None:
        server = os.getpid()

        def keep() -> None:
            listener.close()
            _keep(server)

        connection.close()  # not to be shared with a child
        gc.freeze()  # or a child's first collection would copy every page that it shares
        # A process of its own does the keeping, since the server's is no longer safe to fork.
        self._keeper = _fork(keep)

    def stop(self) -> None:
        with suppress(ProcessLookupError, ChildProcessError):  # gunicorn reaps any child
            os.kill(self._keeper, signal.SIGTERM)
            os.waitpid(self._keeper, 0)


def _keep(server: int) -> None:
    keeper, stopping = os.getpid(), []
    signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))

    def wanted() -> bool:
        return not stopping and os.getppid() == server

    while wanted():
        worker = _fork(lambda: serve_queues(parent=keeper))
        while wanted() and not os.waitpid(worker, os.WNOHANG)[0]:
            time.sleep(CHECK_SECONDS)
        with suppress(ProcessLookupError):
            if not wanted():
                # The pool's manager is held still, or it would replace its children.
                os.kill(worker, signal.SIGSTOP)
                try:
                    os.killpg(worker, signal.SIGTERM)  # each hands its job back to the queue
                    time.sleep(STOP_SECONDS)
                finally:
                    os.kill(worker, signal.SIGKILL)
            os.killpg(worker, signal.SIGKILL)
        if wanted():
            say("The worker has stopped. Starting another.")
            time.sleep(RESTART_SECONDS)


def _fork(work: Callable[[], None]) -> int:
    """In a session of its own, so that it and its children can be stopped as one."""
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        work()
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)
