"""The session of an agent with no hooks, which reports its own conversation as text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from setup_cli.base import clock, projects
from setup_cli.base.errors import MemstoreError
from setup_cli.base.redaction import drop_private, known_by_context
from setup_cli.base.text import condensed, one_line
from setup_cli.memory import episodes
from setup_cli.memory.learning import traces
from setup_cli.memory.learning.sessions import idle_since
from setup_cli.memory.model import AGENT, Selection
from setup_cli.memory.statements import stated
from setup_cli.memory.types import Episode, Memory
from setup_cli.service.agent_limits import statements
from setup_cli.service.agent_limits.limits import Limits
from setup_cli.state import repeated_secrets
from setup_cli.state.cleaning import without_frames
from setup_cli.worker.turns import MAX_ANSWER, MAX_ASKED, Turn

# Of the ids that start_session gives.
PREFIX = "mcp-"
MAX_TRANSCRIPT = 500_000
_MAX_CALLS = 40
_MOST_READ = 50
_SPEAKER = re.compile(r"^[ \t*]*(user|human|assistant|agent|error)\**:\**|^[ \t]*(\$) ", re.IGNORECASE | re.MULTILINE)


class Said(traces.Trace):
    is_partly_private: bool = False


@dataclass(frozen=True)
class Session:
    id: str
    harness: str
    project: projects.Project
    served: list[str]
    is_captured: bool
    task: str = ""


def record(
    memory: Memory, limits: Limits | None, session: Session, part: str, said: Said, *, has_ended: bool = False
) -> None:
    """Store it as one turn. Each call repeats the conversation so far, so a later one replaces the same `part`."""
    # Where hooks keep the session, they have all this already.
    if not (session.is_captured and session.id.startswith(PREFIX)):
        said = Said()
    if said.is_partly_private:  # The calls and answers may well repeat it.
        said = Said(said.prompts, is_partly_private=True)
    project, harness, at = session.project.name, session.harness, clock.now()
    turn = Turn(episodes.stable_id(session.id, part), at, project, condensed(" ".join(said.prompts), MAX_ASKED))
    turn.speaker, turn.calls = AGENT, [list(vars(call).values()) for call in said.calls[-_MAX_CALLS:]]
    turn.set_answer(" ".join(said.answers[-1:]))
    found = [
        statement
        for prompt in said.prompts
        if not said.is_partly_private
        for statement in stated.statements(prompt, project, source=harness, session=session.id, at=at)
    ]
    if limits:
        found = list(_admitted(memory, limits, found))
    if has_ended and turn.answer:
        found.append(Turn(**{**vars(turn), "asked": turn.asked or session.task}).note(harness, session.id))
    trace = turn.trace(harness, session.id, max_answer=MAX_ANSWER)
    memory.record(
        {
            "session": session.id,
            "harness": harness,
            "project": project,
            "at": at,
            "served": session.served,
            "has_ended": has_ended,
        },
        [trace] if trace["text"] else [],
    )
    origin = {**session.project.origin(), "agent": harness, "speaker": AGENT}
    if found:
        memory.capture([episodes.with_origin(each, origin) for each in found])


def _admitted(memory: Memory, limits: Limits, found: list[Episode]) -> Iterator[Episode]:
    """Apply an agent's limits: it wrote the `User:` lines, and hooks keep the real ones."""
    for statement in found:
        where_said: Episode = {**statement, "project": statement.get("said_in", statement["project"]), "said_in": ""}
        where_said["id"], where_said["source"] = episodes.id_of_words(where_said), limits.caller.name
        with suppress(MemstoreError):  # It is against a rule of the user's.
            yield statements.admitted(limits, memory, where_said, general=False)[0]


def cleaned(text: str) -> str:
    return without_frames(episodes.clean(text, "text", MAX_TRANSCRIPT))


def cleaned_of_secrets(text: str, transcript: str) -> str:
    marks = repeated_secrets.marks_of_secrets(transcript, known_by_context(transcript))
    return repeated_secrets.without_repeats(cleaned(text), marks)


def has_private_part(text: str) -> bool:
    return drop_private(text) != text


def parsed(transcript: str) -> Said:
    """Split a transcript by speaker. Text with none is the agent's, never the user's."""
    first, *rest = _SPEAKER.split(cleaned_of_secrets(transcript, transcript))
    trace = Said(answers=[first.strip()] if first.strip() else [], is_partly_private=has_private_part(transcript))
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


def only_one_in(memory: Memory, project: projects.Project, harness: str = "") -> str:
    """The project's one open session, for a caller that cannot name its own. Empty if there are several.

    Forgetting a session takes what the agent stored in it, so a wrong guess would forget another's memory.
    """
    found = [
        session["session"]
        for session in memory.sessions(Selection(projects=project.names), _MOST_READ)
        if session["session"].startswith(PREFIX) and not session["has_ended"] and session["active_at"] >= idle_since()
        if harness in session["source"].lower()
    ]
    return found[0] if len(found) == 1 else ""
