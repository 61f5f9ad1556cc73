"""A real SMTP server on a loopback port, which keeps what it is sent."""

import email
import email.policy
import re
import ssl
from contextlib import contextmanager

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.postgres import free_port


class Mailbox:
    def __init__(self, port):
        self.messages = []
        # Addresses that it takes no mail for.
        self.refused = set()
        # For ServerConfig.
        self.settings = {
            "smtp_host": "127.0.0.1",
            "smtp_port": port,
            "smtp_security": "none",
            "mail_from": "memstore@example.com",
        }

    async def handle_DATA(self, server, session, envelope):
        if self.refused.intersection(envelope.rcpt_tos):
            return "451 Try again later"
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def to(self, address):
        return [message for message in self.messages if message["To"] == address]

    def link(self, address):
        """The first link in the newest mail to this address."""
        return re.search(r"https?://\S+", self.to(address)[-1].get_content())[0]


@contextmanager
def receiving(**options):
    port = free_port()
    mailbox = Mailbox(port)
    controller = Controller(mailbox, hostname="127.0.0.1", port=port, server_hostname="localhost", **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


def secured(security, authority, name="127.0.0.1"):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return receiving(
        **({"tls_context": context} if security == "starttls" else {"ssl_context": context}),
        require_starttls=security == "starttls",
        auth_required=security == "starttls",
        auth_require_tls=security == "starttls",
        authenticator=lambda *given: AuthResult(success=given[-1].password == b"sesame", handled=False),
    )
