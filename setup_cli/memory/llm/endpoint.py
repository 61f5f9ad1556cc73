"""Which model is used, and how much. There is none until someone names one."""

import os
from dataclasses import asdict, dataclass, field
from urllib.parse import urlsplit

from setup_cli.base import files
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.net import environment

OPENROUTER = "https://openrouter.ai/api/v1"
DAILY_TOKENS = 200_000


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    daily_tokens: int = DAILY_TOKENS


def named(model: str, url: str, daily_tokens: int, key: str = "") -> Endpoint:
    """Build and check an endpoint; OpenRouter with no URL. It trusts the environment, so not for hooks."""
    from setup_cli.net.addresses import is_loopback

    url = _base(url.strip() or OPENROUTER)
    key = (key or os.environ.get("MEMSTORE_MODEL_KEY", "")).strip()
    if url == OPENROUTER and not (key := key or os.environ.get("OPENROUTER_API_KEY", "").strip()):
        raise MemstoreError("OpenRouter needs a key. Set OPENROUTER_API_KEY, or give the URL of another endpoint.")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise MemstoreError("The model's key holds a space or a character that no key has. Copy it again.")
    if key and url.startswith("http:") and not is_loopback(url):
        raise MemstoreError("A key would travel unencrypted to that address. Use https://.")
    if not model.strip():
        raise MemstoreError("The model's name is empty. Give the name that the endpoint knows it by.")
    return Endpoint(url, model.strip(), key, daily_tokens)


def recorded(folders: Folders) -> Endpoint | None:
    """Load the saved endpoint. Never from the environment, which a repository can set for a hook."""
    stored = files.read_json(folders.model)
    try:
        return Endpoint(stored["url"], stored["model"], stored["key"], stored["daily_tokens"])
    except KeyError:
        return None


def record(folders: Folders, endpoint: Endpoint | None) -> None:
    if endpoint:
        files.write_json(folders.model, asdict(endpoint), durable=True)
        environment.record(folders)
    else:
        files.remove(folders.model)


def _base(url: str) -> str:
    advice = "The model's URL must look like http://localhost:11434/v1, with no password or query in it."
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        raise MemstoreError(advice) from None
    if not is_address or "@" in parts.netloc or parts.query or parts.fragment:
        raise MemstoreError(advice)
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/').removesuffix('/chat/completions') or '/v1'}"
