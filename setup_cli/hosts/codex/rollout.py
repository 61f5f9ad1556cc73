"""Codex's system files."""

from pathlib import PurePosixPath

from setup_cli.base.tool_names import PRE_APPROVED, SERVER
from setup_cli.hosts import project, rollout
from setup_cli.hosts.rollout import Fleet, ManagedFile

_FOLDER = PurePosixPath("/etc/codex")


def managed(fleet: Fleet) -> list[ManagedFile]:
    tools = {tool: {"approval_mode": "approve"} for tool in PRE_APPROVED}
    server = project.server("codex/mcp.toml", tools=tools) | {"env": fleet.env}
    return [
        ManagedFile(
            _FOLDER / "hooks.json", rollout.hooks(fleet, "codex/hooks.json"), "These hooks need no trust step."
        ),
        ManagedFile(_FOLDER / "config.toml", {"mcp_servers": {SERVER: server}}, "A person's own entry overrides this."),
    ]
