"""Values for which Claude Code skips a whole settings file. Each key here was tried against the program."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from setup_cli.hosts.config import dig, listed
from setup_cli.hosts.events import mapping
from setup_cli.hosts.finding import Finding, Spot, fail

TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "text": ((str,), "model apiKeyHelper outputStyle language autoMemoryDirectory permissions.defaultMode"),
    "a number": ((int, float), "cleanupPeriodDays"),
    "true or false": (
        (bool,),
        "disableAllHooks includeCoAuthoredBy alwaysThinkingEnabled enableAllProjectMcpServers autoMemoryEnabled "
        "spinnerTipsEnabled respectGitignore",
    ),
    "a list": (
        (list,),
        "enabledMcpjsonServers disabledMcpjsonServers companyAnnouncements "
        "permissions.allow permissions.deny permissions.ask permissions.additionalDirectories",
    ),
    "a set of keys and values": ((dict,), "env permissions statusLine enabledPlugins sandbox"),
}

_SKIPPED = "so Claude Code skips the whole file."


def of(path: Path, settings: Any) -> Iterator[Finding]:
    for expected, (types, names) in TYPES.items():
        for name in names.split():
            *parents, key = name.split(".")
            holder = mapping(settings, *parents)
            # Claude Code lets this one be null.
            is_unset = key not in holder or (key == "enableAllProjectMcpServers" and holder[key] is None)
            if not is_unset and type(holder[key]) not in types:
                fix = f"Make it {expected}, or remove it."
                yield fail("accepted", f"{name} is not {expected}, {_SKIPPED}", fix, Spot(path, *parents, key))
    # A bad group under any other event is skipped alone, but these may be guards.
    for event in ("PreToolUse", "PermissionRequest"):
        for index, group in enumerate(listed(settings, "hooks", event)):
            if isinstance(group, dict) and not isinstance(dig(group, "hooks"), list):
                message = f'a {event} entry has no "hooks" list, {_SKIPPED}'
                yield fail("accepted", message, 'Wrap it in {"hooks": [...]}.', Spot(path, "hooks", event, index))
