"""The options that unrelated commands share."""

from typing import Annotated, Any

import typer

from setup_cli import hosts

_NAMES = [host.name for host in hosts.HOSTS]
HOST_NAMES = ", ".join(_NAMES)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")]
AllProjects = Annotated[bool, typer.Option("--all-projects", help="Cover every project, not only this one.")]
Limit = Annotated[int, typer.Option("--limit", "-n", min=1, max=10_000, metavar="N", help="The most to show.")]

# For the commands that run only on the server's machine.
ServersDatabase = Annotated[
    str | None, typer.Option("--database", metavar="URL", envvar="MEMSTORE_DATABASE", help="As for `serve`.")
]
PublicUrl = Annotated[str | None, typer.Option("--public-url", metavar="URL", help="As for `serve`.")]


def harness_option(purpose: str) -> Any:
    return typer.Option("--harness", metavar="NAME", help=f"{purpose}. May be repeated.", autocompletion=lambda: _NAMES)


def named_hosts(names: list[str]) -> list[hosts.Host]:
    return list(dict.fromkeys(map(hosts.named, names)))
