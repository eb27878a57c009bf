"""`skysift serve`: the web server, with a worker beside it."""

import json
import os
import socket
from argparse import ArgumentParser, Namespace
from ipaddress import ip_address

from annotation.jobs.cores import cores
from annotation.site.console import UsageError, positive
from annotation.site.home import open_home

MOST_PROCESSES = 4  # by default: PostgreSQL allows 100 connections unless told otherwise


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in")
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one")
    parser.add_argument("--no-worker", action="store_true", help="workers run elsewhere")
    parser.add_argument(
        "--processes",
        type=positive,
        metavar="N",
        help=f"for requests (default: 1 on SQLite, else one a core, up to {MOST_PROCESSES})",
    )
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
    from django.conf import settings
    from django.db import connection

    from annotation.accounts.users import setup_token
    from annotation.core.projects import add_demos
    from annotation.site.kept_worker import KeptWorker
    from annotation.site.server import Server

    if args.demo:
        add_demos()
    url = settings.SITE_URL or f"http://{host}:{port}/"
    setup = (token := setup_token()) and f"{url}setup/{token}/"
    greeting = f"Skysift is at {url}" + (f"\nCreate the first admin at {setup}" if setup else "")
    greeting = json.dumps({"url": url, "setup": setup}) if args.json else greeting
    # SQLite has one writer, and more processes would only wait for it.
    processes = 1 if connection.vendor == "sqlite" else min(cores(), MOST_PROCESSES)
    worker, me = None if args.no_worker else KeptWorker(listener), os.getpid()
    try:
        Server(listener, greeting, args.processes or processes).run()
    finally:
        if worker and os.getpid() == me:  # the server's own children leave through here too
            worker.stop()
    return 0


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"cannot listen: {cause}. Try another --host or --port.") from error
