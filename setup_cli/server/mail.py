"""Plain-text mail by SMTP, over a connection whose certificate is verified."""

import logging
import smtplib
import ssl
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from urllib.parse import urlsplit

from setup_cli.base.text import one_line
from setup_cli.server import logs
from setup_cli.server.config import ServerConfig
from setup_cli.server.errors import Refusal

_TIMEOUT_SECONDS = 10


class MailFailed(Refusal):
    def __init__(self, reason: str) -> None:
        super().__init__(502, "mail_failed", f"The mail was not sent: {reason}. Tell whoever runs the server.")


class Mailer:
    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        self.is_configured = bool(config.smtp_host)

    def send(self, to: str, subject: str, text: str) -> None:
        """Send a mail, or raise MailFailed. It blocks, so call it outside any transaction."""
        if not self.is_configured:
            raise MailFailed("no mail server is set up")
        try:
            self._deliver(to, subject, text)
        except (OSError, ValueError) as error:
            logs.event("mail_failed", logging.ERROR, reason=_reason(error))
            raise MailFailed(_reason(error)) from error

    def _deliver(self, to: str, subject: str, text: str) -> None:
        config = self._config
        own_name = urlsplit(config.public_url).hostname
        message = EmailMessage()
        message["From"] = config.mail_from
        message["To"] = to
        message["Subject"] = one_line(subject)
        message["Date"] = formatdate(usegmt=True)
        message["Message-ID"] = make_msgid(domain=own_name)
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(text)

        place = (config.smtp_host, config.smtp_port, own_name)
        if config.smtp_security == "tls":
            smtp: smtplib.SMTP = smtplib.SMTP_SSL(
                *place, timeout=_TIMEOUT_SECONDS, context=ssl.create_default_context()
            )
        else:
            smtp = smtplib.SMTP(*place, timeout=_TIMEOUT_SECONDS)
        with smtp:
            if config.smtp_security == "starttls":
                smtp.starttls(context=ssl.create_default_context())
            if config.smtp_user:
                smtp.login(config.smtp_user, config.smtp_password)
            smtp.send_message(message, to_addrs=[to])


def _reason(error: Exception) -> str:
    """Describe the failure in our own words, since a mail server's reply may quote the message."""
    reasons = (
        (ssl.SSLCertVerificationError, "the mail server's certificate is not trusted"),
        (smtplib.SMTPAuthenticationError, "the mail server refused the user name or password"),
        (smtplib.SMTPNotSupportedError, "the mail server does not offer STARTTLS, sign-in or such addresses"),
        ((smtplib.SMTPRecipientsRefused, ValueError), "the address was refused"),
        (smtplib.SMTPResponseException, f"the mail server answered {getattr(error, 'smtp_code', '')}"),
    )
    return next((text for kind, text in reasons if isinstance(error, kind)), "the mail server cannot be reached")
