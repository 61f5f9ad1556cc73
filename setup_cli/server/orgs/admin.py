"""An admin's actions on an org, for the API, the pages and `--database`. Each returns the API's reply."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from setup_cli.memory.database import Database
from setup_cli.memory.learning import policy, schema, sharing
from setup_cli.server import limits
from setup_cli.server.errors import Refusal
from setup_cli.server.identity import expiry, people
from setup_cli.server.identity.hashed_secrets import new_secret
from setup_cli.server.orgs import emails, invitations, keys, mail_queue, members, requests
from setup_cli.server.orgs.invitations import Invitation
from setup_cli.server.state import State

Json = dict[str, Any]

# In the place of an admin's id: whoever holds the database.
OPERATOR = ""
_INVITATIONS_AN_HOUR = 200
_POLICIES = {"learning": (policy.ON, policy.OWN, policy.OFF), "review": (policy.ON, policy.OFF)}


class OrgAdmin:
    def __init__(self, state: State, org: str, actor: str, db: Database | None = None) -> None:
        """`db` is the one that admitted the actor, and so checks at each commit that they are still signed in."""
        self._state = state
        self._db = db or state.storage.database()
        self._server = state.config.public_url
        self._org = org
        self._actor = actor

    def create_org(self, admin_email: str) -> Json:
        """Create the org and invite its first admin. Until they accept, a repeat gives a new link."""
        email = people.address(admin_email)
        members.create_org(self._db, self._org)
        if members.of(self._db, self._org):
            raise Refusal(409, "name_taken", f"{self._org} exists. To add an admin, use `memstore invite --admin`.")
        invitation = Invitation(self._org, email, members.ADMIN, proves_address=True)
        secret = new_secret(invitations.PREFIX)
        with self._db.transaction():
            members.lock_org(self._db, self._org)
            for earlier in invitations.open_in(self._db, self._org):
                invitations.withdraw(self._db, self._org, earlier["email"])
            invitations.create(self._db, secret, invitation, self._actor)
        return self._described(invitation, self._link(secret))

    def invite(self, email: str, role: str) -> Json:
        is_mailed, is_operator = self._state.mailer.is_configured, self._actor == OPERATOR
        invitation = Invitation(self._org, people.address(email), role, proves_address=is_mailed or is_operator)
        if not is_operator:
            limits.throttle(self._db, f"invitations:{self._org}", _INVITATIONS_AN_HOUR, expiry.HOUR)
        secret = new_secret(invitations.PREFIX)
        if is_mailed:  # First, so that a mail which fails leaves the earlier invitation as it is.
            self._state.mailer.send(invitation.email, *emails.invitation(invitation, self._link(secret), self._server))
        with self._still_an_admin():
            invitations.create(self._db, secret, invitation, self._actor)
        # A mailed link proves the address, so the admin must never see it.
        return self._described(invitation, None if is_mailed else self._link(secret))

    def list_members(self) -> Json:
        return {
            "members": [asdict(member) for member in members.of(self._db, self._org)],
            "invited": invitations.open_in(self._db, self._org),
        }

    def remove_member(self, who: str) -> Json:
        """Remove a member, or withdraw the invitation of someone who has yet to accept."""
        with self._db.transaction():
            members.lock_org(self._db, self._org)
            is_member = any(member.matches(who) for member in members.of(self._db, self._org))
            if not is_member and invitations.withdraw(self._db, self._org, who):
                return {"removed": [], "their_keys": []}
            all_keys = keys.of(self._db, self._org)
            removed = [member.id for member in members.remove(self._db, self._org, who)]
        their_keys = [key.name for key in all_keys if key.created_by in removed]
        return {"removed": removed, "their_keys": their_keys}

    def list_requests(self) -> Json:
        return {"requests": [asdict(request) for request in requests.to_org(self._db, self._org)]}

    def decide_request(self, who: str, approve: bool) -> Json:
        request = requests.decide(self._db, self._org, who, approve=approve)
        if approve:
            mail_queue.tell_of_approval(self._state, request)
        return asdict(request)

    def create_key(self, name: str, access: str) -> Json:
        with self._still_an_admin():
            key, secret = keys.create(self._db, self._org, name, access, self._actor)
        return {**asdict(key), "secret": secret}

    def list_keys(self) -> Json:
        return {"keys": [asdict(key) for key in keys.of(self._db, self._org)]}

    def revoke_key(self, name: str) -> Json:
        keys.revoke(self._db, self._org, name)
        return {}

    def set_policy(self, name: str, value: str) -> Json:
        if name == "schema":
            schema.parse(value)
        elif value not in _POLICIES.get(name, ()):
            message = "Set `learning` to on, own or off, `review` to on or off, or `schema` to a file."
            raise Refusal(422, "invalid", message)
        with self._db.transaction():
            policy.store(self._db, self._org, name, value)
            sharing.rebuild_all(self._db, self._org)
        return {}

    @contextmanager
    def _still_an_admin(self) -> Iterator[None]:
        """Lock the org and recheck the role, so that a new secret cannot slip past its maker's removal."""
        with self._db.transaction():
            members.lock_org(self._db, self._org)
            if self._actor != OPERATOR and members.roles_of(self._db, self._actor).get(self._org) != members.ADMIN:
                raise Refusal(403, "forbidden", f"Only an admin of {self._org} can do that.")
            yield

    def _link(self, secret: str) -> str:
        return f"{self._server}/invitations/{secret}"

    def _described(self, invitation: Invitation, link: str | None) -> Json:
        return {**asdict(invitation), "link": link, "days": invitations.DAYS}
