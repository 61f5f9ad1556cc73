"""The entry point. Hosts wait for `hook` and `mcp`, so those never import the command-line libraries."""

import gc
import sys


def main() -> None:
    command, arguments = sys.argv[1:2], sys.argv[2:]
    if command == ["hook"] and arguments[:1] == ["outcome"]:  # Another name for `memstore outcome`.
        command = []
        del sys.argv[1]
    asks_for_help = arguments == ["--help"]
    if command == ["hook"] and not asks_for_help:
        gc.disable()  # The process ends within milliseconds, and collecting would be a twentieth of them.
        from setup_cli.capture import hook

        hook.main(arguments)
    elif command == ["mcp"] and not asks_for_help:
        from setup_cli.mcp import bridge

        bridge.main()
    elif command == ["--version"]:
        from setup_cli import __version__

        sys.stdout.write(f"memstore {__version__}\n")
    else:
        from setup_cli.cli import app

        app.main()
