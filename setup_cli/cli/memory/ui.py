"""`memstore ui`."""

import os
import sys
from typing import Annotated

import typer

from setup_cli.auth import browser
from setup_cli.cli.terminal import say
from setup_cli.net import listening
from setup_cli.web import local


def ui(
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    port: Annotated[
        int, typer.Option("--port", min=0, max=65535, metavar="N", help="Default: any free one.", show_default=False)
    ] = 0,
) -> None:
    """See and correct your memory in the browser. Only this machine can reach the pages, and only by the link."""
    minutes = local.IDLE_SECONDS // 60
    with listening.listen("127.0.0.1", port) as listener:
        pages = local.LocalPages(listener.getsockname()[1], os.getcwd())

        def announce() -> None:
            sys.stdout.write(f"{pages.link}\n")
            sys.stdout.flush()
            say(f"Keep that link to yourself. Ctrl-C ends this, as do {minutes} minutes of no use.")
            if not no_browser and browser.is_available():
                browser.open_page(pages.link_for_one_use)

        if local.serve(pages, listener, announce):
            say(f"Ended after {minutes} minutes of no use.")
