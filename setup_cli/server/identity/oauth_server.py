"""authlib's authorization server, adapted to Starlette. One is made for each request."""

import logging
from collections.abc import Mapping
from typing import Any

from authlib.oauth2 import rfc6749, rfc9207
from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.datastructures import ImmutableMultiDict

from setup_cli.memory.database import Database
from setup_cli.server.config import ServerConfig
from setup_cli.server.identity import clients, grants, tokens

# Its debug messages hold tokens.
logging.getLogger("authlib").setLevel(logging.INFO)


class _Payload(rfc6749.OAuth2Payload):
    def __init__(self, fields: ImmutableMultiDict[str, Any]) -> None:
        # There is one scope, and every client gets it, whatever it asks for.
        self._fields = ImmutableMultiDict([(name, value) for name, value in fields.multi_items() if name != "scope"])

    @property
    def data(self) -> Mapping[str, Any]:
        return self._fields

    @property
    def datalist(self) -> Mapping[str, list[Any]]:
        return {name: self._fields.getlist(name) for name in self._fields}


class OAuthRequest(rfc6749.OAuth2Request[clients.Client, Any]):
    def __init__(self, config: ServerConfig, request: Request, fields: ImmutableMultiDict[str, Any]) -> None:
        super().__init__(request.method, config.public_url + request.scope["path"], headers=request.headers)
        self.payload = _Payload(fields)

    @property
    def form(self) -> Mapping[str, str]:
        return self.payload.data


class _Issuer(rfc9207.IssuerParameter):
    def __init__(self, issuer: str) -> None:
        self._issuer = issuer

    def get_issuer(self) -> str:
        return self._issuer


class OAuthServer(grants.Server):
    # The consent page decides which errors may go back to the client.
    defer_anonymous_errors = False

    def __init__(self, db: Database, config: ServerConfig) -> None:
        super().__init__()
        self.db = db
        self.config = config
        self.register_grant(grants.CodeGrant, [grants.S256Only()])
        self.register_grant(grants.RefreshGrant)
        self.register_grant(grants.DeviceGrant)
        endpoints: list[Any] = [grants.DeviceEndpoint, grants.Revocation]
        for endpoint in endpoints:
            self.register_endpoint(endpoint)
        self.register_extension(_Issuer(config.public_url))
        self.register_token_generator("default", self._mint)

    def query_client(self, client_id: str) -> clients.Client | None:
        return clients.find(self.db, client_id)

    def save_token(self, token: dict[str, Any], request: rfc6749.OAuth2Request[clients.Client, Any]) -> None:
        clients.keep(self.db, request.client.id)

    def send_signal(self, name: str, *args: Any, **kwargs: Any) -> None:
        """Nothing listens."""

    def create_oauth2_request(self, request: OAuthRequest) -> OAuthRequest:
        return request

    def handle_response(
        self, status: int | None, body: dict[str, Any] | str | None, headers: list[tuple[str, str]]
    ) -> Response:
        kind = JSONResponse if isinstance(body, dict) else Response
        return kind(body, status or 200, {**dict(headers), "Cache-Control": "no-store"})

    def _mint(self, *, user: grants.Minting, include_refresh_token: bool, **_: object) -> dict[str, Any]:
        minted = tokens.mint(self.db, user.grant_id, user.generation)
        return {
            "token_type": "Bearer",
            "access_token": minted.access_token,
            "expires_in": tokens.ACCESS_SECONDS,
            "scope": tokens.SCOPE,
            **({"refresh_token": minted.refresh_token} if include_refresh_token else {}),
        }
