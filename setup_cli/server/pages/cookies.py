"""Cookies that no script reads and, over HTTPS, no neighbouring host can plant."""

from fastapi import Request, Response

from setup_cli.server.config import ServerConfig


def config_of(request: Request) -> ServerConfig:
    config: ServerConfig = request.app.state.memstore.config
    return config


def read(request: Request, name: str) -> str:
    return request.cookies.get(_full_name(request, name), "")


def write(request: Request, response: Response, name: str, value: str, seconds: int | None = None) -> None:
    # Lax, because a person arrives by a link from a mail, a terminal or the OpenID provider.
    response.set_cookie(
        _full_name(request, name), value, max_age=seconds, secure=_is_https(request), httponly=True, samesite="lax"
    )


def _is_https(request: Request) -> bool:
    return config_of(request).public_url.startswith("https:")


def _full_name(request: Request, name: str) -> str:
    return f"__Host-memstore_{name}" if _is_https(request) else f"memstore_{name}"
