"""`memstore plugin`: the marketplace from which hosts install memstore with their own commands."""

import os
from pathlib import Path
from typing import Annotated

import typer

from setup_cli.auth import account
from setup_cli.base import shell
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.cli.install import plan_screen
from setup_cli.cli.terminal import say, short_path, show, succeed
from setup_cli.hosts import HOSTS, plugin
from setup_cli.install.routes import marketplace
from setup_cli.net import addresses

app = typer.Typer()


@app.command()
def build(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the marketplace.", file_okay=False)],
    server: Annotated[str | None, typer.Option(metavar="URL", help="Your team's server.")] = None,
    org: Annotated[
        str | None, typer.Option("--org", metavar="ORG", help="The org that people are told to join.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if DIR is out of date.")] = False,
) -> None:
    """Write a marketplace. It serves Claude Code, Codex, Gemini CLI, Cursor, Copilot CLI and ChatGPT."""
    if org and server is None:
        raise UsageError("--org needs --server.")
    folder = Path(os.path.abspath(folder))
    source = marketplace.own_source(folder) if server is None else {"server": addresses.of_server(server)}
    source |= {"org": account.org_named(org)} if org else {}
    changes = marketplace.differences(folder, marketplace.files(folder, source))
    if not check:
        marketplace.write(folder, changes)
        _print_next_steps(folder, source)
    elif changes:
        for path in changes:
            show(str(path.relative_to(folder)))
        raise MemstoreError("These files are out of date. Run the same command without --check.")
    else:
        say("The marketplace is up to date.")


def _print_next_steps(folder: Path, source: dict[str, str]) -> None:
    succeed(f"Built the marketplace in {short_path(folder)}. To install from it:")
    for host in HOSTS:
        if packaged := plugin.of(host):
            command = packaged.ADD.format(folder=shell.word(str(folder)))
            say("  ", (host.title.ljust(plan_screen.TITLE_WIDTH), "bold"), command)
    if "server" in source:
        steps = "push the folder to GitHub, and import it under Admin > Plugins"
        say("  ", ("ChatGPT".ljust(plan_screen.TITLE_WIDTH), "bold"), steps)
    else:
        say("ChatGPT needs a team's server: add --server URL.")
    if origin := next(iter(source.values()), None) or (marketplace.is_checkout(folder) and "this checkout"):
        say(f"Where the program is missing, the plugin installs it from {origin}.")
    else:
        say("Where the program is missing, the plugin can only say so. With --server it installs it.")
