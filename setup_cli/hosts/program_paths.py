"""How a host's files spell the path of our program.

People sync those files between machines, so we write a path from the home folder wherever the host can expand one.
A spelling that works already is kept, whoever wrote it: Codex ties its trust to a hook's exact line.
"""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from setup_cli.hosts import commands
from setup_cli.hosts.config import Site, dig, listed

_LINE_KEYS = ("command", "args", "bash", "powershell", "commandWindows")
_HOME_IN_SH = re.compile(r"(~|\$HOME|\$\{HOME\})(?=/)")
_HOME_IN_POWERSHELL = re.compile(r"(?i)(~|\$HOME|\$env:USERPROFILE)(?=[/\\])")
_HOME_IN_ANY_HOST = re.compile(r"(\$HOME|\$?\{(env:)?(HOME|USERPROFILE|userHome)\})(?=[/\\])")


@dataclass(frozen=True)
class Expands:
    """What a host takes for the home folder in an MCP entry's command. We write the first."""

    words: tuple[str, ...] = ()
    on_windows: tuple[str, ...] = ()
    # It is known to start `sh`, which can expand a path for it.
    through_sh: bool = False

    def on(self, platform: str) -> tuple[str, ...]:
        return self.on_windows if platform == "win32" else self.words


NOTHING = Expands()
THROUGH_SH = Expands(through_sh=True)
VARIABLES = Expands(("${HOME}",), ("${USERPROFILE}",))
AS_IN_VSCODE = Expands(("${userHome}", "${env:HOME}"), ("${userHome}", "${env:USERPROFILE}"))


def from_home(path: PurePath, word: str) -> str:
    """Replace the home folder in `path` with `word`."""
    inside = _inside_home(path)
    return str(word / inside) if inside else str(path)


def for_sh(path: PurePath) -> str:
    inside = _inside_home(path)
    return f"~/{commands.quote(inside.as_posix())}" if inside else commands.quote(str(path))


def listed_path(path: Path, stored: Any) -> str:
    """Spell `path` with `~` for a host's list of files, unless the `stored` list has it in full."""
    is_there = str(path) in (stored if isinstance(stored, list) else [stored])
    return str(path) if is_there else from_home(path, "~")


def program_of(handler: Any, platform: str) -> str | None:
    """The program that one of our handlers starts, with the home folder expanded as its shell would."""
    handler = commands.as_run_on(platform, handler)
    program, line = next(iter(commands.hook_words(handler)), None), commands.hook_line(handler).lstrip()
    home = (_HOME_IN_POWERSHELL if platform == "win32" else _HOME_IN_SH).match(program or "")
    if not (program and home) or listed(handler, "args"):
        return program
    if platform == "win32":
        is_expanded = home[0] == "~" or line.lstrip("& ").startswith('"')
    elif home[0] == "~":
        is_expanded = bool(re.search(r"(^|\s)~/", line))
    else:  # Without quotes, a space in it splits the word.
        is_expanded = f'"{home[0]}' in line or (f"'{home[0]}" not in line and len(str(Path.home()).split()) == 1)
    return str(Path.home()) + program[home.end() :] if is_expanded else program


def server_file(command: str) -> str:
    """Expand the host's word for the home folder in an MCP entry's command."""
    home = _HOME_IN_ANY_HOST.match(command)
    return str(Path.home()) + command[home.end() :] if home else command


def keep_working_line(site: Site, wanted: dict[str, Any], stored: list[Any]) -> dict[str, Any]:
    """`wanted`, with the line of the first of the event's `stored` handlers that does the same."""
    arguments = commands.hook_words(commands.as_run_on(site.platform, wanted))[1:]
    for handler in stored:
        run = commands.as_run_on(site.platform, handler)
        is_alike = commands.hook_words(run)[1:] == arguments and not commands.sets_variables(commands.hook_line(run))
        has_our_keys = all(key in handler for key in _LINE_KEYS if key in wanted)
        if is_alike and has_our_keys and _is_this_program(site, program_of(handler, site.platform)):
            return wanted | {key: handler[key] for key in _LINE_KEYS if key in handler}
    return wanted


def variables(site: Site, stored: Any = None) -> dict[str, str]:
    """Return the variables of our MCP entry. They name folders, in which memstore itself expands `~`."""
    had = {name: dig(stored, "env", name) for name in site.env}
    return {name: folder if had[name] == folder else from_home(Path(folder), "~") for name, folder in site.env.items()}


def server_start(site: Site, expands: Expands, stored: Any = None) -> tuple[str, list[str], dict[str, str]]:
    """The command, arguments and variables of our MCP entry. `stored` is the one that the file has now."""
    launcher, env, has_sh = site.launcher, variables(site, stored), site.platform != "win32"
    inside, words = _inside_home(launcher), expands.on(site.platform)
    # These fields have no escape for `$`, but a shell line has.
    if has_sh and any("$" in value for value in env.values()):
        assignments = [f"{name}={commands.quote(value)}" for name, value in env.items()]
        return commands.SHELL, ["-c", " ".join([*assignments, for_sh(launcher), "mcp"])], {}
    if stored and _server_works(site, expands, stored):
        return stored["command"], stored["args"], env
    if has_sh and ("$" in str(launcher) or (inside and expands.through_sh)):
        return commands.SHELL, ["-c", f"{for_sh(launcher)} mcp"], env
    return from_home(launcher, words[0]) if words else str(launcher), ["mcp"], env


def server_line(entry: Any) -> str | None:
    """The shell line of an MCP entry that goes through `sh`."""
    arguments = listed(entry, "args")
    return str(arguments[1]) if len(arguments) == 2 and arguments[0] == "-c" else None


def _server_works(site: Site, expands: Expands, stored: dict[str, Any]) -> bool:
    command = str(stored["command"])
    if line := server_line(stored):
        handler = {"command": line}
        is_alike = commands.hook_words(handler)[1:] == ["mcp"] and not commands.sets_variables(line)
        return is_alike and _is_this_program(site, program_of(handler, "linux"))
    if dig(stored, "args") != ["mcp"]:
        return False
    if command.startswith(expands.on(site.platform)):
        return _is_this_program(site, server_file(command))
    # A desktop app does not have the terminal's PATH.
    can_find_it = os.path.isabs(command) or expands != NOTHING
    return can_find_it and "$" not in command and _is_this_program(site, command)


def _is_this_program(site: Site, program: str | None) -> bool:
    is_bare = bool(program) and program == os.path.basename(str(program))
    found = shutil.which(program) if program and (is_bare or os.path.isabs(program)) else None
    return bool(found and os.path.isabs(found) and os.path.realpath(found) == os.path.realpath(site.launcher))


def _inside_home(path: PurePath) -> PurePath | None:
    home = type(path)(Path.home())
    return path.relative_to(home) if path.is_relative_to(home) and home != home.parent else None
