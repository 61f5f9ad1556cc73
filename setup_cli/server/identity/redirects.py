"""Where an authorization code may be sent."""

import re
from urllib.parse import urlsplit

_LOOPBACK = ("127.0.0.1", "::1", "localhost")
# Schemes that a browser acts on itself, so they are no app's own.
_BROWSER_SCHEMES = frozenset(
    {"about", "blob", "chrome", "data", "file", "filesystem", "ftp", "http", "https", "intent", "javascript"}
    | {"mailto", "vbscript", "view-source", "ws", "wss"}
)
# RFC 3986's characters, less "#". Browsers and Python read any others, such as a backslash, differently.
_PLAIN = re.compile(r"[A-Za-z0-9\-._~:/?\[\]@!$&'()*+,;=%]{1,512}")


def is_allowed(uri: str) -> bool:
    try:
        parts = urlsplit(uri)
        if not _PLAIN.fullmatch(uri) or "@" in parts.netloc or parts.port == 0:
            return False
    except ValueError:
        return False
    if parts.scheme == "https":
        return bool(parts.hostname) and "%" not in parts.netloc
    return is_loopback(uri) or (bool(parts.scheme) and parts.scheme not in _BROWSER_SCHEMES)


def is_loopback(uri: str) -> bool:
    parts = urlsplit(uri)
    return parts.scheme == "http" and parts.hostname in _LOOPBACK


def matches(registered: str, asked: str) -> bool:
    """Compare exactly, but for a loopback port: a local program takes any free one (RFC 8252)."""
    if not (is_allowed(asked) and is_loopback(asked) and is_loopback(registered)):
        return asked == registered
    one, other = urlsplit(registered), urlsplit(asked)
    return (one.hostname, one.path, one.query) == (other.hostname, other.path, other.query)


def describe(uri: str) -> str:
    """Describe the destination for the consent page. Unlike its name, a client cannot fake it."""
    parts = urlsplit(uri)
    if is_loopback(uri):
        return f"A program on this computer ({parts.netloc})"
    return parts.netloc if parts.scheme == "https" else f"The app on this device that opens {parts.scheme}: links"
