"""Runs the installed `memstore` command as a person or a host would."""

import contextlib
import json
import stat
import subprocess
import sys
from pathlib import Path

MEMSTORE = Path(sys.executable).with_name("memstore")


def git(folder, *arguments):
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def make_repo(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    return folder


def each_path(folder, look):
    """What `look` finds for each path. If a worker renames or removes one meanwhile, all are looked at again."""
    for _ in range(20):
        with contextlib.suppress(FileNotFoundError):
            return {path: look(path) for path in Path(folder).rglob("*")}
    raise AssertionError(f"{folder} keeps changing")


def contents(folder):
    def read(path):
        # Unlike `is_file`, `lstat` raises for a file that has gone. `is_file` follows a link.
        return path.read_bytes() if stat.S_ISREG(path.lstat().st_mode) or path.is_file() else None

    found = each_path(folder, read)
    return {path: content for path, content in found.items() if content is not None}


class User:
    def __init__(self, home, repo):
        self.home = home
        self.repo = make_repo(repo)
        self.program = MEMSTORE
        self.env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}

    @property
    def data(self):
        from setup_cli.base import paths

        return Path(paths.locate().data)

    def run(self, *arguments, stdin="", env=None, cwd=None, expect=0):
        """Run a command and check its exit code (`expect=None` accepts any). No command may show a traceback."""
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            input=stdin,
            env={**self.env, **(env or {})},
            cwd=cwd or self.repo,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert expect is None or done.returncode == expect, (done.returncode, done.stdout, done.stderr)
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)


def texts_in(export):
    """Without the traces, which have each turn's words once more."""
    return "\n".join(json.loads(line)["text"] for line in export.splitlines())
