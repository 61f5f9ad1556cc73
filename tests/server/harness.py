"""The real app for tests: in this process (`in_process`), or also on a loopback port (`listening`)."""

import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import uvicorn
from starlette.testclient import TestClient

from setup_cli.net.listening import listen
from setup_cli.server.app import create_app
from setup_cli.server.config import ServerConfig
from setup_cli.server.identity import people, tokens
from setup_cli.server.orgs import keys, members


@dataclass
class Someone:
    id: str
    email: str
    token: str
    refresh_token: str = ""

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}


class Server:
    """`client` keeps cookies and follows no redirect. `db` is the server's database."""

    def __init__(self, app, client):
        self.app = app
        self.client = client
        self.state = app.state.memstore
        self.config = self.state.config
        self.url = self.config.public_url

    @property
    def db(self):
        return self.state.storage.database()

    def org(self, name):
        members.create_org(self.db, name)

    def person(self, email, org=None, admin=False, password=None):
        """A verified person with a token. Call it again to put them in another org."""
        return self._admitted(people.create_verified(self.db, email, password), org, admin)

    def invited(self, email, org, password, admin=False):
        """As from a printed link. Beside another account of the address, it is one that an earlier release split."""
        return self._admitted(people.create_unverified(self.db, email, password), org, admin)

    def _admitted(self, person, org, admin):
        if org:
            self.org(org)
            members.add(self.db, org, person.id, members.ADMIN if admin else members.MEMBER)
        issued = tokens.issue(self.db, self.config, person.id)
        return Someone(person.id, person.email, issued.access_token, issued.refresh_token)

    def key(self, org, access="read-write", name=None):
        """A service key; `access` is read, write or read-write."""
        self.org(org)
        key, secret = keys.create(self.db, org, name or f"{access}-key", access)
        return Someone(key.id, key.name, secret)

    def remove(self, someone, org):
        members.remove(self.db, org, someone.id)

    def request(self, method, path, who=None, *, headers=None, **options):
        return self.client.request(method, path, headers={**(who.headers if who else {}), **(headers or {})}, **options)

    def get(self, path, who=None, **options):
        return self.request("GET", path, who, **options)

    def post(self, path, who=None, **options):
        return self.request("POST", path, who, **options)


@contextmanager
def in_process(database, **settings):
    """`settings` are fields of ServerConfig."""
    config = ServerConfig(**{"public_url": "https://memstore.test", "database": str(database), **settings})
    app = create_app(config)
    with TestClient(app, base_url=config.public_url, follow_redirects=False) as client:
        yield Server(app, client)


@contextmanager
def listening(database, port=0, **settings):
    """To bring a server back, give the same database and `port=earlier.port`."""
    with listen("127.0.0.1", port) as listener:
        port = listener.getsockname()[1]
        address = f"http://127.0.0.1:{port}"
        app = create_app(ServerConfig(**{"public_url": address, "database": str(database), **settings}))
        runner = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=5))
        thread = threading.Thread(target=runner.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while not runner.started:
                assert thread.is_alive(), "the server did not start"
                time.sleep(0.01)
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                server = Server(app, client)
                server.port = port
                yield server
        finally:
            runner.should_exit = True
            thread.join()
