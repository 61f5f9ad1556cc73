"""What can keep Claude Code from running hooks that are installed."""

import sys
from collections.abc import Iterator
from pathlib import Path

from setup_cli.hosts.config import Site, listed, repository_root
from setup_cli.hosts.finding import SWITCHED_ON, Finding, fail, ok
from setup_cli.tool_names import SERVER

MANAGED = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")


def run(site: Site, settings: Path, state: Path) -> Iterator[Finding]:
    # Claude Code does not start in a folder until it is trusted, so that cannot fail unseen.
    yield ok("trusted", "Hooks need no approval beyond the question about each new folder.")
    yield from [*_hooks_off(site, settings), *_server_off(site, state)] or [SWITCHED_ON]


def _hooks_off(site: Site, settings: Path) -> Iterator[Finding]:
    managed = [*sorted(MANAGED.glob("managed-settings.d/*.json"), reverse=True), MANAGED / "managed-settings.json"]
    for path in managed:
        for key in ("allowManagedHooksOnly", "strictPluginOnlyCustomization"):
            if site.read(path).get(key) is True:
                yield fail("enabled", f"{key} in {path} turns your hooks off.", "Ask your admin to allow memstore.")
    project = [repository_root() / ".claude" / "settings.local.json", Path.cwd() / ".claude" / "settings.json"]
    # The highest scope that has the key decides.
    for path in [*managed, *project, settings]:
        if (disabled := site.read(path).get("disableAllHooks")) is not None:
            if disabled:
                yield fail("enabled", f"disableAllHooks in {path} turns every hook off.", "Remove that setting.")
            return


def _server_off(site: Site, state: Path) -> Iterator[Finding]:
    if SERVER in listed(site.read(state), "projects", str(repository_root()), "disabledMcpServers"):
        yield fail("enabled", "The MCP server is disabled in this project.", "Enable it under /mcp in Claude Code.")
