"""The tools through which an agent with no hooks keeps a session and gets advice."""

from __future__ import annotations

import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from setup_cli.base import clock, projects
from setup_cli.base.errors import MemstoreError
from setup_cli.base.redaction import drop_private
from setup_cli.base.text import one_line, shorten
from setup_cli.mcp import open_session
from setup_cli.mcp.results import Arguments, Result, result
from setup_cli.memory import advice, episodes, notes, rules
from setup_cli.memory.frame import Frame, without_frames
from setup_cli.memory.learning import traces
from setup_cli.memory.model import AGENT, CONVERSATION, GENERAL, ME, TRACE, Selection
from setup_cli.memory.statements import stated
from setup_cli.service.agent_limits import statements
from setup_cli.state import repeated_secrets

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode, Memory
    from setup_cli.service.agent_limits.limits import Limits

MAX_TRANSCRIPT = 500_000
_DEFAULT_CHARS = 4_000
_MAX_CALLS = 40
_REWARDS = {**dict.fromkeys(("good", "success"), 1.0), **dict.fromkeys(("bad", "failure"), -1.0)}
_SPEAKER = re.compile(r"^[ \t*]*(user|human|assistant|agent|error)\**:\**|^[ \t]*(\$) ", re.IGNORECASE | re.MULTILINE)


@dataclass
class _Said(traces.Trace):
    is_partly_private: bool = False


@dataclass(frozen=True)
class _Session:
    id: str
    harness: str
    project: projects.Project
    served: list[str]
    is_captured: bool
    task: str = ""


@dataclass(frozen=True)
class SessionRules:
    """The user's settings, which a team's server does not have."""

    # Whether words said in a project from some time on may be kept.
    may_capture: Callable[[projects.Project, str], bool] = lambda project, since: True
    useful_min: float = advice.USEFUL_MIN


@dataclass(frozen=True)
class SessionCalls:
    memory: Memory
    project: projects.Project | None
    client: str
    rules: SessionRules
    limits: Limits | None = None

    def start_session(self, arguments: Arguments) -> Result:
        claimed = None if self.limits else arguments.get("harness")
        harness = episodes.clean(claimed or self.client, "harness", 100)
        session = self._new_session(f"{open_session.PREFIX}{uuid.uuid4()}", harness)
        names = [*session.project.read_names, GENERAL]
        frame = Frame(_DEFAULT_CHARS * 2)
        given = self._advise(frame, session, arguments["context"])
        preferences = rules.listed(self.memory, names).add_to(frame, 1)
        said = _Said([_cleaned(arguments["context"])], is_partly_private=_has_private_part(arguments["context"]))
        self._record(session, "start", said, given)
        structured = {"session_id": session.id, "preferences": preferences, "advice": given}
        return result(f"session_id: {session.id}\n{frame.text()}".strip(), structured)

    def get_advice(self, arguments: Arguments) -> Result:
        session = self._session_named_in(arguments)
        so_far = _parsed(arguments.get("conversation_so_far", ""))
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
        said = _parsed(transcript)
        self._record(session, "rest", said, [], has_ended=True)
        if reward is None:
            text = (
                "The session has ended. Nothing is learned from it without an `outcome` of good or bad, or a `reward`."
            )
            return result(text, {"session_id": session.id, "reward": None})
        # The reason is the agent's account of the conversation.
        reason = repeated_secrets.without_echoes(_cleaned(reason), repeated_secrets.marks_of_secrets(transcript))
        may_keep = session.is_captured and not said.is_partly_private
        reason = shorten(one_line(reason), episodes.MAX_LABEL) if may_keep else ""
        names = list(session.project.names)
        self.memory.rate(
            {"session": session.id, "projects": names, "reward": reward, "reason": reason, "at": clock.now()}
        )
        return result("Recorded.", {"session_id": session.id, "reward": reward})

    def _session_named_in(self, arguments: Arguments) -> _Session:
        """A hook's session may not be stored yet, so an id that memory has never seen is taken as new."""
        session_id = episodes.clean(arguments["session_id"], "session_id", 200)
        if not session_id:
            raise MemstoreError("`session_id` is empty. start_session gives one.")
        project = self.project or projects.NONE
        for known in self.memory.sessions(Selection(session=session_id), 1):
            if known["project"] not in project.names:
                project = projects.Project(known["project"], (known["project"],))
            task = " ".join(traces.read(known["trace"]).prompts[:1])
            # Each call repeats the whole conversation, so a pause at any time during it counts.
            is_captured = self.rules.may_capture(project, known["created_at"])
            return _Session(session_id, known["source"], project, list(known["advice"]), is_captured, task)
        return self._new_session(session_id, self.client)

    def _new_session(self, session_id: str, harness: str) -> _Session:
        project = self.project or projects.NONE
        return _Session(session_id, harness, project, [], self.rules.may_capture(project, clock.now()))

    def _advise(self, frame: Frame, session: _Session, query: str) -> list[Episode]:
        found = self.memory.advice(_cleaned(query), [*session.project.read_names, GENERAL])
        chosen = advice.chosen(found, useful_min=self.rules.useful_min, served=session.served, session=session.id)
        told = advice.add_to(frame, chosen, max_chars=max(min(1_500, frame.room - 250), 60))
        return [piece for piece in chosen if piece["id"] in told]

    def _record(
        self, session: _Session, part: str, said: _Said, given: list[Episode], *, has_ended: bool = False
    ) -> None:
        """Each call repeats the conversation so far, so a later one replaces the same `part`."""
        # Where hooks keep the session, they have all this already.
        if not (session.is_captured and session.id.startswith(open_session.PREFIX)):
            said = _Said()
        if said.is_partly_private:  # The calls and answers may well repeat it.
            said = _Said(said.prompts, is_partly_private=True)
        project, at = session.project.name, clock.now()
        turn: Episode = {
            "id": episodes.stable_id(session.id, part),
            "text": "",
            "kind": TRACE,
            "source": session.harness,
            "session": session.id,
            "author": "",
            "audience": ME,
            "project": project,
            "created_at": at,
        }
        asked = shorten(one_line(" ".join(said.prompts)), 2_000)
        answer = shorten(one_line(" ".join(said.answers[-1:])), 1_500)
        found = [
            statement
            for prompt in said.prompts
            if not said.is_partly_private
            for statement in stated.statements(prompt, project, source=session.harness, session=session.id, at=at)
        ]
        if self.limits:
            found = list(self._admitted(self.limits, found))
        if has_ended and answer:
            text = notes.write(asked or session.task, answer, is_finished=True, files=[])
            found.append({**turn, "kind": CONVERSATION, "text": text})
        trace = traces.write(asked, said.calls[-_MAX_CALLS:], answer)
        served = [*session.served, *(piece["id"] for piece in given)]
        self.memory.record(
            {
                "session": session.id,
                "harness": session.harness,
                "project": project,
                "at": at,
                "served": served,
                "has_ended": has_ended,
            },
            [{**turn, "text": trace}] if trace else [],
        )
        origin = {**session.project.origin(), "agent": session.harness, "speaker": AGENT}
        if found:
            self.memory.capture([episodes.with_origin(each, origin) for each in found])

    def _admitted(self, limits: Limits, found: list[Episode]) -> Iterator[Episode]:
        """A `User:` line is only the agent's account. What the user really stated, the hooks keep."""
        for statement in found:
            where_said: Episode = {
                **statement,
                "project": statement.get("said_in", statement["project"]),
                "said_in": "",
            }
            where_said["id"], where_said["source"] = episodes.id_of_words(where_said), limits.caller.name
            with suppress(MemstoreError):  # It is against a rule of the user's.
                yield statements.admitted(limits, self.memory, where_said, general=False)[0]


def _cleaned(text: str) -> str:
    return without_frames(episodes.clean(text, "text", MAX_TRANSCRIPT))


def _has_private_part(text: str) -> bool:
    return drop_private(text) != text


def _parsed(transcript: str) -> _Said:
    """Text with no speaker is the agent's own account, and is never taken for the user's words."""
    first, *rest = _SPEAKER.split(
        repeated_secrets.without_echoes(_cleaned(transcript), repeated_secrets.marks_of_secrets(transcript))
    )
    trace = _Said(answers=[first.strip()] if first.strip() else [], is_partly_private=_has_private_part(transcript))
    for speaker, shell, text in zip(rest[::3], rest[1::3], map(str.strip, rest[2::3]), strict=True):
        if shell:
            command, _, output = text.partition("\n")
            trace.calls.append(
                traces.Call(traces.SHELL, command[: traces.MAX_ARGUMENTS], one_line(output)[: traces.MAX_RESULT])
            )
        elif speaker.lower() == "error" and trace.calls:
            trace.calls[-1].result, trace.calls[-1].failed = one_line(text)[: traces.MAX_RESULT], True
        else:
            (trace.prompts if speaker.lower() in ("user", "human") else trace.answers).append(text)
    return trace
