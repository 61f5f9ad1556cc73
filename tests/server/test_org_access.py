"""Every route of the app against everyone who must be kept out, taken from the app's own table."""

import re

from fastapi.routing import iter_route_contexts

from setup_cli.server.orgs import link_pages, members
from tests.server.visitor import PASSWORD, Visitor

ORG_TABLES = ("orgs", "members", "invitations", "join_requests", "service_keys", "policies")
# Enough to make any admin's route succeed.
BODY = {"who": "victim@example.com", "approve": True, "email": "new@example.com", "access": "read"}
BODY |= {"name": "learning", "value": "on"}

FOR_ANY_CALLER = {("GET", "/api/me")}
FOR_ANY_PERSON = {("POST", "/api/orgs/{org}/requests")}


def api_routes(server):
    routes = [route for route in iter_route_contexts(server.app.routes) if route.path.startswith("/api/")]
    return {(method, route.path) for route in routes for method in route.methods}


def admin_routes(server):
    """A new route counts as an admin's until this file says otherwise."""
    return {route for route in api_routes(server) - FOR_ANY_CALLER - FOR_ANY_PERSON if "/memory/" not in route[1]}


def call(server, route, who, org="acme", **options):
    method, path = route
    path = re.sub(r"{[^}]+}", "x", path.replace("{org}", org))
    reply = server.request(method, path, who, **{"json": BODY, **options})
    return reply.status_code, reply.json().get("error")


def contents(server):
    return [server.db.execute(f"SELECT * FROM {table}") for table in ORG_TABLES]


def test_every_api_route_needs_a_token_of_the_person_named(server):
    ann = server.person("ann@example.com", org="acme", admin=True, password=PASSWORD)
    session_cookies = Visitor(server).sign_in(ann.email).open("/").request.headers["cookie"]
    assert api_routes(server) > FOR_ANY_CALLER | FOR_ANY_PERSON
    for route in api_routes(server):
        for header in ("", "Bearer", "Bearer msk_x", f"Basic {ann.token}", f"Bearer {ann.refresh_token}"):
            headers = {"Authorization": header, "Cookie": session_cookies}
            assert call(server, route, None, headers=headers) == (401, "sign_in"), (route, header)
        assert call(server, route, ann, headers={"Memstore-Person": "p_other"}) == (409, "other_person"), route


def test_only_the_orgs_own_admins_pass_an_admins_route(server):
    ann = server.person("ann@example.com", org="acme", admin=True)
    removed = server.person("gone@example.com", org="acme", admin=True)
    server.remove(removed, "acme")
    waiting = server.person("victim@example.com")
    server.post("/api/orgs/acme/requests", waiting)
    refused = [
        (server.person("bob@example.com", org="acme"), "forbidden"),
        *((server.key("acme", access), "forbidden") for access in ("read", "write", "read-write")),
        (server.person("eve@example.com", org="rival", admin=True), "not_a_member"),
        (server.key("rival"), "not_a_member"),
        (removed, "not_a_member"),
        (waiting, "not_a_member"),
    ]
    before = contents(server)
    for route in admin_routes(server):
        for who, code in refused:
            assert call(server, route, who) == (403, code), (route, who.email)
        assert call(server, route, ann, org="absent") == (403, "not_a_member"), route
    for route in FOR_ANY_PERSON:
        assert call(server, route, refused[5][0]) == (403, "forbidden")
    assert contents(server) == before

    # In this order a key is made before it is revoked, and the victim let in before being removed.
    in_order = sorted(admin_routes(server), key=lambda route: (route[1].endswith(("revoke", "remove")), route))
    assert [call(server, route, ann)[1] for route in in_order] == [None] * len(in_order)


def test_no_page_of_an_org_is_for_an_outsider(server):
    ann = server.person("ann@example.com", org="acme", admin=True)
    server.post("/api/orgs/acme/requests", server.person("victim@example.com"))
    [request] = server.get("/api/orgs/acme/requests", ann).json()["requests"]
    server.person("eve@example.com", org="rival", admin=True, password=PASSWORD)
    server.remove(server.person("gone@example.com", org="acme", admin=True, password=PASSWORD), "acme")
    outsiders = [Visitor(server), *(Visitor(server).sign_in(f"{name}@example.com") for name in ("eve", "gone"))]
    before = contents(server)
    for route in link_pages.router.routes:
        path = route.path.format(org="acme", request_id=request["id"], secret="guess")
        for outsider in outsiders:
            page = outsider.submit(path, answer="approve") if "POST" in route.methods else outsider.open(path)
            assert page.status_code in (403, 404) or page.url.path == "/sign-in", path
            assert "victim" not in page.text
        assert server.request(*route.methods, path, ann).status_code in (303, 403, 404), "a token is not a session"
    assert contents(server) == before
    assert [member.email for member in members.of(server.db, "acme")] == [ann.email]
