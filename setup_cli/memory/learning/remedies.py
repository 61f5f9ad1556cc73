"""Finds in a trace the errors that were got past, and what did it."""

import re
from collections.abc import Iterator, Sequence

from setup_cli.base.records import Record
from setup_cli.base.redaction import REDACTED
from setup_cli.base.text import shorten
from setup_cli.memory.forgetting.tombstones import GAP
from setup_cli.memory.learning import commands, errors
from setup_cli.memory.learning.commands import Command
from setup_cli.memory.learning.traces import EDIT, SHELL, Call
from setup_cli.memory.search.terms import Terms

# It opens a step that gives only what changed in a long command.
THE_SAME = "the same"

_MOST_STEPS = 3
_MOST_RATED_STEPS = 8
_MOST_CALLS_BETWEEN = 25
# A command that is respelled is soon tried again.
_MOST_TRIES = 3
_LONGEST_STEP = 100
_NOT_RUN = (
    r"(?i)sibling tool call|permission to use|(user|hook|policy) .{0,30}(denied|rejected|declined|blocked|want to)"
    r"|(denied|rejected|declined|blocked|aborted) by|interrupted|cancell?ed|(requires|needs) .{0,10}approval"
    r"|tool_use_error|hook error"
)
_RED = r"assert|\bexpect(ed)?\b|\bFAIL(ED)?\b|\(fail\)|\d+ (failed|failing)|CONFLICT|could not apply"
_IN_THE_CODE = r"\b(Syntax|Type|Name|Attribute|Key|Index|Value|Reference|Assertion)Error|error(\[E| TS| CS)\d"
_PREPARE_THE_SHELL = ("cd", "source", "export", "nvm", "conda", "$env:", "Set-Location")
_COMMON_IN_COMMANDS = frozenset({"install", "package", "build", "script", "scripts", "config", "dev", "src", "bin"})


class Remedy(Record):
    command: str
    error: str
    # Empty if, without a rating, nothing that was done may be passed on.
    steps: tuple[str, ...]
    # The steps name something in the error, or respell the command.
    is_sure: bool
    # All that was done before the success, which a good rating vouches for.
    rated_steps: tuple[str, ...]


def found_in(calls: Sequence[Call], later: Sequence[Call]) -> Iterator[Remedy]:
    """For the failures among `calls`. What mended one may be among the `later` calls."""
    actions = [call for call in (*calls, *later) if call.tool in (SHELL, EDIT)]
    for at, call in enumerate(call for call in calls if call.tool in (SHELL, EDIT)):
        if (
            call.failed
            and call.tool == SHELL
            and errors.signature(call.result)
            and not re.search(_NOT_RUN, call.result)
        ):
            failure = _Failure(call)
            if failure.work and (remedy := failure.remedy(actions[at + 1 : at + 1 + _MOST_CALLS_BETWEEN])):
                yield remedy


class _Failure:
    def __init__(self, call: Call) -> None:
        self.error = errors.without_exit_notice(call.result)
        self.parts = commands.parts(call.arguments)
        self.work = commands.without_cd(self.parts)
        self.signature = errors.signature(self.error)
        is_about_code = errors.has_a_place(self.error) or re.search(_IN_THE_CODE, self.error)
        is_unexplained = any(map(commands.is_a_check, self.work)) and not errors.gives_a_cause(self.error)
        self.is_red = is_unexplained or (bool(re.search(_RED, self.error)) and not errors.says_absent(self.error))
        # A red test, or what a compiler or a linter says of the code.
        self.is_development = self.is_red or (bool(is_about_code) and not errors.says_absent(self.error))
        self.is_probe = all(commands.only_looks(" ".join(part)) for part in self.parts)

    def remedy(self, later: Sequence[Call]) -> Remedy | None:
        retries = [at for at, call in enumerate(later) if self._is_repeated_by(call)]
        end = retries[0] if retries else len(later)
        # `lint:fix` can succeed, and leave `lint` failing.
        if self.is_development and retries and later[end].failed:
            return None
        if respelled := self._respelled(later[: end + 1]):
            return respelled
        if self.is_probe or all(self._fails_in(later[at]) for at in retries) or self._recurs_in(later[end]):
            return None
        # The call that repeats it can begin with the change.
        retry = commands.parts(later[end].arguments)
        before = [part for part in retry[: retry.index(self.work[-1])] if part not in self.parts]
        done = [call for call in later[:end] if not call.failed]
        return self._changed(done, before, later[end])

    def _changed(self, done: list[Call], before: list[Command], retry: Call) -> Remedy | None:
        edited = [call.arguments for call in done if call.tool == EDIT]
        lines = [call.arguments for call in done if call.tool == SHELL]
        quoted = dict(step for parts in (*map(commands.parts, lines), before) for step in self._placed(parts))
        changes = [part for part in quoted if commands.may_mend(part) and part not in self.work]
        settings = [] if self.is_development else list(dict.fromkeys(filter(_is_a_setting, edited)))
        has_edited_code = any(path not in settings for path in edited)
        if not (changes or settings) or (self.is_development and has_edited_code):
            return None
        all_steps = [*(f"{EDIT} `{path}`" for path in dict.fromkeys(edited)), *map(quoted.__getitem__, changes)]
        sure = self._fixers(changes) or [part for part in changes if self._is_named_by(part)]
        steps = [f"{EDIT} `{path}`" for path in settings if path.rpartition("/")[2] in self.error]
        steps += map(quoted.__getitem__, sure)
        is_sure = bool(steps)
        # Otherwise the edit may be what did it, or the error has only made way for another.
        if not (is_sure or has_edited_code or retry.failed or self.is_red):
            steps = all_steps
        # The true remedy may be the one that must not be passed on.
        is_risky = any(map(commands.is_risky, [*lines, *map(" ".join, before)]))
        if is_risky or len(steps) > _MOST_STEPS or not all(map(_is_whole, steps)):
            steps = []
        rated_steps = [step for step in all_steps if step != f"`{GAP}`"][-_MOST_RATED_STEPS:]
        return Remedy(_shown(self.work), self.error, tuple(steps), is_sure, tuple(rated_steps))

    def _placed(self, parts: list[Command]) -> Iterator[tuple[Command, str]]:
        """Each command and its words as a step, with the `cd` before it if that leads elsewhere."""
        folder: list[Command] = []
        for part in parts:
            if part[0] == "cd" and part not in self.parts:
                folder = [] if part[-1] == commands.ROOT else [part]
            yield part, f"`{_shown([*folder, part])}`"

    def _respelled(self, later: Sequence[Call]) -> Remedy | None:
        """Another form of the command that succeeded, with nothing changed meanwhile."""
        tries = 0
        for call in later:
            if call.tool == EDIT or tries == _MOST_TRIES:
                break
            parts = commands.parts(call.arguments)
            old, new = [part for part in self.parts if part not in parts], [p for p in parts if p not in self.parts]
            if self._is_passed_by(call) and (pair := self._respelling(old, new, parts)):
                step = _described(*pair)
                is_safe = _is_whole(step) and not commands.is_risky(call.arguments) and "--dry-run" not in pair[0][-1]
                return Remedy(_shown(pair[0]), self.error, (step,) if is_safe else (), True, (step,))
            if not call.failed and any(map(commands.may_mend, parts)):
                break
            tries += not commands.only_looks(call.arguments)
        return None

    def _respelling(
        self, old: list[Command], new: list[Command], parts: list[Command]
    ) -> tuple[list[Command], list[Command]] | None:
        """The commands that failed and those that took their place."""
        if fixers := self._fixers(new):
            return self.work, fixers
        if self.is_development or (self.is_probe and not errors.says_misused(self.error)):
            return None
        if not commands.without_cd(old):
            is_prepared = bool(new) and all(part[0].startswith(_PREPARE_THE_SHELL) for part in new)
            return (self.parts, parts) if is_prepared and errors.says_absent(self.error) else None
        has_same_rest = len(commands.without_cd(old)) < len(self.work)
        for was in commands.without_cd(old):
            for now in commands.without_cd(new):
                if self._is_respelled_as(was, now) or (has_same_rest and self._blames(was[0]) and was[0] != now[0]):
                    return [was], [now]
        return None

    def _is_respelled_as(self, was: Command, now: Command) -> bool:
        removed, added = _difference(was, now), _difference(now, was)
        # Such as a script, or a query.
        is_one_off = any(" " in word or "[…]" in word for word in (*removed, *added)) or "[…]" in was
        if is_one_off or (commands.asks(now) and not commands.asks(was)):
            return False
        kept = len(was) - len(removed)
        if not removed:
            # A path that is added narrows the command, and an option or a runner changes it.
            return bool(added) and (added[0].startswith("-") or now[0] != was[0] or errors.says_misused(self.error))
        is_blamed = any(map(self._blames, removed))
        is_rerouted = removed == list(was[: len(removed)]) and kept > 0
        is_same_program = kept == 0 and len(was) == 1 and was[0] in now[-1]
        return is_same_program or (kept > 0 and len(added) <= kept + 2 and (is_blamed or is_rerouted))

    def _blames(self, word: str) -> bool:
        """Whether the error quotes this word of the command, or a folder that it is in."""
        word = word.strip("'\"").partition("=")[0].removeprefix("./")
        quoted = set(re.findall(r"[\w@./\\-]+", self.error))
        quoted |= {each.rstrip(".") for each in quoted}
        is_option = f"-- {word.lstrip('-')}" in self.error.replace("'", "") or word.lstrip("-") in quoted
        return is_option or any(
            word == each or word.startswith(f"{each}/") or each.endswith(f"/{word}") for each in quoted
        )

    def _fixers(self, changes: list[Command]) -> list[Command]:
        return [part for part in changes if any(commands.is_fixing_form(part, check) for check in self.work)]

    def _is_named_by(self, change: Command) -> bool:
        if " ".join(change) in self.error:
            return True
        if self.is_development:
            return False
        # Both commands may begin with `npm run`, and that says nothing.
        programs = {word for part in self.work for word in part[:2]}
        shared = next((at for at, word in enumerate(change) if word not in programs), len(change))
        its_words = _telling(" ".join(commands.plain_words(change[shared:])))
        return any(
            word == other or (len(word) > 3 and other.endswith(word))
            for word in _telling(" ".join(errors.stable_words(self.error)))
            for other in its_words
        )

    def _is_repeated_by(self, call: Call) -> bool:
        return call.tool == SHELL and self.work[-1] in commands.parts(call.arguments)

    def _recurs_in(self, call: Call) -> bool:
        return errors.occurs(self.signature, errors.stable_words(call.result))

    def _is_passed_by(self, call: Call) -> bool:
        """Tests that could not be started, and now are red, have been started."""
        was_not_started = errors.says_absent(self.error) or errors.says_misused(self.error)
        has_started = call.failed and was_not_started and not self.is_development and _Failure(call).is_development
        was_run = bool(call.result) and not re.search(_NOT_RUN, call.result)
        return not self._recurs_in(call) and (not call.failed or (has_started and was_run))

    def _fails_in(self, call: Call) -> bool:
        return call.failed or self._recurs_in(call)


def _telling(text: str) -> set[str]:
    return {word for word, meaning in Terms(text).words.items() if meaning == 1 and len(word) > 1} - _COMMON_IN_COMMANDS


def _difference(one: Command, other: Command) -> list[str]:
    return [word for word in one if word not in other]


def _is_a_setting(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.endswith((*errors.SETTING_ENDINGS, "file", "rc")) or name.startswith((".", "requirements"))


def _is_whole(step: str) -> bool:
    return not any(mark in step for mark in ("[…]", REDACTED, GAP, "<<"))


def _shown(parts: list[Command]) -> str:
    return shorten(" && ".join(map(" ".join, parts)), _LONGEST_STEP).replace("`", "'")


def _described(old: list[Command], new: list[Command]) -> str:
    """The new command or, where the rest of it is only that day's, what changed in it."""
    removed, added = (" ".join(_difference(one[-1], other[-1])) for one, other in ((old, new), (new, old)))
    if len(" ".join(new[-1])) <= _LONGEST_STEP // 2 or len(new) > 1:
        return f"`{_shown(new)}`"
    change = f"with `{added}` for `{removed}`" if added and removed else f"with `{added}`" if added else ""
    return shorten(f"{THE_SAME} {change or f'without `{removed}`'}", _LONGEST_STEP)
