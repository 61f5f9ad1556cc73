"""The loopback port that the browser comes back to."""

import hmac
import html
import queue
import secrets
import socketserver
import threading
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from string import Template
from typing import Any, Self
from urllib.parse import parse_qsl

_PATH = "/callback"
# The page's image. Once it is fetched, the form that led here is off the screen.
_SHOWN_PATH = "/shown"
_LINGER_SECONDS = 5
_APPROVED = ("Approved", "You can close this tab. Your terminal shows the rest.")
_REFUSED = ("Not signed in", "Nothing was changed. You can close this tab.")
_STRAY = ("This link is not in use", "Open the link that your terminal shows now.")


class Listener(socketserver.ThreadingTCPServer):
    # Browsers open spare connections and leave them idle.
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.state = secrets.token_urlsafe(16)
        self.redirect_uri = f"http://127.0.0.1:{self.server_address[1]}{_PATH}"
        self.replies: queue.Queue[dict[str, str]] = queue.Queue()
        self.verdict: tuple[str, str] | None = None
        self.shown = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        # Not a daemon thread, so the process waits for it at its end.
        threading.Thread(target=self._close_when_shown).start()

    def _close_when_shown(self) -> None:
        """Close once the page is shown: a double click on Allow makes a second visit, which needs the port."""
        if self.verdict:
            self.shown.wait(_LINGER_SECONDS)
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: Any) -> None:
        """Ignore broken connections."""


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    timeout = 30

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        reply = dict(parse_qsl(query))
        is_ours = path == _PATH and hmac.compare_digest(reply.get("state", "").encode(), self.server.state.encode())
        if path == _SHOWN_PATH:
            self.send_response(204)
            self.end_headers()
            if self.server.verdict:
                self.server.shown.set()
            return
        if not (is_ours and reply.keys() & {"code", "error"}):
            self._show(404, *_STRAY)
            return
        # The first reply is the one that counts.
        self.server.verdict = self.server.verdict or (_REFUSED if "error" in reply else _APPROVED)
        try:
            self._show(200, *self.server.verdict)
        finally:
            self.server.replies.put(reply)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing: the request line holds the code."""

    def _show(self, status: int, title: str, text: str) -> None:
        template = Template(files(__package__).joinpath("callback.html").read_text(encoding="utf-8"))
        page = template.substitute(title=html.escape(title), text=html.escape(text)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.send_header(
            "Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:"
        )
        self.send_header("Cache-Control", "no-store")
        self.send_header("Referrer-Policy", "no-referrer")
        self.end_headers()
        self.wfile.write(page)
