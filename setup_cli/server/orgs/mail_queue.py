"""Queues mail about requests to join until it is sent, since nobody who sees it fail could resend it.

A link with a secret is never queued: it is sent at once, or fails in front of whoever asked.
"""

import logging
import secrets
import threading

from setup_cli.base import log
from setup_cli.memory.database import Database
from setup_cli.server import logs
from setup_cli.server.identity import expiry
from setup_cli.server.mail import MailFailed
from setup_cli.server.orgs import emails, members, requests
from setup_cli.server.state import State

REST_SECONDS = 30.0
_KEPT_SECONDS = 7 * expiry.DAY
# After this, a replica that began to send a mail is taken to have died.
_HOLD_SECONDS = 5 * expiry.MINUTE


def tell_admins(state: State, request: requests.JoinRequest) -> bool:
    """Mail each admin once, however often it is called. Return whether any has been told."""
    if not state.mailer.is_configured:
        return False
    db = state.storage.database()
    _queue_for_admins(state, db, request)
    _send(state, db, "request_id = ?", request.id)
    unsent = db.execute("SELECT recipient FROM unsent_mail WHERE request_id = ?", [request.id])
    return bool(_admins(db, request.org) - {recipient for (recipient,) in unsent})


def tell_of_approval(state: State, request: requests.JoinRequest) -> None:
    if state.mailer.is_configured:
        db = state.storage.database()
        mail_id = _queue(db, request.org, None, request.email, emails.approval(request, state.config.public_url))
        _send(state, db, "id = ?", mail_id)


def retry_until(stop: threading.Event, state: State) -> None:
    """Run `catch_up` in a loop. Every replica does, and they share the mail through the database."""
    while not stop.wait(REST_SECONDS):
        try:
            catch_up(state)
        except Exception as error:
            logs.event("mail_failed", logging.ERROR, reason=log.describe(error))


def catch_up(state: State) -> None:
    """Sends what is due, and tells of requests that were made while the server had no mail."""
    db = state.storage.database()
    for request in requests.unmailed(db):
        _queue_for_admins(state, db, request)
    _send(state, db, "due_at <= ?", expiry.now())


def _admins(db: Database, org: str) -> set[str]:
    return {member.email for member in members.of(db, org) if member.role == members.ADMIN}


def _queue_for_admins(state: State, db: Database, request: requests.JoinRequest) -> None:
    with db.transaction():
        if requests.claim_mailing(db, request):
            for email in _admins(db, request.org):
                _queue(db, request.org, request.id, email, emails.request_to_join(request, state.config.public_url))


def _queue(db: Database, org: str, request_id: str | None, recipient: str, mail: tuple[str, str]) -> str:
    mail_id, now = secrets.token_hex(12), expiry.now()
    db.execute(
        "INSERT INTO unsent_mail (id, org, request_id, recipient, subject, text, queued_at, due_at, held_until) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)",
        [mail_id, org, request_id, recipient, *mail, now, now],
    )
    return mail_id


def _send(state: State, db: Database, condition: str, value: object) -> None:
    for (mail_id,) in db.execute(f"SELECT id FROM unsent_mail WHERE {condition} ORDER BY queued_at", [value]):
        _drop_if_stale(db, mail_id)
        now = expiry.now()
        for recipient, subject, text, queued_at in db.execute(
            "UPDATE unsent_mail SET held_until = ? WHERE id = ? AND held_until <= ? "
            "RETURNING recipient, subject, text, queued_at",
            [now + _HOLD_SECONDS, mail_id, now],
        ):
            try:
                state.mailer.send(recipient, subject, text)
            except MailFailed:
                due_at = now + min(now - queued_at, expiry.HOUR)  # Each wait doubles, up to an hour.
                db.execute("UPDATE unsent_mail SET held_until = 0, due_at = ? WHERE id = ?", [due_at, mail_id])
            else:
                db.execute("DELETE FROM unsent_mail WHERE id = ?", [mail_id])


def _drop_if_stale(db: Database, mail_id: str) -> None:
    """Delete the mail if its request is decided, it is an approval over a week old, or its recipient has left."""
    db.execute(
        "DELETE FROM unsent_mail WHERE id = ? AND ("
        "  (request_id IS NULL AND queued_at < ?)"
        "  OR (request_id IS NOT NULL AND request_id NOT IN (SELECT id FROM join_requests WHERE denied = 0))"
        "  OR recipient NOT IN (SELECT email FROM members JOIN people ON people.id = person_id"
        "    WHERE members.org = unsent_mail.org))",
        [mail_id, expiry.now() - _KEPT_SECONDS],
    )
