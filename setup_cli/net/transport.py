"""HTTP with the system's proxies and certificates. It follows no redirect, and a failure is one plain sentence."""

import os
import socket
import ssl
import threading
import urllib.request
from concurrent.futures import Future
from typing import Any, Self
from urllib.parse import urlsplit

import httpx
import truststore

from setup_cli import __version__
from setup_cli.base.text import one_line, shorten
from setup_cli.net import addresses, errors
from setup_cli.net.errors import Down, Unreachable

TIMEOUT_SECONDS = 20.0
# Connecting, sending and waiting may each take a whole timeout.
_STAGES = 3


class Transport:
    def __init__(self) -> None:
        self._clients: dict[str, httpx.Client] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._clients:
            self._clients.popitem()[1].close()

    def send(self, method: str, url: str, *, timeout: float = TIMEOUT_SECONDS, **content: Any) -> httpx.Response:
        place = urlsplit(url).netloc
        if place not in self._clients:
            self._clients[place] = _client(url)
        client = self._clients[place]
        reply: Future[httpx.Response] = Future()

        def ask() -> None:
            try:
                reply.set_result(client.request(method, url, timeout=timeout, **content))
            except Exception as error:
                reply.set_exception(error)

        # httpx's timeout covers neither a name lookup nor a reply that trickles in.
        threading.Thread(target=ask, daemon=True).start()
        try:
            return reply.result(timeout * _STAGES)
        except TimeoutError:
            raise errors.late(place) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _explained(error, url) from None


def document(response: httpx.Response) -> dict[str, Any]:
    """The JSON object in a reply; empty if it holds anything else."""
    try:
        value = response.json()
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def reason(response: httpx.Response) -> str:
    """Why a request was refused, in the server's words if it gave any, fit to stand inside a sentence."""
    said = document(response)
    words = said.get("message") or said.get("error_description") or said.get("error")
    return quoted(words) if words else f"HTTP {response.status_code}"


def quoted(words: object) -> str:
    """Make a server's words one short printable line, so that they cannot pass for ours."""
    printable = "".join(character for character in one_line(str(words)) if character.isprintable())
    return shorten(printable, 200).rstrip(".")


def _client(url: str) -> httpx.Client:
    certificates = _certificates() if url.startswith("https:") else truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    headers = {"User-Agent": f"memstore/{__version__}", "Accept": "application/json"}
    try:
        proxy = None
        if address := _proxy_for(url):
            proxy = httpx.Proxy(address, ssl_context=_certificates() if address.startswith("https:") else None)
        return httpx.Client(verify=certificates, proxy=proxy, headers=headers, trust_env=False)
    except (ValueError, ImportError, httpx.InvalidURL):
        # Its address may hold a password, so it is not repeated.
        raise Unreachable("The proxy in HTTPS_PROXY or ALL_PROXY is not an HTTP proxy's address; correct it.") from None


def _proxy_for(url: str) -> str | None:
    if addresses.is_loopback(url):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get("https") or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(urlsplit(url).netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _certificates() -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # On macOS and Windows nothing else reads this variable.
    if extra := os.environ.get("SSL_CERT_FILE"):
        try:
            context.load_verify_locations(extra)
        except OSError:
            raise Unreachable(
                f"SSL_CERT_FILE names {extra}, which is not a file of certificates; correct it."
            ) from None
    return context


def _explained(error: BaseException, url: str) -> Unreachable:
    place = urlsplit(url).netloc
    cause = error
    while not isinstance(cause, OSError) and (earlier := cause.__cause__ or cause.__context__):
        cause = earlier
    if isinstance(cause, ssl.SSLCertVerificationError):
        fault = quoted(getattr(cause, "verify_message", None) or cause)
        return Unreachable(
            f"The certificate of {place} is not trusted ({fault}); if your company issued it, set SSL_CERT_FILE."
        )
    if isinstance(error, httpx.TimeoutException):
        return errors.late(place)
    if isinstance(cause, ssl.SSLError):
        return Unreachable(f"{place} did not answer in HTTPS; check the address and its port.")
    if _proxy_for(url):
        return Unreachable(f"Could not reach {place} through your proxy ({quoted(error)}); check HTTPS_PROXY.")
    if isinstance(error, httpx.ReadError | httpx.WriteError | httpx.RemoteProtocolError):
        return errors.broken_off(place)
    if isinstance(cause, socket.gaierror):
        return Down(f"Could not find {place}; check the address and your network.")
    return errors.down(place)
