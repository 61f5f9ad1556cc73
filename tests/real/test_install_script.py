"""./install.sh, run by an ordinary user with the system's Python, from the wheels that scripts/check gathers."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.real

PROJECT = Path(__file__).parents[2]


class Newcomer:
    def __init__(self, folder, home_name):
        self.home = folder / home_name
        self.checkout = folder / "check out"
        self.link = self.home / ".local/bin/memstore"
        self.root = self.home / ".local/share/memstore-cli"
        (self.home / ".claude").mkdir(parents=True)
        self.link.parent.mkdir(parents=True)
        for name in ("setup_cli", "harness_templates"):
            shutil.copytree(PROJECT / name, self.checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("install.sh", "pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(PROJECT / name, self.checkout)
        self.env = {
            "HOME": str(self.home),
            "PATH": "/usr/bin:/bin",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(shutil.copytree(Path(sys.prefix, "wheels"), folder / "wheels")),
        }
        self.identity = {}
        if os.getuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            subprocess.run(["chown", "-R", "nobody", folder], check=True)

    def run(self, *argv, expect=0, stdin="", **env):
        done = subprocess.run(
            argv, input=stdin, env=self.env | env, cwd=self.home, capture_output=True, text=True, **self.identity
        )
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout + done.stderr

    def install(self, *arguments, **options):
        return self.run(self.checkout / "install.sh", *arguments, **options)

    def environments(self):
        return set(self.root.glob("env.*"))


@pytest.fixture
def newcomer(request):
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        yield Newcomer(Path(folder), getattr(request, "param", "dev's home"))


@pytest.mark.parametrize("newcomer", ["dev's home", "dev"], indirect=True)
def test_installs_and_sets_up(newcomer):
    screen = newcomer.install("--yes")

    assert "is not on your PATH" in screen
    settings = (newcomer.home / ".claude/settings.json").read_text()
    assert ".local/bin/memstore" in settings
    assert "memstore-cli" not in settings
    [package] = newcomer.root.glob("current/lib/*/site-packages/setup_cli")
    assert len(list(package.rglob("*.pyc"))) == len(list(package.rglob("*.py")))

    shutil.rmtree(newcomer.checkout)
    (newcomer.home / "json.py").write_text("raise SystemExit('a project shadowed the standard library')")
    newcomer.run(newcomer.link, "remember", "Deploys happen on Tuesdays.")
    assert "Tuesdays" in newcomer.run(newcomer.link, "search", "deploys", PYTHONPATH=str(newcomer.home))


def test_a_failed_upgrade_keeps_the_old_version_and_a_good_one_replaces_it(newcomer):
    newcomer.install("--yes")
    first = newcomer.environments()
    version = newcomer.run(newcomer.link, "--version")
    settings = (newcomer.home / ".claude/settings.json").read_bytes()
    package = newcomer.checkout / "setup_cli/__init__.py"

    package.write_text('__version__ = "99.0"\nimport something_missing\n')
    assert "The install failed" in newcomer.install("--yes", expect=1)
    assert newcomer.run(newcomer.link, "--version") == version
    assert newcomer.environments() == first

    package.write_text('__version__ = "99.0"\n')
    stale = newcomer.root / "env.stale"
    newcomer.run("mkdir", stale)
    screen = newcomer.install("--yes", PATH=f"{newcomer.link.parent}:/usr/bin:/bin")
    assert "is not on your PATH" not in screen
    assert "99.0" in newcomer.run(newcomer.link, "--version")
    assert newcomer.environments() == first | {(newcomer.root / "current").resolve()}
    assert (newcomer.home / ".claude/settings.json").read_bytes() == settings


def test_a_strangers_file_is_left_alone(newcomer):
    newcomer.link.write_text("theirs")

    assert "Move it away" in newcomer.install("--yes", expect=1)
    assert newcomer.link.read_text() == "theirs"
    assert not newcomer.root.exists()


@pytest.mark.parametrize(
    ("python", "advice"),
    [
        ("echo 3.9; exit 1", "needs Python 3.11 or newer"),
        ('case "$*" in *ensurepip*) exit 1 ;; *) echo 3.12 ;; esac', "apt install python3.12-venv"),
    ],
)
def test_says_what_to_install(newcomer, python, advice):
    programs = newcomer.home / "programs"
    programs.mkdir()
    (programs / "dirname").symlink_to("/usr/bin/dirname")
    (programs / "python3").write_text(f"#!/bin/sh\n{python}\n")
    (programs / "python3").chmod(0o755)

    assert advice in newcomer.install(expect=1, PATH=str(programs))
    assert not newcomer.root.exists()
