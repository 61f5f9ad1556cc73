"""A throw-away PostgreSQL cluster, on a loopback port."""

import glob
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    found = [*glob.glob(f"/usr/lib/postgresql/*/bin/{name}"), shutil.which(name)][0]
    assert found, f"PostgreSQL's {name} is missing (Debian: apt install postgresql)"
    return found


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.password = secrets.token_hex(8)

    def url(self, database="postgres"):
        return f"postgresql://memstore:{self.password}@127.0.0.1:{self.port}/{database}"

    def create(self):
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
        # A linguistic collation, as most real databases have.
        locale = ["--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US"]
        self._run("initdb", "--no-sync", "--username=memstore", "--auth=scram-sha-256", "--pwfile=password", *locale)

    def start(self, *, durable=False):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={'on' if durable else 'off'}"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    @contextmanager
    def database(self):
        """The URL of a new, empty database."""
        name = f"test_{secrets.token_hex(6)}"
        self._execute(f"CREATE DATABASE {name}")
        try:
            yield self.url(name)
        finally:
            self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _execute(self, sql):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(sql)

    def _run(self, name, *arguments):
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        command = [program(name), *arguments, "-D", "data"]
        done = subprocess.run(command, cwd=self.folder, user=user, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def running_cluster(*, durable=False):
    with tempfile.TemporaryDirectory(prefix="memstore-postgres-") as folder:
        cluster = Cluster(Path(folder))
        cluster.create()
        cluster.start(durable=durable)
        try:
            yield cluster
        finally:
            cluster.stop()
