"""install.sh with a stand-in for uv and a tiny program, for all that does not depend on a real install."""

import shutil
import subprocess
import sys
from pathlib import Path

from setup_cli.install.program import script

# It obeys TEST_FAULT, and copies the tiny program in place of whatever it is asked for.
UV = """#!/bin/sh
environment=$3
for last; do :; done
case $4 in
    venv)
        [ "${TEST_FAULT:-}" != python ] || exit 2
        mkdir -p "$environment/bin" "$environment/$TEST_PACKAGES"
        ln -s "$TEST_PYTHON" "$environment/bin/python"
        echo "home = ${TEST_PYTHON%/*}" >"$environment/pyvenv.cfg" ;;
    pip)
        printf '%s\\n' "$last" >>"$HOME/asked-for"
        [ "${TEST_FAULT:-}" != resolve ] || exit 1
        case ${TEST_FAULT:-} in TERM | KILL) kill -s "$TEST_FAULT" $PPID ;; esac
        cp -R "$TEST_PROGRAM"/* "$environment/$TEST_PACKAGES"
        install -m 755 /dev/null "$environment/bin/memstore" ;;
esac
"""
MAIN = """import sys
def main():
    if sys.argv[1] == "setup":
        print(sys.argv[1:], "answer:", sys.stdin.readline().strip())
    else:
        print("memstore {version}")
"""


class Person:
    def __init__(self, folder):
        self.home = folder / "dev's home"
        self.link = self.home / ".local/bin/memstore"
        self.root = self.home / ".local/share/memstore-cli"
        self.tools = folder / "tools"
        self.source = folder / "check out"
        for each in (self.home, self.tools, self.source / "setup_cli", self.source / "memstore_cli-1.dist-info"):
            each.mkdir(parents=True)
        (self.source / "pyproject.toml").touch()
        metadata = "Name: memstore-cli\nProvides-Extra: semantic\nProvides-Extra: server\n"
        (self.source / "memstore_cli-1.dist-info/METADATA").write_text(metadata)
        self.release("1.0")
        for (
            name
        ) in "sh cat chmod cp dirname git grep install ln mkdir mktemp mv ps readlink rm sed tr uname curl".split():  # noqa: SIM905
            (self.tools / name).symlink_to(shutil.which(name))
        self.add_tool("uv", UV)
        self.env = {
            "HOME": str(self.home),
            "PATH": str(self.tools),
            "TEST_PYTHON": str(Path(sys.executable).resolve()),
            "TEST_PACKAGES": f"lib/python3.{sys.version_info.minor}/site-packages",
            "TEST_PROGRAM": str(self.source),
        }

    def release(self, version, extra_code=""):
        (self.source / "setup_cli/main.py").write_text(MAIN.format(version=version) + extra_code)

    def add_tool(self, name, text):
        (self.tools / name).write_text(text)
        (self.tools / name).chmod(0o755)

    def pipe(self, *arguments, text=None, shell=("sh",), expect=0, **env):
        """With no terminal. A variable given as None is not set."""
        env = {"MEMSTORE_SOURCE": str(self.source), **self.env, **env}
        done = subprocess.run(
            [shutil.which(shell[0]), *shell[1:], "-s", "--", *arguments],
            input=script.plain() if text is None else text,
            env={name: value for name, value in env.items() if value is not None},
            cwd=self.home,
            capture_output=True,
            text=True,
            start_new_session=True,
        )
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout + done.stderr

    def version(self):
        return subprocess.check_output([self.link, "--version"], text=True).split()[1]

    def asked_for(self):
        return (self.home / "asked-for").read_text().splitlines()[-1]

    def environments(self):
        return set(self.root.glob("env.*"))
