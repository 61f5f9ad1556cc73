"""A small team server, with its own sign-in service, whose every reply a test can replace."""

import base64
import contextlib
import hashlib
import json
import secrets
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

RESOURCE = "/.well-known/oauth-protected-resource/mcp"
METADATA = "/.well-known/oauth-authorization-server"
PORTAL = (200, "<html>Welcome to the hotel's network</html>")


@dataclass
class Request:
    path: str
    fields: dict
    bearer: str


class Scripted:
    def __init__(self, url, port):
        self.url, self.port = url, port
        self.person, self.orgs, self.pending = "ada", ["acme"], []
        self.requests, self.issued = [], []
        # From each token that still works to its person.
        self.live = {}
        # By path: (status, body[, headers]), or a function of the request, which may return None to pass.
        self.replies = {}
        self.callback = {}
        self.resource = {"resource": f"{url}/mcp", "authorization_servers": [url], "scopes_supported": ["memory"]}
        names = ("authorization", "token", "registration", "revocation", "device_authorization")
        self.metadata = {f"{name}_endpoint": f"{url}/{name}" for name in names} | {
            "issuer": url,
            "code_challenge_methods_supported": ["S256"],
            "authorization_response_iss_parameter_supported": True,
        }

    def sent_to(self, path):
        return [request for request in self.requests if request.path == path]

    def expire_access_tokens(self):
        self.live = {token: person for token, person in self.live.items() if not token.startswith("access")}

    def answer(self, request):
        self.requests.append(request)
        reply = self.replies.get(request.path)
        return (reply(request) if callable(reply) else reply) or self.usual(request)

    def usual(self, request):
        match request.path:
            case "/registration":
                return 201, {"client_id": "client"}
            case "/authorization":
                reply = {"code": "code", "state": request.fields["state"], "iss": self.url} | self.callback
                query = urlencode({key: value for key, value in reply.items() if value})
                return 302, "", {"Location": f"{request.fields['redirect_uri']}?{query}"}
            case "/device_authorization":
                offer = {"device_code": "device", "user_code": "BCDF-GHJK", "verification_uri": f"{self.url}/device"}
                return 200, offer | {"interval": 0.01, "expires_in": 60}
            case "/token":
                return self._token(request.fields)
            case "/revocation":
                self.live.pop(request.fields["token"], None)
                return 200, {}
        if request.path.startswith("/api/"):
            return self._api(request)
        found = {RESOURCE: self.resource, METADATA: self.metadata}.get(request.path)
        return (200, found) if found else (404, "<html>Not found</html>")

    def _token(self, fields):
        person = self.person
        if fields["grant_type"] == "refresh_token":
            person = self.live.pop(fields["refresh_token"], None)
        elif fields["grant_type"] == "authorization_code":
            digest = base64.urlsafe_b64encode(hashlib.sha256(fields["code_verifier"].encode()).digest())
            if digest.decode().rstrip("=") != self.sent_to("/authorization")[-1].fields["code_challenge"]:
                person = None
        if not person or fields["resource"] != f"{self.url}/mcp":
            return 400, {"error": "invalid_grant"}
        pair = {f"{kind}_token": f"{kind}{secrets.token_hex(4)}" for kind in ("access", "refresh")}
        self.issued += pair.values()
        self.live |= dict.fromkeys(pair.values(), person)
        return 200, pair | {"token_type": "Bearer", "expires_in": 3600}

    def whose(self, token):
        return self.live.get(token)

    def _api(self, request):
        if not (person := self.whose(request.bearer)):
            return 401, {"error": "sign_in", "message": "Sign in first."}
        if request.path == "/api/me":
            orgs = [{"name": org, "role": "member"} for org in self.orgs]
            return 200, {"id": person, "email": f"{person}@example.com", "orgs": orgs, "pending": self.pending}
        if request.path == "/api/orgs/acme/requests":
            self.pending = ["acme"]
            return 202, {"emailed": True}
        if request.path.endswith("/requests"):
            return 404, {"error": "no_such_org"}
        return 200, {"result": []}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = json.loads(body) if body.startswith("{") else dict(parse_qsl(body or query))
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        status, reply, *headers = self.server.script.answer(Request(path, fields, bearer))
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(reply, str) else "application/json")
        for header in dict(*headers).items():
            self.send_header(*header)
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def running(tls=None, host="127.0.0.1"):
    """It listens on loopback, whatever `host` it calls itself."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.script = Scripted(f"{'https' if tls else 'http'}://{host}:{server.server_port}", server.server_port)
    with serving(server):
        yield server.script
