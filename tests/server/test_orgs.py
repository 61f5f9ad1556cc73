def test_me(server):
    ann = server.person("ann@example.com", org="acme", admin=True)
    assert server.get("/api/me", ann).json()["orgs"] == [{"name": "acme", "role": "admin"}]


def test_live(live_server):
    assert live_server.get("/api/me", live_server.key("acme")).json()["kind"] == "service"
