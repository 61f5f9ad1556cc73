"""Runs the app under uvicorn until it is told to stop."""

import signal
import socket
from collections.abc import Callable

import uvicorn

from setup_cli import __version__
from setup_cli.base.errors import MemstoreError
from setup_cli.server import logs
from setup_cli.server.app import create_app
from setup_cli.server.config import ServerConfig

_STOP_TIMEOUT = 25
# Longer than a proxy keeps an idle connection, so that it never sends on one that we are closing.
_KEEP_ALIVE_SECONDS = 130


def run(config: ServerConfig, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    logs.start()
    runner = uvicorn.Server(
        uvicorn.Config(
            create_app(config),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            lifespan="on",
            forwarded_allow_ips=list(config.trusted_proxies),
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_STOP_TIMEOUT,
        )
    )
    # Once it has stopped, uvicorn raises the signal again for these handlers. A clean stop should exit with 0.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: setattr(runner, "should_exit", True))
    logs.event("started", version=__version__, public_url=config.public_url, port=listener.getsockname()[1])
    on_ready()
    runner.run([listener])
    if not runner.started and not runner.should_exit:
        raise MemstoreError("The server did not start. The log above says where it failed.")
    logs.event("stopped")
