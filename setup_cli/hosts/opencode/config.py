"""What setup writes for OpenCode.

No plugin, which would make its start wait for a download; no AGENTS.md, which would hide the user's CLAUDE.md; and no
skills, because it reads Claude Code's. Its config names a rule of ours instead.
"""

from collections.abc import Iterable
from pathlib import Path

from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import commands, hookless, program_paths
from setup_cli.hosts.config import Signs, Site, dig, moved_by
from setup_cli.hosts.finding import Finding
from setup_cli.hosts.wanted_files import JSONC, Member, Required, SharedFile, WantedFile, text_item

# It loads them all. A list in an earlier one of these replaces that in a later one.
_FILES = ("opencode.jsonc", "opencode.json", "config.json")
_RULES = "instructions"
# OpenCode would add this itself, and a file that we made could then never be taken away again.
_SCHEMA = Required(("$schema",), "https://opencode.ai/config.json")
# It fills its own word in before it parses the file, so a quote or a backslash in the path would break that.
_EXPANDS = program_paths.Expands(("{env:HOME}",), through_sh=True)


def signs() -> Signs:
    return Signs(("opencode",), (_folder(),))


def mcp_file() -> Path:
    present = [path for name in _FILES if (path := _folder() / name).exists()]
    return next(iter([*filter(_lists_rules, present), *present]), _folder() / "opencode.json")


def wanted(site: Site) -> list[WantedFile]:
    path, rule = mcp_file(), hookless.rule(_folder() / "memstore.md")
    nested = dig(site.read(path), "mcp", "servers")
    # Unless that is a server which happens to have the name.
    table = ("mcp", "servers") if isinstance(nested, dict) and not isinstance(nested.get("type"), str) else ("mcp",)
    value = hookless.server_value(site, path, "opencode/mcp.json", "environment", _EXPANDS)
    rule_path = program_paths.listed_path(rule.path, dig(site.read(path), _RULES))
    entries = (
        _SCHEMA,
        Member((*table, SERVER), value, commands.is_our_server),
        text_item((_RULES,), rule_path, names_us=True),
    )
    return [SharedFile(path, "MCP server", JSONC, entries), rule]


def check(site: Site) -> Iterable[Finding]:
    return hookless.server_switch(site, mcp_file())


def _lists_rules(path: Path) -> bool:
    try:
        return path.is_file() and f'"{_RULES}"'.encode() in path.read_bytes()
    except OSError:
        return False


def _folder() -> Path:
    # On macOS and Windows too.
    return moved_by("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"
