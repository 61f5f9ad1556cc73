"""The OAuth endpoints that programs call."""

from typing import Annotated, Any

from authlib.oauth2 import OAuth2Error
from authlib.oauth2.rfc6749 import InvalidRequestError
from fastapi import APIRouter, Depends, Request, Response
from starlette.datastructures import QueryParams

from setup_cli.server.identity import attempts, clients, expiry, grants, tokens
from setup_cli.server.identity.oauth_server import OAuthRequest, OAuthServer
from setup_cli.server.state import AppState, Db

MOST_BYTES = 16 * 1024

router = APIRouter(include_in_schema=False)


async def _body(request: Request) -> bytes:
    return await request.body()


Body = Annotated[bytes, Depends(_body)]


@router.get("/.well-known/oauth-protected-resource")
@router.get("/.well-known/oauth-protected-resource/mcp")
async def describe_resource(state: AppState) -> dict[str, Any]:
    return {
        "resource": state.config.resource,
        "resource_name": "memstore",
        "authorization_servers": [state.config.public_url],
        "scopes_supported": [tokens.SCOPE],
        "bearer_methods_supported": ["header"],
    }


@router.get("/.well-known/oauth-authorization-server")
async def describe_server(state: AppState) -> dict[str, Any]:
    url = state.config.public_url
    return {
        "issuer": url,
        "authorization_endpoint": f"{url}/oauth/authorize",
        "token_endpoint": f"{url}/oauth/token",
        "registration_endpoint": f"{url}/oauth/register",
        "device_authorization_endpoint": f"{url}/oauth/device",
        "revocation_endpoint": f"{url}/oauth/revoke",
        "scopes_supported": [tokens.SCOPE],
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": clients.GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": clients.AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": clients.AUTH_METHODS,
        "authorization_response_iss_parameter_supported": True,
    }


@router.post("/oauth/register")
def register(request: Request, body: Body, state: AppState, db: Db) -> Response:
    attempts.count_start(request, db, "registration")
    expiry.delete_expired(db)
    server = OAuthServer(db, state.config)
    try:
        return server.handle_response(201, clients.register(db, _bounded(body)), [])
    except OAuth2Error as error:
        return server.handle_error_response(None, error)


@router.post("/oauth/token")
def token(request: Request, body: Body, state: AppState, db: Db) -> Response:
    response = _answer(OAuthServer(db, state.config), request, body, endpoint=None)
    if response.status_code == 200:
        expiry.delete_expired(db)
    return response


@router.post("/oauth/device")
def start_device(request: Request, body: Body, state: AppState, db: Db) -> Response:
    attempts.count_start(request, db, "device")
    expiry.delete_expired(db)
    return _answer(OAuthServer(db, state.config), request, body, endpoint=grants.DeviceEndpoint.ENDPOINT_NAME)


@router.post("/oauth/revoke")
def revoke(request: Request, body: Body, state: AppState, db: Db) -> Response:
    return _answer(OAuthServer(db, state.config), request, body, endpoint=grants.Revocation.ENDPOINT_NAME)


def _answer(server: OAuthServer, request: Request, body: bytes, endpoint: str | None) -> Response:
    try:
        asked = OAuthRequest(server.config, request, QueryParams(_bounded(body)))
        if any(len(values) > 1 for name, values in asked.payload.datalist.items() if name != "resource"):
            raise InvalidRequestError("A parameter is repeated.")
        grants.check_resource(server.config, asked)
    except OAuth2Error as error:
        return server.handle_error_response(None, error)
    # authlib returns its refusals, so a grant revoked along the way stays revoked.
    with server.db.transaction():
        return server.create_endpoint_response(endpoint, asked) if endpoint else server.create_token_response(asked)


def _bounded(body: bytes) -> bytes:
    if len(body) > MOST_BYTES:
        raise InvalidRequestError(f"The request is over the limit of {MOST_BYTES} bytes.", status_code=413)
    return body
