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
    secure = config_of(request).is_https
    response.set_cookie(_full_name(request, name), value, seconds, secure=secure, httponly=True, samesite="lax")


def _full_name(request: Request, name: str) -> str:
    return f"__Host-memstore_{name}" if config_of(request).is_https else f"memstore_{name}"
