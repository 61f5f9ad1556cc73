"""The host that an alias in the user's SSH configuration stands for."""

from __future__ import annotations

import os

from setup_cli.base.projects.text_file import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Their hosts for SSH over port 443.
_SAME_SERVICE = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_MAX_INCLUDES = 5


def resolve_alias(alias: str, config: str) -> str:
    host = next(_host_names(alias, config, os.path.dirname(config), 0), alias).replace("%h", alias)
    is_an_address = host == "localhost" or ":" in host or host.replace(".", "").isdecimal()
    # A real name with a tunnel or a fixed address behind it is still what teammates call the server.
    return alias if is_an_address and "." in alias else _SAME_SERVICE.get(host, host)


def _host_names(alias: str, path: str, folder: str, depth: int) -> Iterator[str]:
    applies = True
    for line in read(path).splitlines():
        keyword, *values = line.partition("#")[0].replace("=", " ", 1).replace('"', "").split() or [""]
        match keyword.lower():
            case "host":
                applies = _fits(alias, values)
            case "match":
                is_by_name = len(values) == 2 and values[0].lower() in ("host", "originalhost")
                applies = is_by_name and _fits(alias, values[1].split(","))
            case "hostname" if applies and values:
                yield values[0].strip("'").lower()
            case "include" if applies and depth < _MAX_INCLUDES:
                from glob import escape, glob

                for pattern in values:
                    for included in sorted(glob(os.path.join(escape(folder), os.path.expanduser(pattern)))):
                        yield from _host_names(alias, included, folder, depth + 1)


def _fits(alias: str, patterns: list[str]) -> bool:
    fitting = [pattern for pattern in patterns if _matches(alias, pattern.lower().removeprefix("!"))]
    return bool(fitting) and not any(pattern.startswith("!") for pattern in fitting)


def _matches(alias: str, pattern: str) -> bool:
    if pattern == "*" or not ("*" in pattern or "?" in pattern):
        return pattern in ("*", alias)
    from fnmatch import fnmatchcase

    return fnmatchcase(alias, pattern)
