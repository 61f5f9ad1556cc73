"""Mail, against a real SMTP server."""

import pytest
import trustme

from setup_cli.server.config import ServerConfig
from setup_cli.server.mail import Mailer, MailFailed
from tests.postgres import free_port
from tests.server.mailbox import secured


def send(mailbox, security, password="sesame"):
    settings = {**mailbox.settings, "smtp_security": security, "smtp_user": "me", "smtp_password": password}
    config = ServerConfig(public_url="https://memstore.test", database="", **settings)
    Mailer(config).send("zoe@example.com", "Café\r\nBcc: eve@example.com", "Zoë\n.\nend")


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_goes_encrypted_and_signed_in(authority, security):
    with secured(security, authority) as mailbox:
        send(mailbox, security)
        with pytest.raises(MailFailed, match="user name or password"):
            send(mailbox, security, "wrong")
    [message] = mailbox.messages
    assert (message["Subject"], message["Bcc"]) == ("Café Bcc: eve@example.com", None)
    assert message.get_content().splitlines() == ["Zoë", ".", "end"]


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_bad_certificate_stops_it(authority, security):
    for issuer, name in ((trustme.CA(), "127.0.0.1"), (authority, "other.example.com")):
        with secured(security, issuer, name) as mailbox, pytest.raises(MailFailed, match="certificate"):
            send(mailbox, security)


def test_it_never_falls_back_to_plain_text(mailbox):
    with pytest.raises(MailFailed, match="STARTTLS"):
        send(mailbox, "starttls")
    assert mailbox.messages == []


def test_when_mail_is_down_no_link_is_left_and_a_request_is_mailed_later(start_server, mailbox):
    down, up = start_server(**mailbox.settings | {"smtp_port": free_port()}), start_server(**mailbox.settings)
    ann, bob = down.person("ann@example.com", org="acme", admin=True), down.person("bob@example.com")
    reply = down.post("/api/orgs/acme/invitations", ann, json={"email": "cat@example.com"})
    assert (reply.status_code, reply.json()["error"]) == (502, "mail_failed")
    assert down.get("/api/orgs/acme/members", ann).json()["invited"] == []
    assert down.post("/api/orgs/acme/requests", bob).json() == {"emailed": False}
    assert up.post("/api/orgs/acme/requests", bob).json() == {"emailed": True}
    assert len(mailbox.to(ann.email)) == 1
