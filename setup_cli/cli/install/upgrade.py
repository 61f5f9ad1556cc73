"""`memstore upgrade`: replace the program, then have the new one refresh the agents that are set up."""

import subprocess
from typing import Annotated

import typer

from setup_cli import __version__
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.cli.terminal import say
from setup_cli.install.program import origin, upgrading

# Every earlier version starts its successor with this, so it can never change.
_REFRESH_ONLY = "--refresh-only"


def upgrade(
    source: Annotated[
        str | None,
        typer.Option(
            "--source",
            metavar="SOURCE",
            help="A folder, a wheel, a wheel's URL with #sha256=, or a git URL, from now on.",
        ),
    ] = None,
    extra: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Also install: server or semantic.")] = None,
    refresh_only: Annotated[
        bool, typer.Option(_REFRESH_ONLY, help="Leave the program, and only refresh the agents' files.")
    ] = False,
) -> None:
    """Upgrade memstore from where it came, and refresh its skills."""
    current = origin.find()
    if refresh_only:
        if source or extra:
            raise UsageError(f"{_REFRESH_ONLY} installs nothing, so it takes no --source or --extra.")
        from setup_cli.cli.install import refresh_hosts

        if current:
            upgrading.renew_launcher(current)
        refresh_hosts.refresh_installed_hosts()
        return

    if current is None:
        raise MemstoreError(
            "This memstore is an editable checkout, or in an environment of your own. "
            f"Update it as you installed it, then run `memstore upgrade {_REFRESH_ONLY}`."
        )
    say(f"This is memstore {__version__}, installed by {current.installer}.")
    command, is_new = upgrading.upgrade(current, source, extra or [])
    if not is_new:
        say(f"It is the one that {current.server} runs.")
    raise typer.Exit(subprocess.run([command, "upgrade", _REFRESH_ONLY]).returncode)
