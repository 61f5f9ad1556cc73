import sys

import pytest

from tests.cli.install.machine import link_launcher
from tests.doctor.machine import Machine


@pytest.fixture
def user(user):
    return link_launcher(user)


@pytest.fixture
def machine(user, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(user.program)])
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:/usr/bin:/bin")
    monkeypatch.chdir(user.repo)
    return Machine(user, tmp_path)
