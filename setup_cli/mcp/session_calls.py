"""The tools through which an agent with no hooks keeps a session and gets advice."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace

from setup_cli.base import clock, projects
from setup_cli.base.errors import MemstoreError
from setup_cli.base.text import condensed
from setup_cli.mcp.results import Arguments, Result, result
from setup_cli.memory import advice, episodes, rules
from setup_cli.memory.frame import Frame
from setup_cli.memory.learning import traces
from setup_cli.memory.model import GENERAL, Selection
from setup_cli.memory.types import BriefingMemory, Episode
from setup_cli.service import reported_sessions
from setup_cli.service.agent_limits.limits import Limits
from setup_cli.service.reported_sessions import Said, Session, cleaned, cleaned_of_secrets, has_private_part, parsed

_DEFAULT_CHARS = 4_000
_UNRATED = "The session has ended. Nothing is learned from it without an `outcome` of good or bad, or a `reward`."
_REWARDS = {"good": 1.0, "success": 1.0, "bad": -1.0, "failure": -1.0}


@dataclass(frozen=True)
class SessionRules:
    """The user's settings, which a team's server does not have."""

    # Whether words said in a project from some time on may be kept.
    may_capture: Callable[[projects.Project, str], bool] = lambda project, since: True
    useful_min: float = advice.USEFUL_MIN


@dataclass(frozen=True)
class SessionCalls:
    memory: BriefingMemory
    # None when a remote client has named none: a search then covers every project.
    project: projects.Project | None
    client: str
    rules: SessionRules = SessionRules()
    # Set for a call that the user was not asked about.
    limits: Limits | None = None

    @property
    def here(self) -> projects.Project:
        return self.project or projects.NONE

    def start_session(self, arguments: Arguments) -> Result:
        claimed = None if self.limits else arguments.get("harness")
        harness = episodes.clean(claimed or self.client, "harness", 100)
        session = self._new_session(f"{reported_sessions.PREFIX}{uuid.uuid4()}", harness)
        names = [*session.project.read_names, GENERAL]
        frame = Frame(_DEFAULT_CHARS * 2)
        given = self._advise(frame, session, arguments["context"])
        frame.fit(rules.listed(self.memory, names).sections(frame.room))
        told = (record.memory for record in frame.told if record.reason == rules.RULE)
        preferences = sorted(told, key=lambda rule: rule["created_at"], reverse=True)
        said = Said([cleaned(arguments["context"])], is_partly_private=has_private_part(arguments["context"]))
        self._record(session, "start", said, given)
        structured = {"session_id": session.id, "preferences": preferences, "advice": given}
        return result(f"session_id: {session.id}\n{frame.text()}".strip(), structured)

    def get_advice(self, arguments: Arguments) -> Result:
        session = self._session_named_in(arguments)
        so_far = parsed(arguments.get("conversation_so_far", ""))
        last_error = next((f"{call.arguments} {call.result}" for call in reversed(so_far.calls) if call.failed), "")
        about = last_error if arguments.get("moment") == "stuck" else ""
        query = f"{arguments.get('question', '')} {about}".strip() or " ".join(so_far.prompts) or session.task
        frame = Frame(arguments.get("max_chars", _DEFAULT_CHARS))
        given = self._advise(frame, session, query)
        self._record(session, "rest", so_far, given)
        return result(frame.text() or "No advice fits.", {"advice": given})

    def end_session(self, arguments: Arguments) -> Result:
        session = self._session_named_in(arguments)
        outcome = arguments.get("outcome", "").strip()
        reward = arguments.get("reward", _REWARDS.get(outcome.lower()))
        reason = arguments.get("reason") or ("" if outcome.lower() in _REWARDS else outcome)
        transcript = arguments.get("transcript", "")
        said = parsed(transcript)
        self._record(session, "rest", said, [], has_ended=True)
        if reward is None:
            return result(_UNRATED, {"session_id": session.id, "reward": None})
        # The reason is the agent's account of the conversation.
        reason = cleaned_of_secrets(reason, transcript)
        may_keep = session.is_captured and not said.is_partly_private
        reason = condensed(reason, episodes.MAX_LABEL) if may_keep else ""
        names = list(session.project.names)
        self.memory.rate(
            {"session": session.id, "projects": names, "reward": reward, "reason": reason, "at": clock.now()}
        )
        return result("Recorded.", {"session_id": session.id, "reward": reward})

    def _session_named_in(self, arguments: Arguments) -> Session:
        """Find the session. An unknown id starts one, since a hook's may not be stored yet."""
        session_id = episodes.clean(arguments["session_id"], "session_id", 200)
        if not session_id:
            raise MemstoreError("`session_id` is empty. start_session gives one.")
        project = self.here
        for known in self.memory.sessions(Selection(session=session_id), 1):
            if known["project"] not in project.names:
                project = projects.Project(known["project"], (known["project"],))
            task = " ".join(traces.read(known["trace"]).prompts[:1])
            # Each call repeats the whole conversation, so a pause at any time during it counts.
            is_captured = self.rules.may_capture(project, known["created_at"])
            return Session(session_id, known["source"], project, list(known["advice"]), is_captured, task)
        return self._new_session(session_id, self.client)

    def _new_session(self, session_id: str, harness: str) -> Session:
        return Session(session_id, harness, self.here, [], self.rules.may_capture(self.here, clock.now()))

    def _advise(self, frame: Frame, session: Session, query: str) -> list[Episode]:
        found = self.memory.advice(cleaned(query), [*session.project.read_names, GENERAL])
        chosen = advice.chosen(found, useful_min=self.rules.useful_min, served=session.served, session=session.id)
        frame.fit(advice.sections(frame, chosen, max_chars=max(min(1_500, frame.room - 250), 60)))
        told = {record.mark for record in frame.told}
        return [piece for piece in chosen if piece["id"] in told]

    def _record(
        self, session: Session, part: str, said: Said, given: list[Episode], *, has_ended: bool = False
    ) -> None:
        session = replace(session, served=[*session.served, *(piece["id"] for piece in given)])
        reported_sessions.record(self.memory, self.limits, session, part, said, has_ended=has_ended)
