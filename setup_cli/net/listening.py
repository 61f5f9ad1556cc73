"""A server's socket. It is opened first, since with port 0 the server's URL depends on it."""

import errno
import os
import socket

from setup_cli.base.errors import MemstoreError

_BACKLOG = 2048


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        if number == errno.EADDRINUSE:
            raise MemstoreError(
                f"Port {port} is in use. Stop what is using it, or choose another with --port."
            ) from error
        reason = os.strerror(number) if number > 0 else "No such address"
        raise MemstoreError(f"Cannot listen on {host}, port {port} ({reason}). Check --host and --port.") from error
    # Connections inherit this. asyncio does not set it for a socket made this way, and replies would lag by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(host: str, listener: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
