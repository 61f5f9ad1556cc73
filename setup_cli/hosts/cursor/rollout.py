"""Cursor's enterprise hooks."""

from pathlib import PurePosixPath

from setup_cli.hosts import rollout
from setup_cli.hosts.rollout import Fleet, ManagedFile


def managed(fleet: Fleet) -> list[ManagedFile]:
    folder = "/Library/Application Support/Cursor" if fleet.platform == "darwin" else "/etc/cursor"
    note = "Setup adds the MCP server for each person: Cursor has no system file for one."
    return [ManagedFile(PurePosixPath(folder, "hooks.json"), rollout.hooks(fleet, "cursor/hooks.json"), note)]
