"""Calls to a team server's memory routes, with each failure sorted by what can be done about it."""

import time
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote

import httpx

from setup_cli.auth.session import Session
from setup_cli.backends.team import names
from setup_cli.base.contexts import Team
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.text import condensed
from setup_cli.net import addresses
from setup_cli.net.errors import SignInNeeded, Unreachable, unexpected
from setup_cli.net.transport import document

MAX_WAIT_SECONDS = 3600
_NEWER_OPERATIONS = ("move", "preview", "browse", "facets", "complete", "revise", "recalls", "cut")


class Refused(MemstoreError):
    """Sending the same again will not help."""


class Outdated(Refused):
    """The server does not have the operation."""


class NotAMember(Refused):
    pass


class Busy(Unreachable):
    def __init__(self, server: str, seconds: float) -> None:
        place = addresses.shown(server)
        super().__init__(f"{place} is busy, and asks to be left alone for {max(round(seconds), 1)} s.")
        self.seconds = seconds


def call(folders: Folders, session: Session, team: Team, timeout: float, operation: str, body: dict[str, Any]) -> Any:
    response = session.request(
        "POST",
        f"/api/orgs/{quote(team.org, safe='')}/memory/{operation}",
        json=_screened(folders, team, body),
        # Work is never stored under someone who signed in after it was queued.
        headers={"Memstore-Person": team.person},
        timeout=timeout,
    )
    answer = document(response)
    # A captive portal answers 200 too, and that must not pass for an acknowledgement.
    if response.status_code == 200 and "result" in answer:
        return answer["result"]
    code, message = answer.get("error"), condensed(str(answer.get("message", "")), 300)
    if response.status_code == 429 or "Retry-After" in response.headers:
        raise Busy(team.server, _retry_after(response))
    if code == "not_a_member":
        raise NotAMember(f"{team.email} is not a member of {team.name}. Ask one of its admins.")
    if code == "other_person":
        raise SignInNeeded(f"Someone other than {team.email} is signed in. Run `memstore login`.")
    if response.status_code == 413 or (code and response.status_code in (400, 403, 422)):
        raise Refused(f"{team.name} refused it: {message or 'it is too large.'}")
    if response.status_code in (404, 405) and operation in _NEWER_OPERATIONS:
        raise Outdated(f"{team.name} runs an older memstore, which cannot {operation}. Ask its operator to upgrade.")
    raise unexpected(addresses.shown(team.server), response.status_code)


def _screened(folders: Folders, team: Team, body: dict[str, Any]) -> dict[str, Any]:
    screened = dict(body)
    if body.get("projects"):
        screened["projects"] = names.disclosable(folders, team, body["projects"])
    for part in body.keys() & {"selection", "filter"}:
        screened[part] = _screened(folders, team, body[part])
    return screened


def _retry_after(response: httpx.Response) -> float:
    given, sent_at = response.headers.get("Retry-After", ""), response.headers.get("Date")
    try:
        # A date is by the server's clock, from which this machine's may be far off.
        now = parsedate_to_datetime(sent_at).timestamp() if sent_at and not given.isdecimal() else time.time()
        seconds = int(given) if given.isdecimal() else parsedate_to_datetime(given).timestamp() - now
    except (ValueError, OverflowError):
        seconds = 30
    return min(max(seconds, 0), MAX_WAIT_SECONDS)
