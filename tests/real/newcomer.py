"""Someone who installs memstore for real, from the wheels that scripts/check gathers."""

import json
import os
import pwd
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import git, make_repo

PROJECT = Path(__file__).parents[2]
TOOLS = Path(sys.executable).parent
PRINT_WHEEL_HASH = "from setup_cli.install.program import wheel; print(wheel.pack().sha256)"


def share(file, copy):
    try:
        os.link(file, copy)
    except OSError:
        shutil.copy(file, copy)


def copy_the_source(checkout):
    for name in ("setup_cli", "harness_templates"):
        shutil.copytree(PROJECT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("install.sh", "install.ps1", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, checkout)


class Newcomer:
    """Has the system's Python, a copy of the source, and a way to no package index."""

    def __init__(self, folder, home_name):
        self.folder = folder
        self.home = folder / home_name
        self.checkout = folder / "checkout"
        self.link = self.home / ".local/bin/memstore"
        self.root = self.home / ".local/share/memstore-cli"
        self.tools = folder / "tools"
        self.repo = make_repo(self.home / "app")
        self.tools.mkdir()
        copy_the_source(self.checkout)
        wheels = str(shutil.copytree(Path(sys.prefix, "wheels"), folder / "wheels", copy_function=share))
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.tools}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": wheels,
            "UV_OFFLINE": "1",
            "UV_FIND_LINKS": wheels,
        }
        self.as_user = []

    def give_up_root(self):
        if os.getuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.as_user = ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
            subprocess.run(["chown", "-R", "nobody", self.home, self.checkout], check=True)

    def has(self, tool):
        share(TOOLS / tool, self.tools / tool)

    def run(self, *argv, expect=0, **env):
        options = {"input": "", "capture_output": True, "text": True, "start_new_session": True}
        done = subprocess.run([*self.as_user, *argv], env=self.env | env, cwd=self.repo, **options)
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout + done.stderr

    def memstore(self, *arguments, **options):
        return self.run(self.link, *arguments, **options)

    def release(self, version, extra_code=""):
        (self.checkout / "setup_cli/__init__.py").write_text(f'__version__ = "{version}"\n{extra_code}')

    def commit(self):
        git(make_repo(self.checkout), "add", ".")
        # Newer gits go on repacking in the background after a commit, while the installer clones.
        git(self.checkout, "-c", "maintenance.auto=false", "commit", "-m", "Release")

    def does_the_main_job(self):
        self.memstore("setup", "--harness", "claude", "--yes")
        self.memstore("remember", "Deploys happen on Tuesdays.")
        hooks = json.loads((self.home / ".claude/settings.json").read_text())["hooks"]
        command = hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
        assert ".local/bin/memstore" in command

        def reply(session):
            event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": str(self.repo)}
            payload = json.dumps(event | {"prompt": "When do deploys happen?"})
            return self.run("sh", "-c", f"echo {shlex.quote(payload)} | {{ {command}; }}")

        # A hook gives up after 2.5 s by design, and an install in the next test can stall the disk for longer.
        assert any("Tuesdays" in reply(session) for session in "abcde")
        self.memstore("flush")

    def has_bytecode(self):
        [package] = self.link.resolve().parents[1].glob("lib/*/site-packages/setup_cli")
        return len(list(package.rglob("*.pyc"))) == len(list(package.rglob("*.py")))

    def wheel_hash(self):
        return self.run(self.link.resolve().with_name("python"), "-I", "-c", PRINT_WHEEL_HASH)
