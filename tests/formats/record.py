"""Archives a home folder that holds every kind of file that memstore writes: `python -m tests.formats.record`."""

import os
import re
import subprocess
import time
from pathlib import Path

from setup_cli import __version__
from tests.agent import Agent
from tests.cli.install.machine import install, write
from tests.formats import stage

WORKER_SECONDS = 10


def work_alone(user):
    write(user.home / ".claude" / "settings.json", '{\n  "model": "opus"\n}\n')
    write(user.repo / "AGENTS.md", "Releases are tagged from the lighthouse branch.\n")
    install(user, "claude")
    user.run("config", "set", "recall", "first")
    user.run("config", "set", "insights_root", user.home / "insights")
    user.run("remember", "Deploys go through staging")
    user.run("remember", "Always use pnpm", "--general")
    user.run("forget", user.json("remember", "The landlord is called Quixotica")["id"], "--yes")
    user.run("task", "add", "Rewrite the importer", "--start")
    user.run("vault", "init")
    user.run("vault", "add", "[D] Store cents — invalidates if we bill in fractions", "--priority", "critical")
    agent = Agent(user, "claude")
    agent.session = "s1"
    agent.start()
    agent.turn("The ledger importer drops refunds", "It now keeps negative amounts.")
    user.run("outcome", "good", "it imported")
    user.run("pause", "--project", cwd="/")


def work_with_servers(user):
    user.run("org", "create", "acme", "--admin", "admin@example.com")
    made = user.run("keys", "create", "ci", "--read", "--write", "--database", user.data / "server.db")
    key = {"MEMSTORE_TOKEN": re.search(r"msk_\S+", made.stdout)[0]}
    with stage.servers(user) as reme:
        user.run("join", f"http://127.0.0.1:{stage.TEAM_PORT}", "--projects", stage.WITH_TEAM, env=key)
        user.run("join", reme.url, "--projects", stage.WITH_REME)
        user.run("remember", "The pager rota changes on Mondays", "--for", "team", cwd=stage.WITH_TEAM)
        user.run("flush", cwd=stage.WITH_TEAM)
    user.run("remember", "A write that the team's server has yet to get", cwd=stage.WITH_TEAM)
    Agent(user, "claude", stage.WITH_REME).turn("A turn that ReMe has yet to get")


def leave_work_waiting(user):
    time.sleep(WORKER_SECONDS)
    user.run("model", "set", "recorded-model", "--url", f"http://127.0.0.1:{stage.REME_PORT}/v1")
    Agent(user, "claude").ask("A prompt that is still queued")


def main():
    os.environ["HOME"] = str(stage.HOME)
    left_out = ["--exclude=.git", "--exclude=./.local/bin", "--exclude=session-state"]
    archive = Path(__file__).with_name(f"{__version__}.tar.gz")
    with stage.new_user() as user:
        work_alone(user)
        work_with_servers(user)
        leave_work_waiting(user)
        subprocess.run(["tar", "-czf", archive, "--numeric-owner", *left_out, "-C", user.home, "."], check=True)


if __name__ == "__main__":
    main()
