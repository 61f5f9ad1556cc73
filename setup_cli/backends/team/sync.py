"""Talks to a team's server: sends the outbox and refreshes the local copy."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from setup_cli.auth.session import Session
from setup_cli.backends import team as team_files
from setup_cli.backends.outbox import QueuedWrite
from setup_cli.backends.team import copy, names, status
from setup_cli.backends.team.api import Api, Busy, NotAMember, Refused
from setup_cli.backends.team.outbox import Outbox
from setup_cli.base import contexts, files
from setup_cli.base.locks import held
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.net.errors import SignInNeeded, Unreachable

_REST_AFTER_FAILURE_SECONDS = 10


@dataclass(frozen=True)
class WaitPolicy:
    """How long a process can afford to wait, and whose environment it runs in."""

    started_by_host: bool
    timeout: float
    # For another process that is sending, or for a server that said Retry-After.
    lock_timeout: float
    # Whether a failure moments ago is reason enough not to try.
    rests: bool


TERMINAL = WaitPolicy(started_by_host=False, timeout=10, lock_timeout=5, rests=False)
FLUSH = WaitPolicy(started_by_host=False, timeout=30, lock_timeout=90, rests=False)
WORKER = WaitPolicy(started_by_host=True, timeout=15, lock_timeout=20, rests=True)
AGENT_WAITING = WaitPolicy(started_by_host=True, timeout=3, lock_timeout=1, rests=True)


class Link:
    """It lasts for one command or tool call, which waits for a failing server only once."""

    def __init__(self, folders: Folders, team: contexts.Team, policy: WaitPolicy) -> None:
        self._folders = folders
        self._team = team
        self._policy = policy
        self._outbox = Outbox(folders, team.key)
        self._failure: Unreachable | None = None

    @contextmanager
    def api(self) -> Iterator[Api]:
        folders, team = self._folders, self._team
        if not contexts.is_signed_in(folders, team):
            raise SignInNeeded(f"Nobody is signed in to {team.server}. Run `memstore login`.")
        if self._failure:
            raise self._failure
        if wait := status.seconds_to_wait(folders, team, only_if_server_asked=True):
            raise Busy(team.server, wait)
        if self._policy.rests and status.seconds_to_wait(folders, team, only_if_server_asked=False):
            raise Unreachable(status.of(folders, team).problem)
        try:
            with Session(folders, team.server, started_by_host=self._policy.started_by_host) as session:
                yield Api(folders, session, team, self._policy.timeout)
        except Busy as busy:
            status.record_failure(folders, team, str(busy), wait=busy.seconds, server_asked=True)
            raise
        except Unreachable as error:
            self._failure = error
            status.record_failure(folders, team, str(error), wait=_REST_AFTER_FAILURE_SECONDS)
            raise
        except (NotAMember, SignInNeeded) as error:
            copy.remove(folders, team)
            status.record_failure(folders, team, str(error))
            raise
        status.record_success(folders, team)

    def release_reports(self) -> None:
        if self._outbox.held.paths():
            with held(team_files.lock_path(self._folders, self._team.key), self._policy.lock_timeout):
                self._outbox.release(everything=True)

    def flush(self, projects: Sequence[Sequence[str]] = ()) -> None:
        """An exchange that also takes the reports which are not due yet."""
        self.release_reports()
        if self._outbox.held.paths():  # There was no room for them.
            self.exchange()
            self.release_reports()
        self.exchange(projects)

    def exchange(self, projects: Sequence[Sequence[str]] = ()) -> Counter[str]:
        """Send all that waits, then refresh these projects (each by its names). Returns the counts of what was put."""
        deadline = time.monotonic() + self._policy.lock_timeout
        counts: Counter[str] = Counter()
        least_pause = 0.1
        while projects or self._outbox.waiting.paths():
            try:
                with (
                    held(team_files.lock_path(self._folders, self._team.key), self._policy.lock_timeout),
                    self.api() as api,
                ):
                    for path in self._outbox.waiting.paths():
                        counts += self._send(api, self._outbox.waiting.read(path))
                        files.remove(path)
                        deadline = time.monotonic() + self._policy.lock_timeout
                    for project in projects:
                        names.note_use(self._folders, self._team, project[0])
                        copy.refresh(self._folders, self._team, api, list(project))
                    projects = ()
            except Busy as busy:
                pause = max(busy.seconds, least_pause)
                if time.monotonic() + pause >= deadline:
                    raise
                time.sleep(pause)
                least_pause = min(least_pause * 2, 2)
        return counts

    def _send(self, api: Api, letter: QueuedWrite) -> Counter[str]:
        if "body" not in letter:
            self._outbox.refused.add({**letter, "reason": "A queued file was damaged."})
            return Counter()
        try:
            answer = api.call(letter["operation"], letter["body"])
            return Counter(answer if isinstance(answer, dict) else {})
        except Refused as refusal:
            episodes = letter["body"].get("episodes", ())
            if isinstance(refusal, NotAMember):
                copy.remove(self._folders, self._team)
            elif len(episodes) > 1 and not letter["body"].get("replacing"):  # Only the one at fault is to be set aside.
                singly = ({**letter, "body": {**letter["body"], "episodes": [episode]}} for episode in episodes)
                return sum((self._send(api, each) for each in singly), Counter())
            self._outbox.refused.add({**letter, "reason": str(refusal)})
            return Counter()


def refresh(folders: Folders, team: contexts.Team, project: Project) -> None:
    Link(folders, team, TERMINAL).flush([project.names])
