"""Certificates and proxies."""

import os
import select
import socket
import ssl
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from setup_cli.net import transport
from setup_cli.net.errors import Unreachable
from tests.agent import Agent
from tests.auth import scripted
from tests.backends.reme.fake import FakeReme

pytestmark = pytest.mark.real


class Tunnel(BaseHTTPRequestHandler):
    """A proxy that leads to the test's server, whatever name it is asked for."""

    def do_CONNECT(self):
        self.server.asked.append(self.path)
        with socket.create_connection(("127.0.0.1", self.server.target)) as onward:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {onward: self.connection, self.connection: onward}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@pytest.fixture
def proxy():
    with scripted.serving(ThreadingHTTPServer(("127.0.0.1", 0), Tunnel)) as proxy:
        proxy.asked, proxy.url = [], f"http://127.0.0.1:{proxy.server_port}"
        yield proxy


@pytest.fixture
def tls(tmp_path):
    """A server's context. The authority behind it is in company.pem."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "memstore.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "company.pem")
    return context


def test_a_reme_behind_https_is_reached_by_hooks_with_the_terminal_s_certificates(run, user, tls, tmp_path):
    with closing(FakeReme()) as reme:
        reme.start(tls)
        reme.notes["digest/ports.md"] = "Staging listens on 61873."
        os.environ["SSL_CERT_FILE"] = str(tmp_path / "company.pem")
        assert "Using ReMe" in run("join", f"https://127.0.0.1:{reme.port}")
        run("config", "set", "recall_timeout", "10")
        assert "61873" in Agent(user, "claude").turn("Which port?")
        run("flush")
        assert reme.said() == ["Which port?", "Done."]


def test_a_certificate_counts_only_if_a_terminal_trusted_it(run, tls, tmp_path, me):
    with scripted.running(tls) as team:
        (line,) = run("join", team.url, "--yes", expect=1).splitlines()
        assert "is not trusted" in line
        assert not team.requests
        os.environ["SSL_CERT_FILE"] = "../company.pem"
        run("join", team.url, "--yes")

        os.chdir(tmp_path)
        os.environ.update(SSL_CERT_FILE="${env:SSL_CERT_FILE}", SSLKEYLOGFILE=str(tmp_path / "keys"))
        team.expire_access_tokens()
        assert me(team, started_by_host=True) == "ada@example.com"
        assert not (tmp_path / "keys").exists()

        del os.environ["SSL_CERT_FILE"]
        assert "is not trusted" in run("whoami")
        os.environ["SSL_CERT_FILE"] = str(tmp_path / "company.pem")
        with pytest.raises(Unreachable, match="is not trusted"):
            me(team, started_by_host=True)


def test_https_to_a_plain_server(run, team):
    assert "did not answer in HTTPS" in run("join", f"https://127.0.0.1:{team.port}", "--yes", expect=1)


def test_the_terminal_s_proxy_serves_hosts_too(run, tls, proxy, tmp_path, me, team):
    os.environ.update(HTTPS_PROXY=proxy.url, SSL_CERT_FILE=str(tmp_path / "company.pem"))
    with scripted.running(tls, host="memstore.test") as remote:
        proxy.target = remote.port
        run("join", f"memstore.test:{remote.port}", "--yes")
        assert set(proxy.asked) == {f"memstore.test:{remote.port}"}
        os.environ["HTTPS_PROXY"] = team.url
        remote.expire_access_tokens()
        assert me(remote, started_by_host=True) == "ada@example.com"

        os.environ["no_proxy"] = ".test"
        assert transport._proxy_for(remote.url) is None


def test_loopback_bypasses_proxies(run, tls, proxy, tmp_path):
    os.environ.update(HTTPS_PROXY=proxy.url, ALL_PROXY=proxy.url, SSL_CERT_FILE=str(tmp_path / "company.pem"))
    with scripted.running(tls) as team:
        proxy.target = team.port
        run("join", team.url, "--yes")
    assert proxy.asked == []
