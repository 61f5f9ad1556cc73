"""Which addresses may be contacted or opened."""

import ipaddress
import re
from urllib.parse import urlsplit

from setup_cli.base.errors import MemstoreError, UsageError

# Browsers read a backslash as a slash, so with one they could see another host than we do.
_PLAIN_URL = re.compile(r"[!-\[\]-~]+")
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:]+")
_DEFAULT_PORTS = {"http": 80, "https": 443}


def of_server(given: str) -> str:
    """Normalise a server's address, as a person types or pastes it."""
    text = given.strip()
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        scheme = parts.scheme or ("http" if is_loopback_host(host) and port not in (None, 443) else "https")
        path = parts.path.rstrip("/").removesuffix("/mcp")
        if scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host) or not _PLAIN_URL.fullmatch(f"/{path}"):
            raise ValueError(text)
    except ValueError:
        raise UsageError("That is not a server's address; give one such as memstore.example.com.") from None
    if "@" in parts.netloc:
        raise UsageError("A server's address takes no user name or password; leave them out.")
    place = netloc(scheme, host, port)
    if scheme == "http" and not is_loopback_host(host):
        raise MemstoreError(f"Plain HTTP would expose your sign-in, so use https://{place}{path} instead.")
    return f"{scheme}://{place}{path}"


def netloc(scheme: str, host: str, port: int | None) -> str:
    return (f"[{host}]" if ":" in host else host) + ("" if port in (None, _DEFAULT_PORTS[scheme]) else f":{port}")


def checked(url: object, server: str, purpose: str) -> str:
    """Check an address that a server named: HTTPS, and on this machine only if the server is."""
    if not isinstance(url, str) or not url:
        raise MemstoreError(f"{shown(server)} names no {purpose}, so you cannot sign in; tell its admin.")
    if not _is_safe(url, server):
        raise MemstoreError(f"{shown(server)} names an unsafe {purpose} ({url[:100]!a}); tell its admin.")
    return url


def is_loopback(url: str) -> bool:
    return is_loopback_host(urlsplit(url).hostname or "")


def resource(server: str) -> str:
    """What a server's tokens are bound to."""
    return f"{server}/mcp"


def shown(server: str) -> str:
    return server.partition("://")[2]


def _is_safe(url: str, server: str) -> bool:
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname or "", parts.port
    except ValueError:
        return False
    if not _PLAIN_URL.fullmatch(url) or not _HOST.fullmatch(host) or "@" in parts.netloc or "#" in url:
        return False
    if is_loopback_host(host):
        return is_loopback(server) and parts.scheme in _DEFAULT_PORTS
    return parts.scheme == "https" and not _may_mean_this_machine(host.rstrip("."))


def is_loopback_host(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _may_mean_this_machine(host: str) -> bool:
    """Resolvers and browsers also accept 127.1, 0x7f000001, 0.0.0.0 and app.localhost."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return bool(re.fullmatch(r"localhost|\d+|0x[0-9a-f]*", host.rpartition(".")[2]))
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified
