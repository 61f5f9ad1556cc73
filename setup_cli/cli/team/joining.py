"""Joining a team: sign in, settle the org, settle the projects. ReMe needs only the last."""

import os
from contextlib import suppress
from dataclasses import dataclass

from setup_cli.auth import account, coverage, pending, status
from setup_cli.auth.account import Account
from setup_cli.auth.coverage import Coverage
from setup_cli.auth.session import Session
from setup_cli.backends.team import sending
from setup_cli.base import projects
from setup_cli.base.contexts import EVERY_PROJECT, Contexts, Team
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.base.paths import Folders
from setup_cli.cli import terminal
from setup_cli.cli.team import project_choice, reme, signing_in
from setup_cli.net import addresses
from setup_cli.service import former_accounts, leave


@dataclass(frozen=True)
class Outcome:
    """The closing message of a join. Setup prints it last."""

    headline: str
    details: list[str]
    is_pending: bool = False

    def print(self) -> None:
        (terminal.warn if self.is_pending else terminal.succeed)(self.headline)
        for line in self.details:
            terminal.say_marked(("  ", ""), line)


class Joining:
    """The constructor only checks arguments; `run` contacts the server and writes."""

    def __init__(
        self,
        folders: Folders,
        server: str | None,
        org: str | None,
        patterns: list[str] | None,
        *,
        device: bool,
        yes: bool,
    ) -> None:
        self._folders, self._device, self._yes = folders, device, yes
        self._project = projects.here(folders)
        named = server or os.environ.get("MEMSTORE_URL")
        self.server = addresses.of_server(named) if named else self._remembered_server()
        self._token = _token_for(self.server, is_named=bool(named))
        self._pending = pending.load(folders, self.server)
        self._names_org = bool(org or device)
        org = org or (None if self._pending else os.environ.get("MEMSTORE_ORG"))
        self._named_org = account.org_named(org) if org else None
        self._coverage = coverage.parse(patterns) if patterns else None

    def run(self) -> Outcome:
        is_a_teams = self._pending or self.server in status.known_servers(self._folders)
        version = None if is_a_teams else reme.version_at(self._folders, self.server)
        if version is None:
            return self._join_team()
        if self._names_org:
            raise UsageError("That server is ReMe, which has no orgs and no sign-in. Leave out --org and --device.")
        details = reme.join(self._folders, self.server, self._coverage)
        return Outcome(f"Using ReMe {version} at {addresses.shown(self.server)}. It needs no sign-in.", details)

    def _join_team(self) -> Outcome:
        earlier_orgs = [known.org for known in (*self._teams(), self._pending) if known]
        if not self._coverage and not any(self._named_org in (None, org) for org in earlier_orgs):
            project_choice.require_an_answer(self._project, yes=self._yes, by_token=bool(self._token))
        who = signing_in.ensure(self._folders, self.server, self._token, device=self._device)
        former_accounts.take_contexts(self._folders, self.server, who)
        self._pending = pending.load(self._folders, self.server)
        leave.remove_others(self._folders, self.server, who.id, terminal)
        if self._pending and self._pending.person != who.id:
            self._forget_pending()
        # Not at every login, or `context remove` would never last.
        left = [org for org in who.former_orgs if org == self._named_org or not self._teams()]
        try:
            org = self._named_org or self._remembered_org(who) or self._pick_org(who)
            chosen = self._coverage or self._earlier_coverage(org)
            chosen = chosen or project_choice.choose(self._project, org, yes=self._yes, by_token=bool(self._token))
            return self._enter(who, org, chosen) if org in who.roles else self._ask_to_join(who, org, chosen)
        finally:
            self._add_former_orgs(who, left)

    def _teams(self) -> list[Team]:
        return Contexts(self._folders).teams_at(self.server)

    def _add_former_orgs(self, who: Account, orgs: list[str]) -> None:
        """Add them with no projects, so that export and forget reach the notes left there."""
        for org in sorted(set(orgs) - {team.org for team in self._teams()}):
            contexts = Contexts(self._folders)
            contexts.add(Team(self.server, org, who.id, who.email, []))
            contexts.save()
        former_accounts.take_unsent(self._folders, self.server, who)

    def _remembered_server(self) -> str:
        if known := pending.load(self._folders) or Contexts(self._folders).of(self._project):
            return known.server
        joined_reme = Contexts(self._folders).reme
        if not (servers := status.known_servers(self._folders) or ([joined_reme.server] if joined_reme else [])):
            raise UsageError("Name your team's server, as in `memstore join memstore.example.com`.")
        return servers[0] if len(servers) == 1 else terminal.select("Which server?", servers, flag="its address")

    def _remembered_org(self, who: Account) -> str | None:
        if self._pending:
            org = self._pending.org
            if org in who.roles or org in who.pending:
                return org
            self._forget_pending()
            raise MemstoreError(f"Your request to join {org} was turned down or has lapsed. {self._how_to_ask(org)}")
        current = Contexts(self._folders).of(self._project)
        joined = [team.org for team in self._teams()]
        if current and current.server == self.server:
            joined = [current.org]
        held = [org for org in joined if org in who.roles]
        if joined and not held:
            raise self._removed_from(joined[-1])
        # With several, --projects must not go to a guess.
        return held[-1] if len(held) == 1 or (held and not self._coverage) else None

    def _pick_org(self, who: Account) -> str:
        orgs = sorted(who.roles or who.pending)
        if not orgs and who.former_orgs:
            raise self._removed_from(who.former_orgs[-1])
        if not orgs:
            raise MemstoreError(f"You are in no org there yet. {self._how_to_ask('NAME')}")
        if len(orgs) > 1 and (self._yes or not terminal.can_ask()):
            raise MemstoreError(f"Your orgs there are {', '.join(orgs)}. Run it again with --org and one of them.")
        return orgs[0] if len(orgs) == 1 else terminal.select("Which org?", orgs, flag="--org")

    def _removed_from(self, org: str) -> MemstoreError:
        left = "`memstore export` still gives you your own notes."
        return MemstoreError(f"You are no longer a member of {org}. {left} {self._how_to_ask(org)}")

    def _how_to_ask(self, org: str) -> str:
        return f"To ask to join, run `memstore join {self.server} --org {org}`."

    def _earlier_coverage(self, org: str) -> Coverage | None:
        if self._pending and self._pending.org == org:
            return self._pending.coverage
        return next((Coverage(team.patterns) for team in self._teams() if team.org == org), None)

    def _forget_pending(self) -> None:
        pending.clear(self._folders)
        self._pending = None

    def _ask_to_join(self, who: Account, org: str, chosen: Coverage) -> Outcome:
        if who.is_service:
            raise MemstoreError(f"That key is for {' and '.join(who.roles)}, not {org}; use one of {org}'s keys.")
        if org in who.pending:
            headline = f"Your request to join {org} is still waiting for an admin."
            emailed = bool(self._pending and self._pending.org == org and self._pending.emailed)
            with suppress(MemstoreError):  # Asking again only sends the mail that failed, as the server will too.
                emailed = emailed or self._send_request(org)
        else:
            headline, emailed = f"You have asked to join {org}.", self._send_request(org)
        pending.save(self._folders, pending.Pending(self.server, org, who.id, chosen, emailed))
        told = "Its admins have been emailed." if emailed else "No email was sent, so tell one of its admins."
        return Outcome(f"{headline} {told}", ["Once they approve, run `memstore login`."], is_pending=True)

    def _send_request(self, org: str) -> bool:
        with Session(self._folders, self.server, started_by_host=False) as session:
            return account.ask_to_join(session, self.server, org)

    def _enter(self, who: Account, org: str, chosen: Coverage) -> Outcome:
        key = next((team.key for team in self._teams() if team.org == org), "")  # After a merge, a former account's.
        contexts, team = Contexts(self._folders), Team(self.server, org, who.id, who.email, chosen.patterns, key)
        # Saving moves `changed_at`, which keeps what was said before it from the team.
        if chosen.exactly or vars(team) not in map(vars, contexts.teams):
            contexts.add(team)
            contexts.chosen = dict.fromkeys(chosen.exactly, team.name) | contexts.chosen
            if chosen == coverage.only(self._project):
                contexts.note_chooser(projects.at(self._folders, os.getcwd()))
            contexts.save()
        former_accounts.take_unsent(self._folders, self.server, who)
        if self._pending and self._pending.org == org:
            self._forget_pending()

        details = [f"The team's memory is used in {project_choice.describe(contexts, team)}."]
        if EVERY_PROJECT not in team.patterns:
            is_only_one = len(contexts.teams) == 1 and not contexts.reme
            details.append("Other projects stay " + ("local." if is_only_one else "as they were."))
        details.append("What memstore already holds on this machine is not uploaded.")
        current = contexts.of(self._project)
        if current is None or current.key != team.key:
            where = contexts.name_of(self._project)
            details.append(f"This project's context is {where}; `memstore context use {org}` changes that.")
        else:
            try:
                sending.refresh(self._folders, team, projects.at(self._folders, os.getcwd()))
            except MemstoreError as error:
                details.append(f"Its memories for this project could not be fetched yet: {error}")
        return Outcome(f"You are in {org}.", details)


def _token_for(server: str, *, is_named: bool) -> str | None:
    """Return MEMSTORE_TOKEN. Raise unless it is plainly meant for this server."""
    token, its_server = os.environ.get("MEMSTORE_TOKEN", "").strip(), os.environ.get("MEMSTORE_URL")
    if token and not is_named:
        raise UsageError("MEMSTORE_TOKEN needs its server: name it, or set MEMSTORE_URL.")
    if token and its_server and addresses.of_server(its_server) != server:
        raise UsageError(f"MEMSTORE_TOKEN belongs to the server in MEMSTORE_URL, not to {server}; unset one of them.")
    return token or None
