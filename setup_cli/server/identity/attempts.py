"""Rate limits on signing in, shared by all replicas."""

import ipaddress

from fastapi import Request

from setup_cli.memory.database import Database
from setup_cli.server.identity.expiry import HOUR, MINUTE
from setup_cli.server.limits import refund, reset, throttle, uses


def count_password(request: Request, db: Database, email: str) -> None:
    client = _client(request)
    throttle(db, f"password-from:{client}", 100, 15 * MINUTE)
    # This one comes first and is lower, so that one stranger cannot lock the owner out.
    throttle(db, f"password-for:{email}:{client}", 10, 15 * MINUTE, about=email)
    throttle(db, f"password-for:{email}", 40, 15 * MINUTE, about=email)


def password_was_right(request: Request, db: Database, email: str) -> None:
    client = _client(request)
    refund(db, f"password-from:{client}")
    refund(db, f"password-for:{email}:{client}")


def end_lockout(request: Request, db: Database, email: str) -> None:
    """Forget the guesses at this account's old password. Those at other accounts still count."""
    client = _client(request)
    refund(db, f"password-from:{client}", uses(db, f"password-for:{email}:{client}"))
    reset(db, about=email)


def count_mail(request: Request, db: Database, email: str) -> None:
    throttle(db, f"link-from:{_client(request)}", 60, HOUR)
    throttle(db, f"link-to:{email}", 5, HOUR)


def mail_failed(db: Database, email: str) -> None:
    refund(db, f"link-to:{email}")


def count_user_code(request: Request, db: Database, person_id: str) -> None:
    throttle(db, f"user-code-by:{person_id}", 20, 15 * MINUTE)
    throttle(db, f"user-code-from:{_client(request)}", 200, 15 * MINUTE)


def count_start(request: Request, db: Database, what: str) -> None:
    """Count a request that stores a row: a registration, a device code, a visit to the OpenID provider."""
    throttle(db, f"{what}-from:{_client(request)}", 120, HOUR)


def _client(request: Request) -> str:
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    # One subscriber has a whole /64.
    return str(address.ipv4_mapped or ipaddress.IPv6Network((address, 64), strict=False))
