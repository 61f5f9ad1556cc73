"""Teammates who have joined a live server, and a gateway in front of it that can misbehave."""

import contextlib
import os
import random
import socket
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import httpx

from setup_cli.auth import session, sign_ins
from setup_cli.base import paths
from setup_cli.base.contexts import Contexts, Team
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Selection, Viewer
from setup_cli.net import environment
from tests.support import git

PROJECT = "example.com/acme/app"


def sign_in_with_token(folders, server, token):
    """Without asking the server whose it is."""
    paths.prepare(folders)
    sign_ins.save(folders, session.fixed_sign_in(server, token))
    environment.record(folders)


def join(user, server, email, *, url=None, org="acme", patterns=("example.com/acme",), admin=False):
    """What `memstore join` leaves behind, without the browser."""
    user.account = server.person(email, org, admin=admin)
    user.team = Team(url or server.url, org, user.account.id, email, list(patterns))
    with mock.patch.dict(os.environ, user.env):
        user.folders = paths.locate()
        sign_in_with_token(user.folders, user.team.server, user.account.token)
        contexts = Contexts(user.folders)
        contexts.add(user.team)
        contexts.save()
    return user


def clone_of_the_project(user):
    git(user.repo, "remote", "add", "origin", f"https://{PROJECT}.git")
    return user


def on_server(server, user):
    viewer = Viewer(user.team.org, user.account.id)
    return [episode["text"] for episode in Engine(server.db, viewer).export(Selection())]


class Gateway(ThreadingHTTPServer):
    """Passes requests on, unless `fault` names something else to do. It may be a function of the path that does."""

    daemon_threads = True

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream = httpx.Client(base_url=upstream, trust_env=False, timeout=60)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.fault = None
        self.bodies = []
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.released.set()
        self.shutdown()
        self.server_close()


# What can go wrong on the way to any server, and the words that name it.
FAULTS = {
    "reset": "broke off the connection",
    "lose the answer": "broke off the connection",
    "cut the answer": "broke off the connection",
    "error": "is not working right now (HTTP 500)",
    ("busy", 0): "is busy",
    "portal": "whether your network wants you to log in",
    "portal's redirect": "whether your network wants you to log in",
}


def seeded_faults(seed, share=0.5):
    """A `Gateway.fault` that strikes a share of all requests."""
    chance = random.Random(seed)
    return lambda path: chance.choice(list(FAULTS)) if chance.random() < share else None


class _Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        gateway, body = self.server, self.rfile.read(int(self.headers.get("content-length", 0)))
        gateway.bodies.append(body)
        match gateway.fault(self.path) if callable(gateway.fault) else gateway.fault:
            case "hang":
                gateway.released.wait(60)
            case "trickle":
                self._trickle()
            case "reset":
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                self.connection.close()
            case "portal":
                self._answer(200, b"<html>Log in to the hotel network</html>")
            case "portal's redirect":
                self._answer(302, b"", {"Location": "/log-in"})
            case "error":
                self._answer(500, b"oops")
            case ("busy", seconds):
                self._answer(429, b"{}", {"Retry-After": str(seconds)})
            case ("refuse", word) if word in body:
                self._answer(413, b"<html>Too large</html>")
            case fault:
                answer = gateway.upstream.request(self.command, self.path, content=body, headers=dict(self.headers))
                if fault == "cut the answer":
                    self._answer(answer.status_code, answer.content[:5], {"Content-Length": str(len(answer.content))})
                elif fault != "lose the answer":
                    self._answer(answer.status_code, answer.content)

    do_GET = do_POST

    def _trickle(self):
        self._answer(200, b"", {"Content-Length": "1000000"})
        with contextlib.suppress(OSError):
            while not self.server.released.wait(0.01):
                self.wfile.write(b" ")

    def _answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
