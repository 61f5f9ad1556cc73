"""Copilot CLI's policy hooks."""

from pathlib import PurePosixPath

from setup_cli.hosts import rollout
from setup_cli.hosts.copilot.config import ASKING_TOOLS
from setup_cli.hosts.rollout import Fleet, ManagedFile


def managed(fleet: Fleet) -> list[ManagedFile]:
    hooks = rollout.hooks(fleet, "copilot/hooks.json", asking_tools=ASKING_TOOLS)
    note = "It must belong to root. Setup adds the MCP server for each person."
    return [ManagedFile(PurePosixPath("/etc/github-copilot/policy.d/memstore.json"), hooks, note)]
