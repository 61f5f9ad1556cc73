import pytest

from setup_cli.auth import coverage
from setup_cli.base.errors import MemstoreError
from setup_cli.net import addresses

REMOTE, LOOPBACK = "https://memstore.example.com", "http://127.0.0.1:8000"


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("memstore.example.com", REMOTE),
        (" HTTPS://Memstore.Example.com:443/mcp/ ", REMOTE),
        ("memstore.example.com/?from=mail#top", REMOTE),
        ("example.com:8443/memory/mcp", "https://example.com:8443/memory"),
        ("127.0.0.1:8000", LOOPBACK),
        ("http://[::1]:8000/", "http://[::1]:8000"),
        ("bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_a_server_has_one_spelling(given, stored):
    assert addresses.of_server(given) == stored


@pytest.mark.parametrize(
    "given",
    ["", "http://example.com", "http://localhost.example.com", "ftp://example.com", "a b", "x:port", "me:pw@x.example"],
)
def test_what_is_no_server_s_address(given):
    with pytest.raises(MemstoreError) as refusal:
        addresses.of_server(given)
    assert "pw" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        None,
        "http://id.example.com/token",
        "file:///tmp/page",
        "javascript:void(0)",
        "--new-window",
        "https://me@id.example.com/",
        "https://id.example.com\\.example.org/",
        "https://id.example.com/\x1b[2J",
        "https://id.example.com:port/",
        *(f"https://{host}/" for host in ("localhost", "localhost.", "app.localhost", "127.0.0.1", "127.1", "0.0.0.0")),
        *(f"https://{host}/" for host in ("[::1]", "[::ffff:7f00:1]", "2130706433", "0x7f000001", "%6cocalhost")),
    ],
)
def test_what_a_remote_server_may_not_name(url):
    with pytest.raises(MemstoreError):
        addresses.checked(url, REMOTE, "endpoint")


@pytest.mark.parametrize(
    ("url", "server"), [("https://id.example.org/a?b=c", REMOTE), ("http://localhost:1/", LOOPBACK)]
)
def test_what_a_server_may_name(url, server):
    assert addresses.checked(url, server, "endpoint") == url


@pytest.mark.parametrize(
    "given", ["github.com/acme", "GitHub.com/Acme/*", "https://github.com/acme/", "git@github.com:acme"]
)
def test_a_remote_s_prefix_has_one_spelling(given):
    assert coverage.parse([given]).patterns == ["github.com/acme"]


def test_folders_all_and_none(home):
    (home / "work").mkdir()
    assert coverage.parse(["~/work/", "home/work/*", "ALL", "none"]).patterns == [str(home.resolve() / "work"), "all"]


@pytest.mark.parametrize("given", ["", "acme", "acme/web", "/no/such/folder", "github.com/a*e", "both.example"])
def test_an_unclear_pattern_is_refused(given, tmp_path):
    (tmp_path / "both.example").mkdir()
    with pytest.raises(MemstoreError):
        coverage.parse([given])
