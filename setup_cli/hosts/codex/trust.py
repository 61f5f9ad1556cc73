"""Whether the user has trusted our hooks. Codex silently skips those that are not trusted."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from setup_cli import __version__
from setup_cli.base.errors import MemstoreError
from setup_cli.base.tool_names import SERVER
from setup_cli.hosts import inspection
from setup_cli.hosts.commands import is_our_handler
from setup_cli.hosts.config import Site, dig, listed
from setup_cli.hosts.events import mapping
from setup_cli.hosts.finding import Finding, fail, ok, warn
from setup_cli.hosts.rpc import converse

_REVIEW = "Start codex and trust the hooks when it asks (or in /hooks)."
_WAITING = warn("trusted", "The hooks are installed, and waiting for your trust.", _REVIEW)


def states(site: Site, hooks_file: Path, config_file: Path) -> Iterator[tuple[str, Any]]:
    """What config.toml records about each of our hooks, which it knows by file, event and position."""
    recorded = mapping(site.read(config_file), "hooks", "state")
    spellings = (hooks_file, hooks_file.parent.resolve() / hooks_file.name)
    for event, spot, handler in inspection.handlers(hooks_file, site.read(hooks_file)):
        if is_our_handler(handler):
            snake_case = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
            keys = [f"{path}:{snake_case}:{spot.keys[2]}:{spot.keys[-1]}" for path in spellings]
            yield next(((key, recorded[key]) for key in keys if key in recorded), (keys[0], None))
    yield from ((key, state) for key, state in recorded.items() if key.startswith(f"{SERVER}@"))


def check(site: Site, hooks_file: Path, config_file: Path) -> Finding:
    hashes = [dig(state, "trusted_hash") for _, state in states(site, hooks_file, config_file)]
    recorded = bool(hashes) and all(hashes)
    program = shutil.which("codex")
    if program and (recorded or not site.during_setup):
        return _ask(program)
    if recorded:
        return ok("trusted", "Trust is on record. With no codex on PATH, whether it still holds was not checked.")
    return _WAITING


def _ask(program: str) -> Finding:
    try:
        answer = list_hooks(program)
    except MemstoreError as error:
        return warn("trusted", f"Codex could not be asked whether it trusts the hooks: {error}.", _REVIEW)
    statuses = {dig(hook, "trustStatus") for hook in listed(answer, "hooks") if _is_ours(hook)}
    if not statuses:
        reasons = [dig(error, "message") for error in listed(answer, "errors")] + listed(answer, "warnings")
        if reasons:
            # Codex quotes the value at fault, which can be a secret.
            reason = re.sub(r'".*"', '"..."', str(reasons[0]).partition("\n")[0])
            return fail("trusted", f"Codex does not load the hooks: {reason}", "Correct the file that it names.")
        fix = "See whether `codex features list` shows hooks as off, or ask your admin about a policy."
        return fail("trusted", "Codex does not load the hooks.", fix)
    if "modified" in statuses:
        return warn("trusted", "The hooks have changed since you trusted them, so Codex skips them.", _REVIEW)
    return ok("trusted", "Codex trusts the hooks.") if statuses <= {"trusted", "managed"} else _WAITING


def _is_ours(hook: Any) -> bool:
    return is_our_handler(hook) or str(dig(hook, "pluginId")).startswith(f"{SERVER}@")


def list_hooks(program: str) -> dict[str, Any]:
    """Ask Codex for this folder's `hooks`, `warnings` and `errors`. Only it can tell whether a stored trust holds."""
    messages: list[dict[str, Any]] = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "memstore", "version": __version__}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [os.getcwd()]}},
    ]
    match listed(converse([program, "app-server"], messages, os.environ), "data"):
        case [dict() as answer, *_]:
            return answer
    raise MemstoreError("it listed no hooks")
