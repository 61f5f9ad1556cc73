"""What can keep Copilot CLI from running hooks that are installed."""

from collections.abc import Iterator
from pathlib import Path

from setup_cli.hosts.config import Site, listed, repository_root
from setup_cli.hosts.finding import NEEDS_NO_TRUST, SWITCHED_ON, Finding, byte_order_mark, fail
from setup_cli.tool_names import SERVER

# Copilot obeys a repository's Claude Code settings as well as its own.
_PROJECT_SETTINGS = (
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.local.json",
)


def run(site: Site, hooks_file: Path, settings: Path) -> Iterator[Finding]:
    yield NEEDS_NO_TRUST
    yield from [*byte_order_mark(hooks_file), *_switched_off(site, hooks_file, settings)] or [SWITCHED_ON]


def _switched_off(site: Site, hooks_file: Path, settings: Path) -> Iterator[Finding]:
    for path in (hooks_file, *(repository_root() / name for name in _PROJECT_SETTINGS)):
        if site.read(path).get("disableAllHooks") is True:
            yield fail("enabled", f"disableAllHooks in {path} turns the hooks off.", "Remove that setting.")
    if SERVER in listed(site.read(settings), "disabledMcpServers"):
        yield fail("enabled", f"The MCP server is disabled in {settings}.", "Run `copilot mcp enable memstore`.")
