"""Reads what the user asked for in a conversation. In doubt, the answer is no."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from setup_cli import addons
from setup_cli.base import projects
from setup_cli.base.text import without_spans
from setup_cli.memory import notes
from setup_cli.memory.model import PERSON
from setup_cli.memory.statements import contradictions
from setup_cli.memory.types import Episode
from setup_cli.service.agent_limits.paraphrase import affirmed, claims, restates, share_a_subject

_PLACE = r"(?:projects?|repos?|repositor(?:y|ies)|codebases?)"
_EVERY_PROJECT = (
    rf"\b(?:(?:all|every|any|each|other|across|cross)(?: (?:of|my|our|your|the|other))*[ -]{_PLACE}"
    rf"|(?:whatever|whichever|no matter (?:what|which)|regardless of)(?: the)? {_PLACE})\b"
    # Those are parts of one repository.
    r"(?! (?:in|of|under|within|inside) (?:this|the|that|here|[\w.-]*/))"
)
_THEIR_OWN = rf"\b(?:my|our|your)(?: other)? {_PLACE}\b"
_OF_PAST_WORK = r"\b(?:search|briefs?|(?:did|have|had) (?:i|we)|(?:i|we)(?:'ve| have| did| had))\b"
# These as often mean every place in the code: "rename it everywhere".
_EVERYWHERE = (
    r"\b(?:everywhere|globally|(?:general|global) (?:rule|preference|memory)|(?:it|that|this) (?:general|global))\b"
    r"|--general\b"
)
_NOT_EVERYWHERE = (
    rf"\b(?:only|just) (?:here|(?:in |for )?this {_PLACE})|\bthis {_PLACE} only"
    r"|\bnot (?:(?:in|for|across) )?(?:all|every|other|global|general)"
    r"|(?:\bnot|n't|\bnever) (?:remember|keep|save|store|make|apply) (?:it|that|this|anything)\b"
)
_TO_KEEP = r"\b(?:remember|memori[sz]e|(?:keep|save|store|note) (?:it|that|this|these)|in mind)"
_A_RULE = (
    rf"{_TO_KEEP}|^(?:no|nope|wrong)\b|\b(?:always|never|prefer|instead|don't|do not|stop|avoid|should|must|actually"
    r"|from now on|going forward|in (?:the )?future|no longer|any ?more|wrong|correction|rule|decided|switch(?:ed|ing)?"
    r"|rather than|changed|moved|now|replace)\b|, not \w"
)
_A_CHOICE = r"^(?:please |let's |we )?(?:use|go with) \S+\W*$"
_TO_CHANGE = r"\b(?:replace|update|change|drop|reword|outdated|out of date|no longer|obsolete)\b"
_A_MEMORY = r"\b(?:rule|preference|memory|note|decision|correction)\b"
_TO_LOOK = r"\b(?:search|look|find|check|recall|list|show|compare|briefs?|what|how|where|which|did|have|has)\b"
_TO_RECALL = r"\b(?:memory|memories|memstore|recall|search everywhere)\b"
_OF_MEMORY = f"{_THEIR_OWN}|{_OF_PAST_WORK}|{_TO_RECALL}"
_OF_WHAT_IS_KEPT = rf"\b(?:did|have|had) (?:i|we)\b|{_TO_RECALL}|{_TO_KEEP}"
_TO_PUBLISH = r"\b(?:publish|(?:for|with|to|tell) (?:the|my|our|your) (?:whole )?team)\b|--for team\b"
_COMMAND = r"^[/$](?:memstore:)?(?:memstore-)?"
# The second is in the command's prompt, which some hosts give a hook in its place.
_SETS_A_SCOPE = rf"^(?:(?:in|for|across) {_EVERY_PROJECT}|(?:do you want|shall i|should i)\b)"
_RESEARCH = rf"{_COMMAND}research\b|\ball[_-]projects\b"
_TASK_COMMAND = rf"{_COMMAND}task\b|\bupdate_task\b"
_OF_TASKS = r"\b(?:tasks?|to-?dos?)\b"
_TASK_VERBS = {
    "add": "add|create|new|track|as a",
    "start": "start|begin|resume|switch to|work on|activate",
    "done": "finish(?:ed)?|close|done|wrap up",
}
_OF_MEMORIES = rf"\b(?:memstore|memory|memories|jsonl|{'|'.join(addons.WORDS)}|projects)\b|\bproject (?:into|with|to)\b"
_ALL_TASKS = rf"{_TASK_COMMAND}|\b(?:my|our|your|open|all|which|what|pending|list(?: the)?) tasks\b"
_YES = r"(?:(?:yes|yep|yeah|y|sure|ok|okay|please|do|it|go ahead|thanks)\b\W*)+$"

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”')
_BEFORE_MATERIAL = re.compile(
    r"\b(?:summari[sz]e|translate|review|explain|proofread|read|fix|here is|here's|says|said|wrote)\b[^.:]{0,60}:\s"
)
# More than this holds a pasted document, and only its ends are the user speaking.
_LONGEST_TYPED = 1_500


class _Said(NamedTuple):
    # In small letters.
    sentences: list[str]
    # The turn before, which "that" refers to.
    before: str
    at: str
    is_the_latest: bool


class UserWords:
    def __init__(self, turns: Sequence[Episode]) -> None:
        """Take a conversation's turns, oldest first. A plain yes adopts the agent's last question."""
        self._said = []
        for position, turn in enumerate(turns):
            before = turns[position - 1]["text"].lower() if position else ""
            if turn.get("speaker") == PERSON:
                sentences = _typed(notes.asked(turn["text"]).lower().replace("’", "'"))
                if re.match(_YES, " ".join(sentences)):
                    sentences = _last_question(before)
                self._said.append(_Said(sentences, before, turn["created_at"], turn is turns[-1]))

    def state(self, statement: str, *, since: str = "") -> bool:
        """Whether the user stated it as a rule, not as a single job."""
        return any(
            said.at >= since and _is_about(statement, said, sentence)
            for said, sentence in self._each(f"{_A_RULE}|{_A_CHOICE}")
            # One word changed passes for a rewording, and can be the opposite choice.
            if not (_is_a_question(sentence) or contradictions.are_certain(statement.lower(), sentence))
        )

    def make_general(self, statement: str) -> bool:
        for said, sentence in self._each(f"{_EVERY_PROJECT}|{_EVERYWHERE}"):
            # "Use the new logger everywhere" is a job to do here.
            is_plain = _has(f"{_THEIR_OWN}|{_A_RULE}|{_SETS_A_SCOPE}", sentence) or not claims(sentence)
            is_meant = is_plain and not (_has(_NOT_EVERYWHERE, sentence) or _is_a_question(sentence))
            if is_meant and _is_about(statement, said, sentence):
                return True
        return False

    def replace(self, older: Episode, statement: str) -> bool:
        return self.state(statement, since=older["created_at"]) or any(
            said.at >= older["created_at"]
            and _has(_A_MEMORY, sentence)
            and _has(_TO_CHANGE, affirmed(sentence))
            and (older["id"] in sentence or share_a_subject(older["text"], sentence))
            for said, sentence in self._each(_TO_CHANGE)
        )

    def publish(self, statement: str) -> bool:
        return any(
            _has(_TO_PUBLISH, affirmed(sentence)) and _is_about(statement, said, sentence)
            for said, sentence in self._each(_TO_PUBLISH)
        )

    def open_every_project(self) -> bool:
        return (
            self._affirm(_RESEARCH)
            or self._affirm(_EVERY_PROJECT, _TO_LOOK, _OF_MEMORY)
            or self._affirm(_EVERYWHERE, _TO_RECALL, _TO_LOOK)
        )

    def name(self, project: projects.Project, *, to_write: bool = False) -> bool:
        """Whether the user named it. A common word like `api` counts only where a project is meant."""
        shorts = list(filter(None, projects.short_names(project.name, project.folders)))
        if not any(short in part for part in self._affirmed for short in shorts):  # There can be thousands.
            return False
        whole = {*project.folders, project.name, "/".join(project.name.split("/")[-2:])}
        forms = [re.escape(name.lower()) for name in whole if "/" in name]
        for short in shorts:
            word = f"`?{re.escape(short)}`?"
            forms += [rf"{word} {_PLACE}", rf"{_PLACE}(?: called| named)? {word}", rf"(?:brief|brief me on) {word}"]
            forms += [word] if re.search(r"[-_\d]", short) else []
            forms += [rf"(?:{_OF_WHAT_IS_KEPT}).* (?:in|for|from) {word}(?=\s*(?:[,:]|$|that\b|about\b))"]
        pattern = rf"(?<![\w/.-])(?:{'|'.join(forms)})(?![\w/-]|\.\w)"
        naming = [part for part in self._affirmed if _has(pattern, part)]
        return any(not to_write or _has(_TO_KEEP, part) or not _has(_TO_LOOK, part) for part in naming)

    def ask_for_all_tasks(self) -> bool:
        return self._affirm(_ALL_TASKS)

    def mean_task(self, title: str) -> bool:
        return any(_has(_OF_TASKS, part) and share_a_subject(title, part) for part in self._affirmed)

    def ask_to(self, action: str, title: str) -> bool:
        """Whether the user asked to add, start or finish it. "The task" counts only in the last prompt."""
        verb = rf"\b(?:{_TASK_VERBS[action]})\b"
        for said, sentence in self._each(f"{verb}|{_TASK_COMMAND}"):
            part = affirmed(sentence)
            is_named = share_a_subject(title, part) and (action != "add" or _has(_OF_TASKS, part))
            is_pointed_at = said.is_the_latest and _has(_OF_TASKS, part)
            if (_has(verb, part) and (is_named or is_pointed_at)) or (said.is_the_latest and _has(_TASK_COMMAND, part)):
                return True
        return False

    def ask_to_move_memories(self, verb: str) -> bool:
        """Whether the user asked for an import, merge or rename."""
        return self._affirm(rf"\b{verb}\b", _OF_MEMORIES)

    def _affirm(self, *patterns: str) -> bool:
        return any(all(_has(pattern, part) for pattern in patterns) for part in self._affirmed)

    def _each(self, pattern: str) -> Iterator[tuple[_Said, str]]:
        """Yield the sentences that match outside quotation marks."""
        for said in self._said:
            yield from ((said, sentence) for sentence in said.sentences if _has(pattern, _QUOTED.sub("", sentence)))

    @cached_property
    def _affirmed(self) -> list[str]:
        return [affirmed(_QUOTED.sub("", sentence)) for said in self._said for sentence in said.sentences]


def _typed(prompt: str) -> list[str]:
    prose = _BEFORE_MATERIAL.split(without_spans(prompt, "```", "```"))[0]
    prose = _QUOTED.sub(lambda quote: "" if _SENTENCE_END.search(quote[0]) else quote[0], prose)
    sentences = _SENTENCE_END.split(prose.strip())
    return sentences if len(prose) <= _LONGEST_TYPED else [sentences[0][:300], sentences[-1][-300:]]


def _last_question(note: str) -> list[str]:
    answer = next((line.partition(": ")[2] for line in note.split("\n") if line.startswith("answered: ")), "")
    return [sentence[:-1] for sentence in _SENTENCE_END.split(answer)[-2:] if sentence.endswith("?")][-1:]


def _is_about(statement: str, said: _Said, sentence: str) -> bool:
    if restates(statement, sentence):
        return True
    # "Remember that for all my projects", and never a bare "No."
    asks = _has(f"{_TO_KEEP}|{_EVERY_PROJECT}|{_EVERYWHERE}|{_TO_PUBLISH}", affirmed(sentence))
    only_points = asks and not claims(sentence)
    if (only_points or _has(_TO_KEEP, sentence)) and restates(statement, " ".join(said.sentences)):
        return True
    return only_points and said.is_the_latest and restates(statement, said.before.replace("\n", ". "))


def _is_a_question(sentence: str) -> bool:
    return sentence.endswith("?") and not _has(rf"\b(?:can|could|would|will) you (?:please )?{_TO_KEEP}", sentence)


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text) is not None
