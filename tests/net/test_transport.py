"""A request ends, however the network stalls."""

import socket
import threading
import time
from contextlib import suppress

import pytest

from setup_cli.net.errors import Unreachable
from setup_cli.net.transport import Transport


def test_a_reply_that_trickles_in_is_given_up():
    def trickle():
        with suppress(OSError), listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n")
            for _ in range(500):
                connection.sendall(b" ")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener, Transport() as transport:
        threading.Thread(target=trickle, daemon=True).start()
        with pytest.raises(Unreachable, match="did not answer in time"):
            transport.send("GET", f"http://127.0.0.1:{listener.getsockname()[1]}/", timeout=0.2)


def test_a_name_lookup_that_stalls_is_given_up(monkeypatch):
    released = threading.Event()

    def stall(*_):
        released.wait(10)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", stall)
    with Transport() as transport, pytest.raises(Unreachable, match="did not answer in time"):
        transport.send("GET", "http://localhost/", timeout=0.05)
    released.set()
