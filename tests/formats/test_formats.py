"""What a release stored still opens. Each archive is the home folder /home/dev as that release left it.

It holds a database, config.toml, the receipt and its backup, a queued event, pauses and conversations' files.
"""

import subprocess
from pathlib import Path

import pytest

from tests.agent import Agent, texts
from tests.setup.machine import link_launcher
from tests.support import git


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.gz")), ids=lambda archive: archive.name)
def user(request, user):
    subprocess.run(["tar", "--no-same-owner", "-xzf", request.param, "-C", user.home], check=True)
    for path in user.home.rglob("*.json"):
        path.write_text(path.read_text().replace("/home/dev", str(user.home)))
    git(user.repo, "remote", "add", "origin", "https://example.com/acme/app")
    return link_launcher(user)


def test_memories_sessions_tombstones_settings_and_the_queue(user):
    assert user.json("search", "deploy")["results"][0]["text"] == "Deploys go through staging"
    assert user.json("sessions", "s1")["sessions"][0]["reason"] == "it imported"
    assert user.run("config", "get", "recall").stdout == "first\n"
    assert "still paused in /" in user.run("resume").stderr

    agent = Agent(user, "codex")
    told = agent.opening("The ledger importer drops refunds. The landlord is called Quixotica")
    assert "Always use pnpm" in told
    assert "Why it was good: it imported" in told
    assert texts(user)[-2:] == [
        "Asked: A prompt that is still queued\nUnfinished.",
        "Asked: The ledger importer drops refunds. [forgotten]\nUnfinished.",
    ]


def test_the_receipt_gives_the_users_file_back(user):
    user.run("uninstall", "--yes")
    assert [path.name for path in (user.home / ".claude").iterdir()] == ["settings.json"]
    assert (user.home / ".claude" / "settings.json").read_bytes() == b'{\n  "model": "opus"\n}\n'
    assert not (user.home / ".claude.json").exists()
