"""Two model jobs on a finished session: distil its advice, and judge the advice that it was given."""

import re
from collections.abc import Iterator
from typing import Any

from setup_cli.base.text import shorten
from setup_cli.memory.database import Database
from setup_cli.memory.engine import Engine
from setup_cli.memory.learning import lessons, traces
from setup_cli.memory.learning.conclusions import Conclusions
from setup_cli.memory.learning.sessions import idle_since
from setup_cli.memory.llm import replies
from setup_cli.memory.llm.chat import Question
from setup_cli.memory.llm.jobs import Job, Rules, Work
from setup_cli.memory.model import ADVICE

_MAX_TRACE = 8_000
_OF_THE_SESSION = "t.org = s.org AND t.author = s.author AND t.session = s.session"
_DISTIL = (
    "This is a coding agent's session, and the user's rating of it. Write advice for the next task of its kind. "
    "`task`: that kind of task, in a few words. `steps`: in order, only those of the listed steps that were needed "
    "for a good outcome, copied exactly. `pitfalls`: what to avoid. `lesson`: one sentence on why it went as it did. "
    "Put any command in backticks, and name none that the session did not run."
)
_JUDGE = (
    "This is a coding agent's session, and the advice that the agent was given. For each piece, say whether the agent "
    "applied it, and whether that helped, failed or is unclear."
)


def pending(database: Database, rules: Rules) -> Iterator[Job]:
    for kind, prepare, condition in (
        ("advice", _distil, f"distilled = '' AND EXISTS (SELECT 1 FROM episodes t WHERE {_OF_THE_SESSION} "
         f"AND t.kind = '{ADVICE}') AND reward <> 0"),
        ("judge", _judge, f"judged = '' AND EXISTS (SELECT 1 FROM advice_uses t WHERE {_OF_THE_SESSION})"),
    ):  # fmt: skip
        sql = f"SELECT org, author, session FROM sessions s WHERE (has_ended = 1 OR active_at < ?) AND {condition}"
        for org, author, session in database.execute(f"{sql} ORDER BY active_at DESC", [idle_since()]):
            yield Job(kind, prepare, org, author, (session,))


def _distil(owner: Engine, rules: Rules, session: str) -> Work | None:
    conclusions = Conclusions(owner)
    seen = conclusions.snapshot(session)
    if not seen or seen.is_distilled or not conclusions.advice(session):
        return None
    trace = traces.read(seen.turns)
    lesson = lessons.lesson(trace, seen.reward, seen.reason)
    worked = list(dict.fromkeys(filter(None, (lessons.step_of(call) for call in trace.calls if not call.failed))))[-30:]
    worked = worked if lesson.is_good else []

    def store(reply: Any) -> None:
        # The user's own words for the task stay, since later prompts are matched against them.
        lines = [f"Task: {lesson.task} ({reply['task']})"]
        if reply["steps"]:
            lines.append(f"Steps that worked: {'; '.join(dict.fromkeys(reply['steps']))}")
        elif lesson.is_good and lesson.steps:
            raise replies.BadReply("The model's advice left out every step.")
        lines += [f"Pitfall: {pitfall}" for pitfall in dict.fromkeys(reply["pitfalls"]) if pitfall]
        lines += [line for line in lesson.advice().split("\n") if line.startswith(("Pitfall", "Tried", "Why"))]
        lines += [f"Concluded: {reply['lesson']}"] if reply["lesson"] else []
        _refuse_inventions([reply["task"], reply["lesson"], *reply["pitfalls"]], trace, "\n".join(seen.turns))
        conclusions.store_distilled(session, seen, "\n".join(dict.fromkeys(lines)))

    shape = replies.record(
        task=replies.text(150),
        steps=replies.list_of(replies.one_of(worked or [""]), lessons.MAX_STEPS if worked else 0, min(len(worked), 1)),
        pitfalls=replies.list_of(replies.text(200), 2),
        lesson=replies.text(250),
    )
    data = {"trace": shorten("\n".join(seen.turns), _MAX_TRACE), "rating": seen.reward, "reason": seen.reason}
    return Work(Question(_DISTIL, {**data, "steps": worked}, shape), store)


def _refuse_inventions(prose: list[str], trace: traces.Trace, whole: str) -> None:
    """Refuse unknown URLs, and commands that were not run: a tool's output can hold anybody's commands."""
    run = "\n".join(call.arguments.replace("`", "'") for call in trace.calls)
    for text in prose:
        is_invented = any(quoted not in run for quoted in text.split("`")[1::2])
        if is_invented or any(url.rstrip(".,)`") not in whole for url in re.findall(r"\w+://\S+", text)):
            raise replies.BadReply("The model's advice named a command or an address that is not in the session.")


def _judge(owner: Engine, rules: Rules, session: str) -> Work | None:
    conclusions = Conclusions(owner)
    seen = conclusions.snapshot(session)
    if not seen or seen.is_judged:
        return None
    given = {name: piece["text"] for name in seen.served if (piece := owner.get(name))}
    if not (given and seen.turns):
        with owner.transaction():
            conclusions.store_verdicts(session, seen, {})
        return None

    def store(reply: Any) -> None:
        trace = traces.read(seen.turns)
        for name, said in reply.items():  # Steps that are in the trace were taken, whatever the model says.
            said["applied"] |= lessons.was_applied(given[name], trace)
        conclusions.store_verdicts(session, seen, {name: _verdict(said, seen.reward) for name, said in reply.items()})

    one = replies.record(applied=replies.BOOLEAN, effect=replies.one_of(("helped", "failed", "unclear")))
    shown = {name: shorten(text, 700) for name, text in given.items()}
    data = {"advice": shown, "trace": shorten("\n".join(seen.turns), _MAX_TRACE), "rating": seen.reward or None}
    return Work(Question(_JUDGE, data, replies.record(**dict.fromkeys(given, one))), store)


def _verdict(said: dict[str, Any], reward: float) -> str:
    """The model never contradicts the user's rating."""
    if not said["applied"]:
        return "not applied"
    allowed = ("helped",) if reward > 0 else ("failed",) if reward < 0 else ("helped", "failed")
    return str(said["effect"]) if said["effect"] in allowed else "applied"
