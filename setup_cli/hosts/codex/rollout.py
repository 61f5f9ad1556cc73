"""Codex's system files."""

from pathlib import PurePosixPath

from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import project, rollout
from setup_cli.hosts.codex import config
from setup_cli.hosts.rollout import Fleet, ManagedFile

_FOLDER = PurePosixPath("/etc/codex")


def managed(fleet: Fleet) -> list[ManagedFile]:
    server = project.server("codex/mcp.toml", tools=config.APPROVALS) | {"env": fleet.env}
    return [
        ManagedFile(
            _FOLDER / "hooks.json", rollout.hooks(fleet, "codex/hooks.json"), "These hooks need no trust step."
        ),
        ManagedFile(_FOLDER / "config.toml", {"mcp_servers": {SERVER: server}}, "A person's own entry overrides this."),
    ]
