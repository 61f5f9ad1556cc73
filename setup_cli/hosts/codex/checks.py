"""What can keep Codex from running hooks that are installed. Above all, the user has to trust them."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from setup_cli.errors import MemstoreError
from setup_cli.hosts.codex import app_server
from setup_cli.hosts.commands import is_our_handler
from setup_cli.hosts.config import Site, dig, listed
from setup_cli.hosts.finding import SWITCHED_ON, Finding, byte_order_mark, fail, ok, warn
from setup_cli.tool_names import SERVER

REQUIREMENTS = Path("/etc/codex/requirements.toml")

_REVIEW = "Start codex and trust the hooks when it asks (or in /hooks)."
_WAITING = warn("trusted", "The hooks are installed, and waiting for your trust.", _REVIEW)


def run(site: Site, hooks_file: Path, config_file: Path) -> Iterator[Finding]:
    states = list(_hook_states(site, hooks_file, config_file))
    switched_off = [*_rejected(site, hooks_file), *_switched_off(site, config_file, states)]
    yield from switched_off or [SWITCHED_ON]
    if switched_off or not states:
        return
    recorded = all(dig(state, "trusted_hash") for state in states)
    program = shutil.which("codex")
    if program and (recorded or not site.just_installed):
        yield _ask(program, hooks_file)
    elif recorded:
        yield ok("trusted", "Trust is on record. With no codex on PATH, whether it still holds was not checked.")
    else:
        yield _WAITING


def _ask(program: str, hooks_file: Path) -> Finding:
    try:
        answer = app_server.list_hooks(program)
    except MemstoreError as error:
        return warn("trusted", f"Codex could not be asked whether it trusts the hooks: {error}.", _REVIEW)
    statuses = {dig(hook, "trustStatus") for hook in listed(answer, "hooks") if is_our_handler(hook)}
    if not statuses:
        reasons = [dig(error, "message") for error in listed(answer, "errors")] + listed(answer, "warnings")
        if reasons:
            return fail("trusted", f"Codex does not load the hooks: {reasons[0]}", "Correct the file that it names.")
        return fail(
            "trusted",
            f"Codex does not load the hooks in {hooks_file}.",
            "See whether `codex features list` shows hooks as off, or ask your admin about a policy.",
        )
    if "modified" in statuses:
        return warn("trusted", "The hooks have changed since you trusted them, so Codex skips them.", _REVIEW)
    return ok("trusted", "Codex trusts the hooks.") if statuses <= {"trusted", "managed"} else _WAITING


def _hook_states(site: Site, hooks_file: Path, config_file: Path) -> Iterator[Any]:
    """What config.toml records about each of our hooks, which it knows by file, event and position."""
    states = dig(site.read(config_file), "hooks", "state")
    events = dig(site.read(hooks_file), "hooks")
    spellings = (hooks_file, hooks_file.parent.resolve() / hooks_file.name)
    for event in events if isinstance(events, dict) else ():
        snake_case = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for group_index, group in enumerate(listed(events, event)):
            for index, handler in enumerate(listed(group, "hooks")):
                if is_our_handler(handler):
                    found = (dig(states, f"{path}:{snake_case}:{group_index}:{index}") for path in spellings)
                    yield next(filter(None, found), None)


def _rejected(site: Site, hooks_file: Path) -> Iterator[Finding]:
    yield from byte_order_mark(hooks_file)
    for key in sorted(site.read(hooks_file).keys() - {"hooks", "description"}):
        yield fail("enabled", f"Codex ignores all of {hooks_file}, because of the key {key!r}.", "Remove that key.")


def _switched_off(site: Site, config_file: Path, states: list[Any]) -> Iterator[Finding]:
    for path in (config_file, REQUIREMENTS):
        for feature in ("hooks", "codex_hooks"):
            if dig(site.read(path), "features", feature) is False:
                yield fail("enabled", f"features.{feature} in {path} turns every hook off.", "Remove that setting.")
    if site.read(REQUIREMENTS).get("allow_managed_hooks_only") is True:
        message = f"allow_managed_hooks_only in {REQUIREMENTS} turns your hooks off."
        yield fail("enabled", message, "Ask your admin to allow memstore.")
    if any(dig(state, "enabled") is False for state in states):
        yield fail("enabled", "Some of memstore's hooks are switched off.", "Switch them on under /hooks in Codex.")
    if dig(site.read(config_file), "mcp_servers", SERVER, "enabled") is False:
        yield fail("enabled", f"The MCP server is disabled in {config_file}.", "Remove `enabled = false` from it.")
