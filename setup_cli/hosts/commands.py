"""Our command lines in hosts' files: how they are quoted, and how they are told from other people's."""

import os
import re
import shlex
from itertools import dropwhile
from pathlib import Path
from typing import Any

from setup_cli.hosts.config import dig, listed
from setup_cli.tool_names import SERVER

PROGRAM = "memstore"

_SHELL = "/bin/sh"
_CARRY_ON = ["||", "true"]
_JOINS_COMMANDS = {";", "&", "&&", "|", "||"}
_SERVER_TABLES = (("mcpServers",), ("mcp_servers",), ("servers",), ("mcp",), ("mcp", "servers"))
_ASSIGNMENT = re.compile(r"\w+=")
# Hosts expand $NAME, and Cursor cuts /* comments */, before a shell sees the quotes.
_READ_BY_HOSTS = re.compile(r"(?<=\$)|(?<=/)(?=\*)")


def quote(word: str) -> str:
    """One shell word. An empty pair of quotes breaks up what a host would take for its own syntax."""
    return _READ_BY_HOSTS.sub("''", shlex.quote(word))


def server_start(launcher: Path, env: dict[str, str]) -> tuple[str, list[str], dict[str, str]]:
    """The command, arguments and variables of our MCP entry."""
    if launcher.drive or not any("$" in text for text in (str(launcher), *env.values())):
        return str(launcher), ["mcp"], env
    # These fields have no escape for `$`, but a shell line has.
    assignments = [f"{name}={quote(value)}" for name, value in env.items()]
    return _SHELL, ["-c", " ".join([*assignments, quote(str(launcher)), "mcp"])], {}


def hook_line(handler: Any) -> str:
    """The shell line that a hook's handler runs; empty if it runs none."""
    line = dig(handler, "command") or dig(handler, "bash")
    if not isinstance(line, str):
        return ""
    arguments = listed(handler, "args")
    return shlex.join(map(str, [line, *arguments])) if arguments else line


def hook_program(handler: Any) -> str | None:
    """The memstore that a handler runs as a hook, or None if the handler is someone else's."""
    words = _words(hook_line(handler))
    # `hook outcome` is a command for people, so a hook that runs it is the user's own.
    return words[0] if _runs(words, "hook") and words[2:3] != ["outcome"] else None


def is_our_handler(handler: Any) -> bool:
    return hook_program(handler) is not None


def is_our_group(group: Any) -> bool:
    handlers = listed(group, "hooks")
    return bool(handlers) and all(map(is_our_handler, handlers))


def stored_server(document: Any) -> dict[str, Any] | None:
    """Our MCP entry in any host's parsed file, always with `command` as text, and `args` and `env` beside it."""
    entries = [dig(document, *table, SERVER) for table in _SERVER_TABLES]
    entries += [entry for entry in listed(document, "mcpServers") if dig(entry, "name") == SERVER]
    return next((_in_common_shape(entry) for entry in entries if is_our_server(entry)), None)


def is_our_server(entry: Any) -> bool:
    entry = _in_common_shape(entry)
    words = [str(word) for word in (dig(entry, "command"), *listed(entry, "args"))]
    if words[:2] == [_SHELL, "-c"] and len(words) == 3:
        words = _words(words[2])
    return _runs(words, "mcp")


def our_handlers(document: Any) -> dict[str, list[Any]]:
    """Our handlers in a parsed hooks file, by event, whether they stand alone or in groups."""
    events = dig(document, "hooks")
    found = {
        event: [
            handler
            for item in listed(events, event)
            for handler in listed(item, "hooks") or [item]
            if is_our_handler(handler)
        ]
        for event in (events if isinstance(events, dict) else ())
    }
    return {event: handlers for event, handlers in found.items() if handlers}


def _in_common_shape(entry: Any) -> dict[str, Any]:
    common = dict(entry) if isinstance(entry, dict) else {}
    if isinstance(transport := common.get("transport"), dict):  # As `cline mcp add` writes it.
        common |= transport
    if words := listed(common, "command"):  # OpenCode's.
        common |= {"command": words[0], "args": words[1:], "env": common.get("environment", {})}
    return common


def _runs(words: list[str], subcommand: str) -> bool:
    return words[1:2] == [subcommand] and os.path.basename(words[0]) == PROGRAM


def _words(line: str) -> list[str]:
    """The program and arguments of a line that is one command. A line that does more is not ours to change."""
    lexer = shlex.shlex(line.strip().replace("\n", ";"), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return []
    if words[-2:] == _CARRY_ON:
        words = words[:-2]
    return [] if _JOINS_COMMANDS.intersection(words) else list(dropwhile(_ASSIGNMENT.match, words))
