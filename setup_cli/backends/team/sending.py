"""Talks to a team's server: sends the outbox and refreshes the local copy."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from setup_cli.auth.session import Session
from setup_cli.backends import team as team_files
from setup_cli.backends.outbox import QueuedWrite
from setup_cli.backends.team import api, copy, names
from setup_cli.backends.team.api import Busy, NotAMember, Refused
from setup_cli.backends.team.outbox import Outbox
from setup_cli.base import contexts, files
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.net.errors import SignInNeeded, Unreachable

# After a failed send, hooks' workers and tool calls leave the server alone for so long.
_RETRY_SECONDS = 10


@dataclass(frozen=True)
class WaitPolicy:
    """How long a process can afford to wait, and whose environment it runs in."""

    started_by_host: bool
    timeout: float
    # For another process that is sending, or for a server that said Retry-After.
    lock_timeout: float


TERMINAL = WaitPolicy(started_by_host=False, timeout=10, lock_timeout=5)
FLUSH = WaitPolicy(started_by_host=False, timeout=30, lock_timeout=90)
WORKER = WaitPolicy(started_by_host=True, timeout=15, lock_timeout=20)
AGENT_WAITING = WaitPolicy(started_by_host=True, timeout=3, lock_timeout=1)


class Link:
    """The connection of one command or tool call, which waits for a failing server only once."""

    def __init__(self, folders: Folders, team: contexts.Team, policy: WaitPolicy) -> None:
        self._folders = folders
        self._team = team
        self._policy = policy
        self._outbox = Outbox(folders, team.key)
        self._failure: Unreachable | None = None

    @contextmanager
    def connected(self) -> Iterator[copy.Call]:
        """Open a session, and record how it went. The copy is deleted if the person has lost access."""
        # A login may have moved the context to a merged account since this process read it.
        self._team = contexts.Contexts(self._folders).with_key(self._team.key) or self._team
        folders, team = self._folders, self._team
        if not contexts.is_signed_in(folders, team):
            raise SignInNeeded(f"Nobody is signed in to {team.server}. Run `memstore login`.")
        if self._failure:
            raise self._failure
        last = files.read_json(team_files.failure_path(folders, team.key))
        # A clock that has stepped back must not prolong the wait.
        if 0 <= (elapsed := time.time() - last.get("at", 0)) < last.get("wait", 0):
            if last.get("server_asked"):
                raise Busy(team.server, last["wait"] - elapsed)
            if self._policy.started_by_host:  # Only a person at a terminal tries again at once.
                raise Unreachable(last.get("problem"))
        try:
            with Session(folders, team.server, started_by_host=self._policy.started_by_host) as session:
                yield partial(api.call, folders, session, team, self._policy.timeout)
        except Busy as busy:
            self._record(busy, wait=busy.seconds)
            raise
        except Unreachable as error:
            self._failure = error
            self._record(error, wait=_RETRY_SECONDS)
            raise
        except (NotAMember, SignInNeeded) as error:
            copy.remove(folders, team)
            self._record(error, wait=0)
            raise
        with suppress(OSError):
            files.remove(team_files.failure_path(folders, team.key))

    def ask(self, operation: str, body: dict[str, Any]) -> Any:
        """Call the server after sending what waits, so that people read their own writes."""
        self.exchange()
        with self.connected() as call:
            return call(operation, body)

    def release_reports(self) -> None:
        if self._outbox.held.paths():
            with self._outbox.locked(self._policy.lock_timeout):
                self._outbox.release(everything=True)

    def flush(self, projects: Sequence[Sequence[str]] = ()) -> None:
        """Exchange, and send the reports that are not due yet too."""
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
                with self._outbox.locked(self._policy.lock_timeout), self.connected() as call:
                    for path in self._outbox.waiting.paths():
                        counts += self._send(call, self._outbox.waiting.read(path))
                        files.remove(path)
                        deadline = time.monotonic() + self._policy.lock_timeout
                    for project in projects:
                        names.note_use(self._folders, self._team, project[0])
                        copy.refresh(self._folders, self._team, call, list(project))
                    projects = ()
            except Busy as busy:
                pause = max(busy.seconds, least_pause)
                if time.monotonic() + pause >= deadline:
                    raise
                time.sleep(pause)
                least_pause = min(least_pause * 2, 2)
        return counts

    def _record(self, error: Exception, wait: float) -> None:
        failure = {"problem": str(error), "at": time.time(), "wait": wait, "server_asked": isinstance(error, Busy)}
        with suppress(OSError):  # Reading needs no write access.
            files.write_json(team_files.failure_path(self._folders, self._team.key), failure)

    def _send(self, call: copy.Call, write: QueuedWrite) -> Counter[str]:
        if "body" not in write:
            self._outbox.refused.add({**write, "reason": "A queued file was damaged."})
            return Counter()
        try:
            answer = call(write["operation"], write["body"])
            return Counter(answer if isinstance(answer, dict) else {})
        except Refused as refusal:
            episodes = write["body"].get("episodes", ())
            if isinstance(refusal, NotAMember):
                copy.remove(self._folders, self._team)
            elif len(episodes) > 1 and not write["body"].get("replacing"):  # Only the one at fault is to be set aside.
                singly = ({**write, "body": {**write["body"], "episodes": [episode]}} for episode in episodes)
                return sum((self._send(call, each) for each in singly), Counter())
            self._outbox.refused.add({**write, "reason": str(refusal)})
            return Counter()


def refresh(folders: Folders, team: contexts.Team, project: Project) -> None:
    Link(folders, team, TERMINAL).flush([project.names])
