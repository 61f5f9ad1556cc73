"""org, invite, requests and keys, through a sign-in and on the database."""

import json

import pytest
from typer.testing import CliRunner

from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.cli.app import app
from setup_cli.server import config
from setup_cli.server.orgs import members
from tests.backends.team.support import sign_in_with_token
from tests.server.visitor import PASSWORD, Visitor


def run(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_the_first_admin(start_server):
    server = start_server(database=config.database_location(None))
    mistyped = run("org", "create", "acme", "--admin", "anm@example.com").stdout.strip()
    link = run("org", "create", "Acme", "--admin", "ann@example.com").stdout.strip()
    assert link.startswith(f"{server.url}/invitations/")
    assert Visitor(server).open(mistyped).status_code == 404
    Visitor(server).submit(link, password=PASSWORD)
    assert [(one.email, one.role, one.verified) for one in members.of(server.db, "acme")] == [
        ("ann@example.com", "admin", True)
    ]
    for name, admin, advice in [
        ("acme", "a@example.com", "exists"),
        ("a/b", "a@example.com", "name"),
        ("b", "", "email"),
    ]:
        with pytest.raises(MemstoreError, match=advice):
            run("org", "create", name, "--admin", admin)
    assert members.org_names(server.db) == ["acme"]


@pytest.mark.parametrize("route", ["sign-in", "database"])
def test_an_admins_day(live_server, route):
    server = live_server
    ann = server.person("ann@example.com", org="acme", admin=True)
    if route == "sign-in":
        sign_in_with_token(paths.locate(), server.url, ann.token)

    def admin(*arguments):
        return run(*arguments, *(["--database", server.config.database] if route == "database" else []))

    for name in ("bob", "eve"):
        server.post("/api/orgs/acme/requests", server.person(f"{name}@example.com"))
    assert [line.split()[0] for line in admin("requests").stdout.splitlines()] == ["bob@example.com", "eve@example.com"]
    admin("requests", "approve", "bob@example.com")
    admin("requests", "deny", "eve@example.com")
    assert json.loads(admin("requests", "list", "--json").stdout) == {"requests": []}

    link = admin("invite", "--org", "acme", "--email", "cat@example.com", "--admin").stdout.strip()
    assert "as an admin" in server.get(link).text
    assert [line.split()[:3] for line in admin("org", "members").stdout.splitlines()] == [
        ["ann@example.com", "admin", "since"],
        ["bob@example.com", "member", "since"],
        ["cat@example.com", "admin", "invited"],
    ]
    assert "Removed" in admin("org", "remove", "bob@example.com").stderr
    with pytest.raises(MemstoreError, match="last admin"):
        admin("org", "remove", "ann@example.com")

    as_key = {"Authorization": f"Bearer {admin('keys', 'create', 'ci', '--write').stdout.strip()}"}
    assert server.get("/api/me", headers=as_key).json()["orgs"] == [{"name": "acme", "role": "write"}]
    assert admin("keys", "list").stdout.split()[:2] == ["ci", "write"]
    admin("keys", "revoke", "ci")
    assert server.get("/api/me", headers=as_key).status_code == 401

    server.person("ann@example.com", org="rival", admin=True)
    with pytest.raises(UsageError, match="--org: acme, rival"):
        admin("keys", "list")
    with pytest.raises(MemstoreError, match="org"):
        admin("keys", "list", "--org", "acne")


def test_with_nowhere_to_go_it_says_so_and_makes_no_file(tmp_path):
    with pytest.raises(MemstoreError, match="memstore login"):
        run("requests")
    with pytest.raises(MemstoreError, match="no database"):
        run("requests", "--database", "typo.db")
    assert [path.name for path in tmp_path.rglob("*")] == ["home"]
