import pytest
from typer.testing import CliRunner

from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError
from setup_cli.cli.app import app
from setup_cli.install import site as sites


@pytest.fixture
def cli(user, monkeypatch):
    """Runs a command in this process, in the user's repository, and returns all that it printed."""
    monkeypatch.chdir(user.repo)

    def run(*arguments, expect=0):
        done = CliRunner().invoke(app, list(map(str, arguments)))
        if isinstance(done.exception, MemstoreError):
            assert done.exception.exit_code == expect, done.exception
            return done.output + str(done.exception)
        assert isinstance(done.exception, SystemExit | None), done.exception
        assert done.exit_code == expect, done.output
        return done.output

    return run


@pytest.fixture
def site(user):
    return sites.current(paths.locate())
