"""authlib's grants and endpoints, tied to our tables. authlib checks the protocol; these say what is stored.

To authlib, the "user" at the token endpoint is the grant that the new tokens belong to.
"""

from typing import Any, NamedTuple

from authlib.oauth2 import OAuth2Error, OAuth2Request, rfc6749, rfc7009, rfc7636, rfc8628
from fastapi import Response

from setup_cli.memory.database import Database
from setup_cli.server.config import ServerConfig
from setup_cli.server.identity import devices, expiry, tokens
from setup_cli.server.identity.clients import AUTH_METHODS, Client


class Server(rfc6749.AuthorizationServer[Client, Any, Response]):
    """What these classes need of the server that runs them."""

    db: Database
    config: ServerConfig


class Minting(NamedTuple):
    grant_id: str
    generation: int


def check_resource(config: ServerConfig, request: OAuth2Request[Any, Any]) -> None:
    """RFC 8707. There is one resource, so every grant is bound to it. Some clients name it by its origin."""
    for resource in request.payload.datalist.get("resource", []):
        if resource.lower().removesuffix("/") not in (config.resource, config.public_url):
            raise OAuth2Error(f"The only resource here is {config.resource}.", error="invalid_target")


class S256Only(rfc7636.CodeChallenge):
    SUPPORTED_CODE_CHALLENGE_METHOD = ["S256"]  # noqa: RUF012

    def is_code_challenge_required(self, request: OAuth2Request[Any, Any]) -> bool:
        return True


class CodeGrant(rfc6749.AuthorizationCodeGrant[Client, Any, tokens.Credential]):
    TOKEN_ENDPOINT_AUTH_METHODS = AUTH_METHODS
    server: Server

    def validate_authorization_request_payload(self, redirect_uri: str) -> None:
        check_resource(self.server.config, self.request)

    def save_authorization_code(self, code: str, request: OAuth2Request[Client, Any]) -> None:
        db, asked = self.server.db, request.payload
        grant_id = tokens.start_grant(
            db, self.server.config, request.user.id, request.client.id, asked.redirect_uri, asked.data["code_challenge"]
        )
        tokens.save_code(db, grant_id, code)

    def query_authorization_code(self, code: str, client: Client) -> tokens.Credential | None:
        found = tokens.find_locked(self.server.db, self.server.config, "code", code)
        return found if found and found.check_client(client) else None

    def authenticate_user(self, authorization_code: tokens.Credential) -> Minting:
        # This comes after PKCE, so a code seen in a browser's history is not enough to sign its owner out.
        if authorization_code.spent_at is not None:
            tokens.revoke(self.server.db, authorization_code.grant_id)
            raise rfc6749.InvalidGrantError("The code has been used. Sign in again.")
        return Minting(authorization_code.grant_id, 1)

    def delete_authorization_code(self, authorization_code: tokens.Credential) -> None:
        """Minting spent it, and it is kept to recognise a second use."""


class RefreshGrant(rfc6749.RefreshTokenGrant[Client, Any, Any]):
    TOKEN_ENDPOINT_AUTH_METHODS = AUTH_METHODS
    INCLUDE_NEW_REFRESH_TOKEN = True
    server: Server

    def authenticate_refresh_token(self, refresh_token: str) -> tokens.Credential | None:
        return tokens.find_locked(self.server.db, self.server.config, "refresh", refresh_token)

    def authenticate_user(self, refresh_token: tokens.Credential) -> Minting:
        if refresh_token.is_replayed():
            tokens.revoke(self.server.db, refresh_token.grant_id)
            raise rfc6749.InvalidGrantError("The refresh token has been used. Sign in again.")
        return Minting(refresh_token.grant_id, refresh_token.generation + 1)

    def revoke_old_credential(self, refresh_token: tokens.Credential) -> None:
        """Minting spent it, and it is kept to recognise a second use."""


class DeviceGrant(rfc8628.DeviceCodeGrant[Client, Any, devices.Device]):
    server: Server

    def query_device_credential(self, device_code: str) -> devices.Device | None:
        return devices.poll(self.server.db, device_code)

    def validate_device_credential(self, credential: devices.Device) -> Minting:
        if credential.is_expired():
            raise rfc8628.ExpiredTokenError()
        if credential.grant_id:
            return Minting(credential.grant_id, 1)
        if credential.answered:
            raise rfc6749.AccessDeniedError()
        # Less a second, since times are whole seconds.
        if expiry.now() - credential.polled_at < devices.POLL_SECONDS - 1:
            raise rfc8628.SlowDownError()
        raise rfc8628.AuthorizationPendingError()

    def delete_device_credential(self, credential: devices.Device) -> None:
        devices.finish(self.server.db, credential)


class DeviceEndpoint(rfc8628.DeviceAuthorizationEndpoint[Client, Any]):
    EXPIRES_IN = devices.SECONDS
    INTERVAL = devices.POLL_SECONDS
    server: Server

    def authenticate_client(self, request: OAuth2Request[Client, Any]) -> Client:
        client = super().authenticate_client(request)
        if not client.check_grant_type(rfc8628.DEVICE_CODE_GRANT_TYPE):
            raise rfc6749.UnauthorizedClientError("The client did not register the device grant.")
        return client

    def get_verification_uri(self) -> str:
        return f"{self.server.config.public_url}/device"

    def save_device_credential(self, client_id: str, scope: str | None, data: dict[str, Any]) -> None:
        devices.save(self.server.db, client_id, data["device_code"], data["user_code"])


class Revocation(rfc7009.RevocationEndpoint[Client, Any, Any]):
    server: Server

    def query_token(self, token_string: str, token_type_hint: str) -> tokens.Credential | None:
        kind = token_type_hint.removesuffix("_token")
        return tokens.find_locked(self.server.db, self.server.config, kind, token_string)

    def revoke_token(self, token: tokens.Credential, request: OAuth2Request[Client, Any]) -> None:
        tokens.revoke(self.server.db, token.grant_id)
