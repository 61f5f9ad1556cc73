"""How an admin's command reaches an org: through their sign-in, or on the server's database.

The commands on accounts take only the database: an org's admin must not get into a member's account.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from setup_cli.base import contexts, paths, shell
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.net import addresses
from setup_cli.server import config

if TYPE_CHECKING:
    from setup_cli.server.state import State

Json = dict[str, Any]
# Takes the name of a method of `OrgAdmin`, and its arguments.
Ask = Callable[..., Json]

_ROUTES = {
    "invite": ("POST", "invitations"),
    "list_members": ("GET", "members"),
    "remove_member": ("POST", "members/remove"),
    "list_requests": ("GET", "requests"),
    "decide_request": ("POST", "requests/decide"),
    "set_policy": ("POST", "policies"),
    "create_key": ("POST", "keys"),
    "list_keys": ("GET", "keys"),
    "revoke_key": ("POST", "keys/revoke"),
}


@contextmanager
def reach(org: str | None, server: str | None, database: str | None) -> Iterator[tuple[str, Ask]]:
    """Yield the org's name, and a function that acts on it."""
    if server and database:
        raise UsageError("Give --server or --database, not both.")
    org = (org or os.environ.get("MEMSTORE_ORG", "")).strip().lower()
    if not server:
        database = database or os.environ.get("MEMSTORE_DATABASE")
    if not database:
        with _through_sign_in(org, server or os.environ.get("MEMSTORE_URL")) as route:
            yield route
        return
    with on_database(existing_database(database, "Check the path, or start with `memstore org create`.")) as state:
        from setup_cli.server.orgs import admin, members

        org = org or _only(members.org_names(state.storage.database()), "org", "--org")
        members.require_org(state.storage.database(), org)
        operator = admin.OrgAdmin(state, org, admin.OPERATOR)
        yield org, lambda action, **arguments: getattr(operator, action)(**arguments)


def existing_database(given: str | None, advice: str = "Name the server's with --database.") -> str:
    location = config.database_location(given)
    if not (config.is_postgres(location) or os.path.exists(location)):
        raise MemstoreError(f"There is no database at {location}. {advice}")
    return location


@contextmanager
def on_database(location: str, public_url: str | None = None) -> Iterator["State"]:
    """Open and migrate the database. Links get `public_url`, else the address that it was last served at."""
    with needing_server_extra():
        from setup_cli.server.mail import Mailer
        from setup_cli.server.state import State
        from setup_cli.server.storage import Storage

        with closing(Storage(location)) as storage:
            storage.migrate()
            url = public_url or os.environ.get("MEMSTORE_PUBLIC_URL") or storage.last_public_url()
            settings = config.load(public_url=url or f"http://127.0.0.1:{config.DEFAULT_PORT}", database=location)
            yield State(settings, storage, Mailer(settings))


@contextmanager
def _through_sign_in(org: str, server: str | None) -> Iterator[tuple[str, Ask]]:
    from setup_cli.auth import account, sign_ins
    from setup_cli.auth.session import Session
    from setup_cli.net.transport import document, reason

    folders = paths.locate()
    signed_in = [sign_in.server for sign_in in sign_ins.everywhere(folders)]
    if not (server or signed_in):
        own = folders.server_database
        raise MemstoreError(
            "You are not signed in to a server. Run `memstore login SERVER` or, on the server's machine, "
            f"add --database {own if os.path.exists(own) else 'URL'}."
        )
    with_org = [
        team.server for team in contexts.Contexts(folders).teams if team.org == org and team.server in signed_in
    ]
    address = addresses.of_server(server) if server else _only(with_org or signed_in, "server", "--server")

    with Session(folders, address, started_by_host=False) as session:
        if not org:
            roles = account.read(session.request("GET", account.ME), address).roles
            org = _only([name for name, role in roles.items() if role == "admin"] or list(roles), "org", "--org")

        def ask(action: str, **arguments: object) -> Json:
            method, path = _ROUTES[action]
            url = f"/api/orgs/{account.org_named(org)}/{path}"
            response = session.request(method, url, json=arguments or None, timeout=account.MAILING_SECONDS)
            said = document(response)
            if not response.is_success:
                raise MemstoreError(str(said.get("message") or f"The server failed ({reason(response)}). Try again."))
            return said

        yield org, ask


def _only(names: list[str], what: str, flag: str) -> str:
    if len(names) != 1:
        raise UsageError(f"Say which {what} with {flag}" + (f": {', '.join(names)}." if names else "."))
    return names[0]


@contextmanager
def needing_server_extra() -> Iterator[None]:
    """Turn a missing package into an error that says how to add the `server` extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("setup_cli"):
            raise
        raise MemstoreError(f"This needs memstore's server extra. Add it with:\n\n  {_install_command()}") from error


def _install_command() -> str:
    from importlib.metadata import requires
    from importlib.util import find_spec

    from setup_cli.install.program import origin

    if origin.find():
        return "memstore upgrade --extra server"
    # The extra's packages by name, since no index has memstore itself.
    requirements = (line.partition(";") for line in requires("memstore-cli") or ())
    packages = [package.strip() for package, _, marker in requirements if "extra == 'server'" in marker]
    if find_spec("pip"):
        return shell.line(sys.executable, "-m", "pip", "install", *packages)
    return shell.line("uv", "pip", "install", "--python", sys.executable, *packages)
