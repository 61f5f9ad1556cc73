import shutil

import pytest


@pytest.fixture(autouse=True)
def only_git_on_path(tmp_path, monkeypatch):
    """So that none of the developer's own agents is found."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
