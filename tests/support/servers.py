"""PostgreSQL and Redis of a test's own, on loopback. Each can be stopped and started again.

`with Postgres() as server:` starts one, and at the end stops it and removes its files.
"""

import os
import shutil
import socket
import subprocess
import tempfile

from tests.support.site import free_port, need, until


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    def __init__(self):
        self.folder, self.port, self.running = tempfile.mkdtemp(), free_port(), False

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        if self.running:
            self.stop()
        shutil.rmtree(self.folder)


class Postgres(Server):
    def __init__(self, **options):
        """`options` are the server's own, such as fsync="off"."""
        initdb, self.control = (need(program, "postgresql") for program in ("initdb", "pg_ctl"))
        super().__init__()
        self.options = "".join(f" -c {name}={value}" for name, value in options.items())
        self.url = f"postgres://sky@127.0.0.1:{self.port}/postgres"
        self.owner = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.owner:
            shutil.chown(self.folder, self.owner)
        self._run(initdb, "-D", "data", "-U", "sky", "-A", "trust", "-E", "UTF8", "--no-sync")

    def start(self):
        options = f"-p {self.port} -k {self.folder} -h 127.0.0.1{self.options}"
        self._run(self.control, "-D", "data", "-l", "log", "-o", options, "start")
        self.running = True

    def stop(self):
        """As in a crash: the next start recovers from the log."""
        self._run(self.control, "-D", "data", "-m", "immediate", "stop")
        self.running = False

    def _run(self, *command):
        subprocess.run(command, user=self.owner, cwd=self.folder, check=True, capture_output=True)


class Redis(Server):
    def __init__(self):
        self.program = need("redis-server", "redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [self.program, "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        self.running = True
        until(lambda: listens(self.port))

    def stop(self):
        """All that it held is lost."""
        self.process.kill()
        self.process.wait()
        self.running = False
