"""`memstore serve`."""

import os
from typing import Annotated

import typer

from setup_cli.base import paths
from setup_cli.base.errors import UsageError
from setup_cli.cli.admin.connection import needing_server_extra
from setup_cli.cli.terminal import show
from setup_cli.net import listening
from setup_cli.net.addresses import is_loopback_host
from setup_cli.server import config


def serve(
    local: Annotated[bool, typer.Option("--local", help="Serve your own store at /mcp, with no sign-in.")] = False,
    host: Annotated[
        str, typer.Option(envvar="MEMSTORE_LISTEN_HOST", metavar="ADDRESS", help="The address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(envvar="MEMSTORE_LISTEN_PORT", min=0, max=65535, metavar="N", help="0 takes a free one.")
    ] = config.DEFAULT_PORT,
    database: Annotated[
        str | None,
        typer.Option(metavar="URL", help="postgresql://... or a SQLite file (or MEMSTORE_DATABASE)."),
    ] = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address that people use (or MEMSTORE_PUBLIC_URL).")
    ] = None,
) -> None:
    if local and (database or public_url or not is_loopback_host(host)):
        raise UsageError(
            "--local has no sign-in, so it takes no --database or --public-url, and only a loopback --host."
        )
    if not local:
        database = database or os.environ.get("MEMSTORE_DATABASE")
        public_url = public_url or os.environ.get("MEMSTORE_PUBLIC_URL")
    if not (public_url or is_loopback_host(host)):
        raise UsageError(f"To listen on {host}, also give the HTTPS address that people will use, with --public-url.")

    with needing_server_extra():
        from setup_cli.server import runner

        with listening.listen(host, port) as listener:
            address = listening.url_of(host, listener)
            location = _own_store() if local else config.database_location(database)
            settings = config.load(public_url=public_url or address, database=location, local=local)
            runner.run(settings, listener, on_ready=lambda: show(f"Listening on {address}"))


def _own_store() -> str:
    folders = paths.locate()
    paths.prepare(folders)
    return folders.database
