"""Gemini CLI's system settings."""

from pathlib import PurePosixPath

from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import project, rollout
from setup_cli.hosts.rollout import Fleet, ManagedFile


def managed(fleet: Fleet) -> list[ManagedFile]:
    folder = "/Library/Application Support/GeminiCli" if fleet.platform == "darwin" else "/etc/gemini-cli"
    server = project.server("gemini/mcp.json") | {"command": "/bin/sh", "env": fleet.env}
    settings = rollout.hooks(fleet, "gemini/hooks.json") | {"mcpServers": {SERVER: server}}
    note = "Gemini skips this file unless only root can write to it and to the folders above it."
    return [ManagedFile(PurePosixPath(folder, "settings.json"), settings, note)]
