"""Erases a forgotten fix's error and commands from the traces that hold them. The caller holds the transaction."""

from collections.abc import Iterator

from setup_cli.memory import episodes
from setup_cli.memory.forgetting.tombstones import GAP, passage, without_passages
from setup_cli.memory.learning import commands, errors, known_fixes, remedies, traces
from setup_cli.memory.learning.commands import Command
from setup_cli.memory.learning.fixes import Fixes
from setup_cli.memory.learning.traces import EDIT, SHELL, Call
from setup_cli.memory.model import TRACE, Selection
from setup_cli.memory.types import Episode
from setup_cli.memory.writing import Writer

_ERASED = Call(SHELL, GAP, GAP)


def erase(owner: Writer, fix: Episode) -> list[Episode]:
    """Blank its calls in each session that met the error. Returns their words, buried there, to be cut where quoted."""
    steps = {*known_fixes.steps_of(fix).split("; "), *Fixes(owner).steps_for(fix)}
    execute, buried = owner.database.execute, []
    for session in _sessions_that_met(owner, fix):
        where, values = owner.own(Selection(session=session))
        rows = execute(f"SELECT seq, text FROM traces WHERE {where}", values)
        calls = traces.read(text for _, text in rows).calls
        going = _calls_of(fix, steps, calls)
        for seq, text in rows:
            turn = traces.read([text])
            if any(call in going for call in turn.calls):
                left = [_ERASED if call in going else call for call in turn.calls]
                rest = traces.write(" ".join(turn.prompts), left, " ".join(turn.answers))
                execute("UPDATE traces SET text = ? WHERE seq = ?", [rest, seq])
        staying = "\n".join(call.arguments for call in calls if call not in going)
        quotable = {errors.without_exit_notice(call.result) for call in going if has_error_of(fix, call)}
        for words in sorted({*quotable, *map(" ".join, _commands_in(steps))}):
            # `npm install` is no reason to cut `npm install zod`.
            if words in quotable or without_passages(staying, [passage(words)]) == staying:
                key = episodes.stable_id(fix["id"], session, words)
                buried.append(episodes.new(key, words, TRACE, fix["project"], session=session, at=fix["created_at"]))
                owner.tombstones().bury(buried[-1], only_in_its_session=True)
    return buried


def has_error_of(fix: Episode, call: Call) -> bool:
    signature = errors.signature(known_fixes.error_of(fix["text"]))
    return call.failed and errors.occurs(signature, errors.stable_words(call.result))


def _sessions_that_met(owner: Writer, fix: Episode) -> list[str]:
    where, values = owner.own(Selection(projects=[fix["project"]]))
    rows = owner.database.execute(
        f"SELECT session, text FROM traces WHERE {where} AND text LIKE ?", [*values, "%Failed:%"]
    )
    return sorted({session for session, text in rows if any(has_error_of(fix, c) for c in traces.read([text]).calls)})


def _calls_of(fix: Episode, steps: set[str], calls: list[Call]) -> list[Call]:
    """The failures, the steps, and the runs that then succeeded."""
    failures = [call for call in calls if has_error_of(fix, call)]
    others = [call for call in calls if call.tool == SHELL and call not in failures]
    failed = {part for call in failures for part in _work(call.arguments)[-1:]}
    # A command that also failed in another way stays, for that error's fix.
    failed -= {part for call in others if call.failed for part in _work(call.arguments)}
    wanted = {*failed, *_commands_in(steps)}
    is_respelled = any(step.startswith(remedies.THE_SAME) for step in steps)

    def is_meant(part: Command) -> bool:
        is_like_one = is_respelled and any(2 * len({*part} & {*each}) > len({*each}) for each in failed)
        return is_like_one or any(part == each or _is_cut_from(each, part) for each in wanted)

    return failures + [call for call in others if any(map(is_meant, _work(call.arguments)))]


def _commands_in(steps: set[str]) -> Iterator[Command]:
    for step in steps:
        if not step.startswith((EDIT, remedies.THE_SAME)):
            yield from _work(step.strip("`"))


def _is_cut_from(shortened: Command, whole: Command) -> bool:
    start, is_cut, _ = " ".join(shortened).partition("[…]")
    return bool(is_cut and start.strip()) and " ".join(whole).startswith(start.strip())


def _work(line: str) -> list[Command]:
    # A step has no backticks.
    return commands.without_cd(commands.parts(line.replace("`", "'")))
