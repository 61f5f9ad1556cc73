"""Finds preferences, corrections and decisions that the user stated plainly, and tells when one contradicts another.

What is found here opens every later conversation, so it errs toward finding nothing.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from setup_cli.memory import episodes
from setup_cli.memory.terms import Terms
from setup_cli.text import without_spans

if TYPE_CHECKING:
    from setup_cli.memory.model import Episode

_MAX_WORDS = 30
# More than this is a pasted document, whose rules are not the user speaking.
_MAX_PROMPT = 1_500

_LEAD = r"(?:(?:and|also|oh|ok|okay|btw|please|remember|note|fyi)[,:]? (?:that )?)*"
_HERE = r"in this (?:repo|repository|project|codebase)"
# "Never mind" and "always crashes on start" give no order.
_NOT_AN_ORDER = r"(?!mind|seen|heard|been|had|knew|thought|\w+ed\b|\w+[^s]s\b|gets?\b|see\b|forget\b)"
_NOT_A_LASTING_SUBJECT = (
    r"(?!(?:it|that|this|these|those|there|they|he|she|i|you|thanks|nothing|everything"
    r"|the (?:first|second|last|other|output|error|result))\b)"
)
_NOT_A_PASSING_STATE = r"(?!(?:still|fine|ok|okay|good|enough|not|now|already|wrong|broken|too|\w+ing)\b)"
_OBJECTION = r"(?:no|nope|wrong|that's wrong|that is wrong|correction)[,:] "
_FORMS = {
    "preference": (
        rf"{_LEAD}(?:you should |you must |we )?(?:always|never) {_NOT_AN_ORDER}\w+ \S",
        rf"{_LEAD}(?:don't|do not) ever \w",
        rf"{_LEAD}(?:i|we) (?:always |much |strongly )?prefer (?!(?:the|this|that|it|your|option)\b)\S",
        rf"{_LEAD}(?:from now on|going forward|in (?:the )?future),? \w+ \S",
        rf"{_LEAD}{_HERE},? (?:we )?(?:always |never |only |don't |do not )?use \S",
        rf"{_LEAD}(?:we )?(?:only |don't |do not )?use .{{1,60}} {_HERE}\b",
        rf"{_LEAD}we (?:only |don't |do not )?use [^,]{{1,40}}(?: here\b|, (?:not|never) \S)",
    ),
    "correction": (
        rf"{_OBJECTION}(?:we|you should|you must) (?:use|don't use|do not use|always|never) \S",
        rf"{_OBJECTION}use \S+.{{0,30}}(?:, not | instead of )\S",
        rf"{_OBJECTION}{_NOT_A_LASTING_SUBJECT}(?:[\w./-]+ ){{1,4}}(?:is|are|lives? in|runs? on|uses) "
        rf"{_NOT_A_PASSING_STATE}\S",
    ),
    "decision": (rf"{_LEAD}(?:we(?:'ve| have)? (?:decided|agreed) (?:to|on|that)|decision:) \S+ \S",),
}
_FOR_NOW_OR_UNCLEAR = (
    r"\b(?:for now|this time|today|just this once|right now|for this (?:one|task|change|pr|test))\b",
    r"\b(?:maybe|perhaps|if|unless)\b",
    r"\bthis (?:function|method|file|line|variable|case|one|test|loop|class|endpoint)\b",
    r"\b(?:it|that|them|this|those)\W*$",
    r"^(?:always|never) (?:return|raise|throw|block|yield)\b",
    r"\[REDACTED\]|\[…\]|[?:]$",
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")

_NEGATION = re.compile(r"\b(?:never|not|no longer|don't|doesn't|avoid|stop)\b")
_REJECTED = re.compile(r"(?:, not|, never| instead of| rather than| over) (.+)")
_DEFINITION = re.compile(r"(.+?) (?:is|are|lives? in|runs? on) (.+)")
_FRAMING = re.compile(
    rf"^{_OBJECTION}|\b(?:actually|from now on|going forward|{_HERE}"
    r"|always|never|no longer|avoid|stop|prefers?|us(?:e|es|ing)|anymore)\b"
)
# Ways to do one job, of which a project has one.
_RIVALS = (
    {"npm", "pnpm", "yarn", "bun"},
    {"pip", "uv", "poetry", "pipenv"},
    {"tabs", "spaces"},
    {"jest", "vitest", "mocha"},
    {"pytest", "unittest"},
    {"single", "double"},
)


def statements(prompt: str, project: str, *, source: str, session: str, at: str) -> list[Episode]:
    """`prompt` has to be redacted already."""
    prose = without_spans(prompt, "```", "```")
    if len(prose) > _MAX_PROMPT:
        return []
    found: list[Episode] = []
    for sentence in map(str.strip, _SENTENCE_END.split(prose)):
        if kind := _kind(sentence.replace("’", "'")):
            statement = episodes.statement(sentence, project, source=source, kind=kind)
            found.append({**statement, "session": session, "created_at": at})
    return found


def contradicts(new: str, old: str) -> bool:
    (new_no, new_rest, rejected), (old_no, old_rest, _) = _claim(new), _claim(old)
    new_words, old_words = _words(new_rest), _words(old_rest)
    if not (new_words and old_words):
        return False
    if new_no != old_no:
        return new_words == old_words
    if new_no:
        return False
    new_parts, old_parts = _DEFINITION.match(new_rest), _DEFINITION.match(old_rest)
    if new_parts and old_parts and _words(new_parts[1]) and _words(new_parts[1]) == _words(old_parts[1]):
        # "Staging is db2" against "staging is db1"; but "staging is slow" says something else about it.
        new_value, old_value = _words(new_parts[2]), _words(old_parts[2])
        is_same_sort = new_value & old_value or all(re.search(r"[\d/]", parts[2]) for parts in (new_parts, old_parts))
        return new_value != old_value and bool(is_same_sort) and not (old_value < new_value or new_value < old_value)
    gone, added = old_words - new_words, new_words - old_words
    if not (gone and added):
        return False
    are_rivals = any(gone | added <= rivals for rivals in _RIVALS)
    are_numbers = len(new_words) > 2 and all(word.isdigit() for word in gone | added)
    return are_rivals or are_numbers or gone == _words(rejected)


def _kind(sentence: str) -> str | None:
    if len(sentence.split()) > _MAX_WORDS or re.search("|".join(_FOR_NOW_OR_UNCLEAR), sentence, re.IGNORECASE):
        return None
    return next((kind for kind, forms in _FORMS.items() if re.match("|".join(forms), sentence, re.IGNORECASE)), None)


def _claim(text: str) -> tuple[bool, str, str]:
    """Whether it forbids, what it is about, and what it names as the worse choice."""
    text = text.lower().replace("’", "'")
    rejected = _REJECTED.search(text)
    main = text[: rejected.start()] if rejected else text
    return bool(_NEGATION.search(main)), _FRAMING.sub("", main).strip(), rejected[1] if rejected else ""


def _words(text: str) -> set[str]:
    return {word for word, meaning in Terms(text).words.items() if meaning or word in ("other", "before", "after")}
