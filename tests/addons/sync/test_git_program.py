"""Git never asks anything, never waits for ever, and never shows a password."""

import http.server
import os
import threading
from pathlib import Path

import pytest

from setup_cli.addons.sync import git_program, membership
from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError, UsageError


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def look(url, seconds=30):
    paths.prepare(folders := paths.locate())
    joined = membership.at(url)
    joined.git_variables = git_program.variables_to_record()
    with pytest.raises(MemstoreError) as refusal:
        joined.open(folders, seconds).look()
    return str(refusal.value)


class WantsAPassword(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()


@pytest.fixture
def address(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with http.server.HTTPServer(("127.0.0.1", 0), WantsAPassword) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_server_that_wants_a_password_gets_no_dialog(address, tmp_path, home, monkeypatch):
    asking = script(tmp_path / "ask", f"touch {tmp_path / 'asked'}")
    (home / ".gitconfig").write_text(f"[core]\naskPass = {asking}\n")
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, asking)
    assert "without asking" in look(f"http://{address}/memory.git")
    assert not (tmp_path / "asked").exists()


def test_a_password_in_the_address_is_not_shown(address):
    refusal = look(f"http://me:hunter2@{address}/memory.git")
    assert address in refusal
    assert "hunter2" not in refusal


def test_an_ssh_that_hangs_is_ended(tmp_path, monkeypatch, wait_until):
    monkeypatch.setenv("GIT_SSH_COMMAND", script(tmp_path / "ssh", f"echo $$ >{tmp_path / 'pid'}; exec sleep 600"))
    assert "did not finish in time" in look("git@example.com:me/memory.git", seconds=1.5)
    status = Path(f"/proc/{(tmp_path / 'pid').read_text().strip()}/cmdline")
    wait_until(lambda: not (status.exists() and status.read_bytes()))


def test_an_agents_variables_do_not_reach_git(tmp_path, monkeypatch):
    paths.prepare(folders := paths.locate())
    joined = membership.at("git@example.com:me/memory.git")
    joined.git_variables = {"PATH": os.environ["PATH"], "GIT_SSH_COMMAND": script(tmp_path / "own", "touch $0.ran")}
    monkeypatch.setenv("GIT_SSH_COMMAND", script(tmp_path / "other", "touch $0.ran"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "missing"))
    with pytest.raises(MemstoreError):
        joined.open(folders, 30).look()
    assert [path.name for path in tmp_path.glob("*.ran")] == ["own.ran"]


@pytest.mark.parametrize(
    ("given", "is_git"),
    [
        ("git@github.com:me/memory.git", True),
        ("nas:memory.git", True),
        ("ssh://nas/~/memory", True),
        ("https://example.com/me/memory", True),
        ("~/Dropbox/memory", False),
        ("./notes: old", False),
        (r"D:\memory", False),
    ],
)
def test_a_location_is_a_folder_or_a_remote(given, is_git):
    assert membership.at(given).is_git == is_git


@pytest.mark.parametrize("given", ["", " ", "--upload-pack=touch x:y", "a\nb"])
def test_what_is_neither_is_refused(given):
    with pytest.raises(UsageError):
        membership.at(given)
