"""Gunicorn, set up for one machine."""

import gc
import signal
import socket
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication


class Server(BaseApplication):  # type: ignore[misc]
    """It streams request bodies, so an upload of gigabytes is never held or copied twice."""

    def __init__(self, listener: socket.socket, greeting: str, processes: int) -> None:
        self.options = {
            "bind": f"fd://{listener.detach()}",
            "workers": processes,
            "threads": max(8, 16 // processes),  # each keeps a connection to the database
            "keepalive": 30,
            "graceful_timeout": 2,
            "preload_app": True,
            "loglevel": "warning",
            "control_socket_disable": True,
            "when_ready": lambda arbiter: print(greeting, flush=True),
        }
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
            # Gunicorn would take a closed terminal as a wish to reload, and keep the port.
            self.options["on_reload"] = lambda arbiter: signal.raise_signal(signal.SIGTERM)
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        get_resolver().url_patterns  # noqa: B018 - loads the views before the first request
        connection.close()  # not to be shared with a child
        application = get_wsgi_application()
        gc.freeze()  # or a child's first collection would copy every page that it shares
        return application
