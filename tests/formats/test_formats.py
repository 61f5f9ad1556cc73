"""What a release stored still opens. Each archive is a home folder as `record.py` left it in that release."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.agent import Agent, files_holding, texts
from tests.formats import stage


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.gz")), ids=lambda archive: archive.name)
def user(request, monkeypatch):
    monkeypatch.setenv("HOME", str(stage.HOME))
    with stage.new_user() as user:
        subprocess.run(["tar", "--no-same-owner", "--touch", "-xzf", request.param, "-C", user.home], check=True)
        yield user


@pytest.mark.slow
def test_everything_opens(user):
    assert user.json("model", "status")["model"] == "recorded-model"
    user.run("model", "off")
    assert user.json("search", "deploy")["results"][0]["text"] == "Deploys go through staging"
    assert user.json("sessions", "s1")["sessions"][0]["reason"] == "it imported"
    assert user.run("config", "get", "recall").stdout == "first\n"
    assert "still paused in /" in user.run("resume").stderr
    old_export = json.dumps({"text": "The landlord is called Quixotica"})
    assert "Left out 1 that you have forgotten" in user.run("import", "jsonl", "-", stdin=old_export).stderr
    assert "pager rota" in user.run("search", "pager", cwd=stage.WITH_TEAM).stdout  # From the copy: no server runs.

    with stage.servers(user) as reme:
        user.run("flush")
        assert reme.said() == ["A turn that ReMe has yet to get", "Done."]
        exported = user.run("export", "--project", ".", cwd=stage.WITH_TEAM).stdout
        assert exported.count("A write that the team's server has yet to get") == 1

        agent = Agent(user, "codex")
        told = agent.opening("The ledger importer drops refunds. The landlord is called Quixotica")
        agent.answer("[I] Refunds are negative — invalidates if the bank changes its export")
        user.run("flush")
    for words in ("Always use pnpm", "Why it was good: it imported", "Store cents", "Rewrite the importer"):
        assert words in told
    stored = "\n".join(texts(user))
    assert "Asked: A prompt that is still queued" in stored
    assert "Asked: The ledger importer drops refunds. The landlord is called Quixotica" in stored  # Stated afresh.
    assert stored.count("lighthouse branch") == 1
    assert "Refunds are negative" in (user.repo / "memento/Sessions/SESSION_LOG.md").read_text()

    assert files_holding(user.home / "insights", "deploys go through staging")
    user.run("forget", user.json("search", "deploy")["results"][0]["id"], "--yes")
    assert not files_holding(user.home / "insights", "deploys go through staging")

    user.run("uninstall", "--yes")
    assert [path.name for path in (user.home / ".claude").iterdir()] == ["settings.json"]
    assert (user.home / ".claude" / "settings.json").read_bytes() == b'{\n  "model": "opus"\n}\n'
    assert not (user.home / ".claude.json").exists()


@pytest.mark.slow
def test_an_upgrade_takes_out_the_skills_that_are_no_longer_wanted(user):
    user.run("model", "off")
    skills = user.home / ".claude/skills/memstore/skills"
    assert (skills / "memstore-advice").exists()

    user.run("upgrade", "--refresh-only")

    assert [path.name for path in skills.iterdir()] == ["memstore-guide"]
    user.run("uninstall", "--yes")
    assert [path.name for path in (user.home / ".claude").iterdir()] == ["settings.json"]
    assert (user.home / ".claude" / "settings.json").read_bytes() == b'{\n  "model": "opus"\n}\n'
