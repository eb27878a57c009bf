"""`skysift serve`: the web server, with a worker beside it."""

import os
import signal
import socket
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from ipaddress import ip_address

from annotation.site.console import UsageError
from annotation.site.home import open_home


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in")
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one")
    parser.add_argument("--no-worker", action="store_true", help="workers run elsewhere")
    parser.add_argument("--demo", action="store_true", help="add simulated data to an empty home")


def run(args: Namespace) -> int:
    listener = _listen(args.host, args.port)
    address, port = listener.getsockname()[:2]
    if not ip_address(address).is_loopback:
        # Others reach this machine under names that it cannot know.
        os.environ.setdefault("SKYSIFT_HOSTS", "*")
    host = "127.0.0.1" if ip_address(address).is_unspecified else args.host
    host = f"[{host}]" if ":" in host else host
    os.environ.setdefault("SKYSIFT_HOSTS", host)
    open_home()
    from annotation.accounts.users import setup_token
    from annotation.core.projects import add_demos
    from annotation.site.server import Server

    if args.demo:
        add_demos()
    greeting = f"Skysift is at http://{host}:{port}/"
    if token := setup_token():
        greeting += f"\nCreate the first admin at http://{host}:{port}/setup/{token}/"
    server, me = Server(listener, greeting), os.getpid()
    worker = None if args.no_worker else _start_worker()
    try:
        server.run()
    finally:
        if worker and os.getpid() == me:  # the server's own children leave through here too
            _stop(worker)
    return 0


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"cannot listen: {cause}. Try another --host or --port.") from error


def _start_worker() -> subprocess.Popen[bytes]:
    # -P keeps a user's own `labeling/` folder from being imported. Its own session lets the
    # worker and its children be stopped as one.
    command = [
        sys.executable,
        "-P",
        "-m",
        "annotation.site",
        "worker",
        "--parent",
        str(os.getpid()),
    ]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        worker.send_signal(signal.SIGQUIT)  # cold: running jobs go back to the queue
        with suppress(subprocess.TimeoutExpired):
            worker.wait(5)
        os.killpg(worker.pid, signal.SIGKILL)
