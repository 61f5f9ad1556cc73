"""OAuth clients, which register themselves (RFC 7591). No URL that one supplies is ever fetched."""

import hmac
import json
import secrets
from dataclasses import dataclass
from typing import Any, Literal, get_args

from authlib.oauth2.rfc6749 import ClientMixin
from authlib.oauth2.rfc7591 import InvalidClientMetadataError, InvalidRedirectURIError
from authlib.oauth2.rfc8628 import DEVICE_CODE_GRANT_TYPE
from pydantic import BaseModel, Field, ValidationError

from setup_cli.memory.database import Database
from setup_cli.server.identity import expiry, redirects
from setup_cli.server.identity.hashed_secrets import digest, new_secret

GRANT_TYPES = ["authorization_code", "refresh_token", DEVICE_CODE_GRANT_TYPE]
AuthMethod = Literal["none", "client_secret_basic", "client_secret_post"]
AUTH_METHODS = list(get_args(AuthMethod))
# Anyone may register, so clients that nobody has approved are few and do not last.
MOST_UNUSED = 10_000
UNUSED_SECONDS = 7 * expiry.DAY
USED_SECONDS = 400 * expiry.DAY


@dataclass(frozen=True)
class Client(ClientMixin):
    id: str
    name: str
    secret_hash: str | None
    redirect_uris: list[str]
    grant_types: list[str]

    def get_client_id(self) -> str:
        return self.id

    def get_default_redirect_uri(self) -> str | None:
        return self.redirect_uris[0] if len(self.redirect_uris) == 1 else None

    def get_allowed_scope(self, scope: str | None) -> str:
        return ""

    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return any(redirects.matches(registered, redirect_uri) for registered in self.redirect_uris)

    def check_client_secret(self, client_secret: str) -> bool:
        return hmac.compare_digest(self.secret_hash or "", digest(client_secret))

    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return (method == "none") == (self.secret_hash is None)

    def check_response_type(self, response_type: str) -> bool:
        return response_type == "code" and self.check_grant_type("authorization_code")

    def check_grant_type(self, grant_type: str) -> bool:
        return grant_type in self.grant_types


class _Metadata(BaseModel):
    client_name: str | None = Field(None, max_length=200)
    redirect_uris: list[str] | None = Field(None, max_length=10)
    grant_types: list[str] = Field(["authorization_code", "refresh_token"], max_length=10)
    token_endpoint_auth_method: AuthMethod | None = None


def register(db: Database, body: bytes) -> dict[str, Any]:
    """Store a client, and return the reply to its registration. Raises OAuth2Error."""
    metadata = _checked(body)
    method = metadata.token_endpoint_auth_method or "client_secret_basic"
    secret = None if method == "none" else new_secret("msc_")
    # Control characters could turn the consent page's own words around.
    name = " ".join("".join(c if c.isprintable() else " " for c in metadata.client_name or "").split())[:60]
    reply = {
        "client_id": secrets.token_hex(12),
        "client_id_issued_at": expiry.now(),
        "client_name": name or "An unnamed app",
        "redirect_uris": metadata.redirect_uris or [],
        "grant_types": [grant for grant in GRANT_TYPES if grant in metadata.grant_types],
        "response_types": ["code"] if "authorization_code" in metadata.grant_types else [],
        "token_endpoint_auth_method": method,
    }
    with db.transaction():
        db.lock("identity:clearing")
        db.execute(
            "DELETE FROM oauth_clients WHERE used = 0 AND id NOT IN"
            " (SELECT id FROM oauth_clients WHERE used = 0 ORDER BY expires_at DESC LIMIT ?)",
            [MOST_UNUSED - 1],
        )
        db.execute(
            "INSERT INTO oauth_clients (id, name, secret_hash, redirect_uris, grant_types, used, expires_at)"
            " VALUES (?, ?, ?, ?, ?, 0, ?)",
            [
                reply["client_id"],
                reply["client_name"],
                secret and digest(secret),
                json.dumps(reply["redirect_uris"]),
                json.dumps(reply["grant_types"]),
                expiry.now() + UNUSED_SECONDS,
            ],
        )
    return {**reply, "client_secret": secret, "client_secret_expires_at": 0} if secret else reply


def find(db: Database, client_id: str) -> Client | None:
    if not client_id.isalnum():
        return None
    for name, secret_hash, uris, grants in db.execute(
        "SELECT name, secret_hash, redirect_uris, grant_types FROM oauth_clients WHERE id = ?", [client_id]
    ):
        return Client(client_id, name, secret_hash, json.loads(uris), json.loads(grants))
    return None


def keep(db: Database, client_id: str) -> None:
    db.execute(
        "UPDATE oauth_clients SET used = 1, expires_at = ? WHERE id = ?", [expiry.now() + USED_SECONDS, client_id]
    )


def _checked(body: bytes) -> _Metadata:
    try:
        metadata = _Metadata.model_validate_json(body)
    except ValidationError as error:
        place = error.errors()[0]["loc"]
        raise InvalidClientMetadataError(
            f"The value of {place[0]} is not supported." if place else "Send a JSON object."
        ) from error
    if not {"authorization_code", DEVICE_CODE_GRANT_TYPE} & set(metadata.grant_types):
        raise InvalidClientMetadataError("grant_types must hold the authorization code grant or the device grant.")
    if "authorization_code" in metadata.grant_types and not metadata.redirect_uris:
        raise InvalidRedirectURIError("The authorization code grant needs redirect_uris.")
    if not all(map(redirects.is_allowed, metadata.redirect_uris or [])):
        raise InvalidRedirectURIError("A redirect URI must be https, http on loopback, or an app's own scheme.")
    return metadata
