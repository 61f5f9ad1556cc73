"""The server's settings, from flags and MEMSTORE_* variables. Secrets come from variables only."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from email.utils import parseaddr
from urllib.parse import urlsplit

from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError
from setup_cli.base.settings.options import OPTIONS
from setup_cli.base.text import storable
from setup_cli.memory.llm import endpoint
from setup_cli.net.addresses import is_loopback_host, netloc
from setup_cli.server.identity import entra

DEFAULT_PORT = 8765
_SMTP_PORTS = {"starttls": 587, "tls": 465, "none": 25}


@dataclass(frozen=True, kw_only=True)
class ServerConfig:
    # Scheme, host and port as clients see them, with no trailing slash. Links are built from this, never from Host.
    public_url: str
    # A postgresql:// URL, or the path of a SQLite file.
    database: str = field(repr=False)
    local: bool = False

    smtp_host: str = ""
    smtp_port: int = _SMTP_PORTS["starttls"]
    smtp_security: str = "starttls"
    smtp_user: str = ""
    smtp_password: str = field(default="", repr=False)
    mail_from: str = ""

    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: str = field(default="", repr=False)
    # As in "Continue with Google".
    oidc_name: str = ""
    # The provider's addresses in exactly these domains count as verified.
    oidc_domains: tuple[str, ...] = ()

    model: endpoint.Endpoint | None = None
    extract_goal_blind: bool = False

    max_body_bytes: int = 4 * 1024 * 1024
    # For each token, on each replica. 0 is no limit.
    requests_per_minute: int = 1200
    database_connections: int = 10
    # Whose X-Forwarded-For is believed.
    trusted_proxies: tuple[str, ...] = ("127.0.0.1", "::1")

    @property
    def resource(self) -> str:
        return f"{self.public_url}/mcp"

    @property
    def is_https(self) -> bool:
        return self.public_url.startswith("https://")


def load(*, public_url: str, database: str, local: bool = False) -> ServerConfig:
    """Read the remaining settings from the environment, and check them."""
    security = _text("SMTP_SECURITY").lower() or "starttls"
    if security not in _SMTP_PORTS:
        raise MemstoreError("MEMSTORE_SMTP_SECURITY must be starttls, tls or none.")
    issuer = _issuer()
    config = ServerConfig(
        public_url=origin(public_url),
        database=database,
        local=local,
        smtp_host=_text("SMTP_HOST"),
        smtp_port=_number("SMTP_PORT", _SMTP_PORTS[security], most=65535),
        smtp_security=security,
        smtp_user=_text("SMTP_USER"),
        smtp_password=os.environ.get("MEMSTORE_SMTP_PASSWORD", "").removesuffix("\r"),
        mail_from=_text("MAIL_FROM"),
        oidc_issuer=issuer,
        oidc_client_id=_text("OIDC_CLIENT_ID"),
        oidc_client_secret=_text("OIDC_CLIENT_SECRET"),
        oidc_name=_text("OIDC_NAME") or _provider_name(issuer),
        oidc_domains=_domains("OIDC_DOMAINS"),
        model=None if local else _model(),
        extract_goal_blind=bool(
            OPTIONS["extract_goal_blind"].parse(_text("EXTRACT_GOAL_BLIND") or "off", "MEMSTORE_EXTRACT_GOAL_BLIND")
        ),
        max_body_bytes=_number("MAX_BODY_BYTES", ServerConfig.max_body_bytes, least=1024),
        requests_per_minute=_number("REQUESTS_PER_MINUTE", ServerConfig.requests_per_minute, least=0),
        database_connections=_number("DATABASE_CONNECTIONS", ServerConfig.database_connections),
        trusted_proxies=_networks("TRUSTED_PROXIES") or ServerConfig.trusted_proxies,
    )
    _check_mail(config)
    _check_oidc(config)
    return config


def database_location(given: str | None) -> str:
    """What --database names, in the form that `ServerConfig` holds."""
    if not given:
        folders = paths.locate()
        paths.prepare(folders)
        return folders.server_database
    # An environment file can pass these on, and SQLite would make an empty database of that name.
    if given != given.strip() or given[0] in "\"'":
        raise MemstoreError(
            "The database's name has quotes, a space or a line end around it. "
            "Write MEMSTORE_DATABASE without them, in a file whose lines end in LF."
        )
    if is_postgres(given):
        return given
    path = given.removeprefix("sqlite:///")
    if "://" in path or "password=" in path:
        raise MemstoreError("The database must be a postgresql:// URL or the path of a SQLite file.")
    path = os.path.abspath(os.path.expanduser(path))
    if os.path.realpath(path) == os.path.realpath(paths.locate().database):
        raise MemstoreError(f"{path} is your own store. Name another file for a team, or use `memstore serve --local`.")
    return path


def is_postgres(database: str) -> bool:
    return database.startswith(("postgresql://", "postgres://"))


def origin(url: str) -> str:
    """Normalise a public URL as clients do: in lower case, with no default port."""
    advice = "The public URL must look like https://memstore.example.com, with no path."
    try:
        parts = urlsplit(url.strip() if "://" in url else f"https://{url.strip()}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise MemstoreError(advice) from None
    has_extras = parts.path.rstrip("/") not in ("", "/mcp") or parts.query or parts.fragment or "@" in parts.netloc
    if parts.scheme not in ("http", "https") or not host or " " in host or has_extras:
        raise MemstoreError(advice)
    if parts.scheme == "http" and not is_loopback_host(host):
        raise MemstoreError("The public URL must start with https://, since passwords and tokens travel over it.")
    return f"{parts.scheme}://{netloc(parts.scheme, host, port)}"


def _model() -> endpoint.Endpoint | None:
    if _text("MODEL"):
        return endpoint.named(_text("MODEL"), _text("MODEL_URL"), _number("MODEL_DAILY_TOKENS", endpoint.DAILY_TOKENS))
    if _text("MODEL_URL"):
        raise MemstoreError("MEMSTORE_MODEL_URL is set. Set MEMSTORE_MODEL to the name of the model there.")
    return None


def _check_mail(config: ServerConfig) -> None:
    if not config.smtp_host:
        return
    if "@" not in parseaddr(config.mail_from)[1]:
        raise MemstoreError("Set MEMSTORE_MAIL_FROM to the address that the server's mail comes from.")
    if config.smtp_security == "none" and not is_loopback_host(config.smtp_host):
        raise MemstoreError("MEMSTORE_SMTP_SECURITY=none is only for a relay on this machine. Use starttls or tls.")


def _check_oidc(config: ServerConfig) -> None:
    given = [config.oidc_issuer, config.oidc_client_id, config.oidc_client_secret]
    if any(given) and not all(given):
        raise MemstoreError("Set all of MEMSTORE_OIDC_ISSUER, MEMSTORE_OIDC_CLIENT_ID and MEMSTORE_OIDC_CLIENT_SECRET.")
    if config.oidc_domains and not config.oidc_issuer:
        raise MemstoreError("MEMSTORE_OIDC_DOMAINS is set. Set MEMSTORE_OIDC_ISSUER to the provider of those domains.")
    if config.oidc_domains and _provider_name(config.oidc_issuer) == "Google":
        raise MemstoreError(
            "Unset MEMSTORE_OIDC_DOMAINS: anyone can make a Google account, so only its verified addresses are safe."
        )


def _issuer() -> str:
    if not (issuer := _text("OIDC_ISSUER")):
        return ""
    scheme, _, rest = issuer.partition("://")
    try:
        origin(f"{scheme}://{rest.partition('/')[0]}")
    except MemstoreError:
        raise MemstoreError("MEMSTORE_OIDC_ISSUER must be a URL like https://accounts.google.com.") from None
    if not entra.is_issuer(issuer):
        return issuer
    if not entra.tenant(issuer.lower()):
        raise MemstoreError(
            "For Entra ID, MEMSTORE_OIDC_ISSUER must name one tenant by its ID, as in "
            "https://login.microsoftonline.com/TENANT_ID/v2.0. "
            "Copy the Directory (tenant) ID from the application's overview."
        )
    return issuer.lower()


def _provider_name(issuer: str) -> str:
    host = urlsplit(issuer).hostname or ""
    if host == "accounts.google.com":
        return "Google"
    if host.endswith(".okta.com"):
        return "Okta"
    return "Microsoft" if entra.is_issuer(issuer) else "single sign-on"


def _text(name: str) -> str:
    text = os.environ.get(f"MEMSTORE_{name}", "").strip()
    if storable(text) != text:
        raise MemstoreError(f"MEMSTORE_{name} is not UTF-8 text. Save the file that sets it as UTF-8.")
    return text


def _number(name: str, default: int, *, least: int = 1, most: int = 2**31 - 1) -> int:
    text = _text(name) or str(default)
    if not (text.isdecimal() and least <= int(text) <= most):
        raise MemstoreError(f"MEMSTORE_{name} must be a whole number from {least} to {most}.")
    return int(text)


def _domains(name: str) -> tuple[str, ...]:
    domains = tuple(part.removeprefix("@") for part in _text(name).lower().replace(",", " ").split())
    if not all(re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+", domain) for domain in domains):
        raise MemstoreError(
            f"MEMSTORE_{name} must list domains, such as example.com,eu.example.com: each subdomain by name, "
            "and an international one in its xn-- form."
        )
    return domains


def _networks(name: str) -> tuple[str, ...]:
    try:
        return tuple(str(ipaddress.ip_network(part, strict=False)) for part in _text(name).replace(",", " ").split())
    except ValueError:
        raise MemstoreError(f"MEMSTORE_{name} must list IP addresses or networks, such as 10.0.0.0/8.") from None
