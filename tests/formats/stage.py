"""The place in which a home folder is recorded and opened again. Its files name paths and ports, so those are fixed."""

import shutil
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from tests.backends.reme.fake import FakeReme
from tests.cli.install.machine import link_launcher
from tests.support import MEMSTORE, User, git, make_repo

HOME = Path("/tmp/memstore-formats")
ALONE, WITH_TEAM, WITH_REME = HOME / "app", HOME / "shared", HOME / "notes"
TEAM_PORT, REME_PORT = 28765, 28766


@contextmanager
def new_user():
    with FileLock(HOME.with_suffix(".lock")):
        shutil.rmtree(HOME, ignore_errors=True)
        HOME.mkdir()
        for repo in (ALONE, WITH_TEAM, WITH_REME):
            git(make_repo(repo), "remote", "add", "origin", f"https://example.com/acme/{repo.name}")
        yield link_launcher(User(HOME, ALONE))


@contextmanager
def servers(user):
    """Gives the ReMe. The team's database is the one in the user's data folder."""
    command = [MEMSTORE, "serve", "--port", str(TEAM_PORT)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=user.env, **pipes) as team, closing(FakeReme(REME_PORT)) as reme:
        try:
            assert b"Listening" in team.stdout.readline()
            reme.start()
            yield reme
        finally:
            team.terminate()
