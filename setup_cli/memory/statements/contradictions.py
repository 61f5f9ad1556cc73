"""Tells whether two rules contradict each other. Every word and sign counts, and in doubt they do not."""

import re
from typing import NamedTuple

_HERE = r"(?:in|for) this (?:repo|repository|project|codebase)|here"
_FROM_NOW = r"from now on|going forward|in (?:the )?future|any ?more"
_OPENING = re.compile(
    rf"(?:(?:no|nope|wrong|that's wrong|that is wrong|correction)[,:] )?"
    rf"(?:(?:and|also|oh|ok|okay|btw|please|actually|remember|{_HERE}|{_FROM_NOW})[,:]? ){{0,4}}"
    r"(?:(?:we|i|you|(?:the )?user) )?(?:(?:should|must) )?"
    r"(?:(?P<forbids>never|not|no longer|(?:don't|do not|doesn't|does not)(?: ever)?|avoid|stop) |always |only )?",
    re.IGNORECASE,
)
_CLOSING = re.compile(rf"(?:,? (?:{_HERE}|{_FROM_NOW}|please)){{0,3}}(?:(?<=[\w`)\"'])[.!])?\Z", re.IGNORECASE)
_REJECTED = re.compile(r"(?:,| and| but) (?:not|never) |,? (?:instead of|rather than) ", re.IGNORECASE)
_CHOOSING = ("use", "uses", "using", "prefer", "prefers")
# Ways to do one job, of which a project has one.
_RIVALS = (
    {"npm", "pnpm", "yarn", "bun"},
    {"pip", "uv", "poetry", "pipenv"},
    {"tabs", "spaces"},
    {"jest", "vitest", "mocha"},
    {"pytest", "unittest"},
)
# A measure of which there is one, unlike a port or a version.
_UNITS = ("space", "spaces", "columns")
_LONGEST = 500


class _Claim(NamedTuple):
    forbids: bool
    words: list[str]
    # What it names as the worse choice.
    rejected: list[str]


def are_certain(one: str, other: str) -> bool:
    if max(len(one), len(other)) > _LONGEST:
        return False
    first, second = _claim(one), _claim(other)
    if not (first.words and second.words):
        return False
    if first.forbids or second.forbids:
        # "Never use npm instead of pnpm" forbids less than "Never use npm" does.
        is_whole = not any(claim.forbids and claim.rejected for claim in (first, second))
        return first.forbids != second.forbids and first.words == second.words and is_whole
    before, mine, theirs, after = _difference(first.words, second.words)
    if not (mine and theirs):
        return False
    # A longer choice can be an exception: "tabs in Makefiles, not spaces".
    is_rejected = _rejects(first, before, theirs, after) or _rejects(second, before, mine, after)
    return (is_rejected and len(mine) == len(theirs)) or _are_rivals(before, mine + theirs, after)


def _claim(text: str) -> _Claim:
    text = " ".join(text.replace("’", "'").split())
    opening = _OPENING.match(text)
    assert opening, "every part of it is optional"
    main, *rejected = _REJECTED.split(_CLOSING.sub("", text[opening.end() :], count=1), maxsplit=1)
    words = _words(_CLOSING.sub("", main, count=1))
    if words and words[0] in _CHOOSING:
        words[0] = _CHOOSING[0]
    return _Claim(bool(opening["forbids"]), words, _words("".join(rejected)))


def _words(text: str) -> list[str]:
    """Split into words, and lower-case the capitalised ones. `-v` and `-V` stay different."""
    words = (word.strip("`\"'") for word in text.split())
    return [
        word.lower() if word[0].isalpha() and word[1:].islower() else word for word in words if word not in ("", "the")
    ]


def _difference(one: list[str], other: list[str]) -> tuple[list[str], list[str], list[str], list[str]]:
    """The words that both begin with, the middle of each, and the words that both end with."""
    start = end = 0
    shortest = min(len(one), len(other))
    while start < shortest and one[start] == other[start]:
        start += 1
    while start + end < shortest and one[-1 - end] == other[-1 - end]:
        end += 1
    return one[:start], one[start : len(one) - end], other[start : len(other) - end], one[len(one) - end :]


def _rejects(claim: _Claim, before: list[str], choice: list[str], after: list[str]) -> bool:
    """Whether the claim rejects the choice, perhaps with words around it: "use Node 22, not Node 20"."""
    spellings = (before[start:] + choice + after[:end] for start in range(len(before) + 1) for end in range(3))
    return bool(before) and claim.rejected in spellings


def _are_rivals(before: list[str], choices: list[str], after: list[str]) -> bool:
    if len(choices) != 2 or before[:1] not in (["use"], ["indent"]):
        return False
    if all(choice.isdecimal() for choice in choices):
        return bool(after) and after[0] in _UNITS
    is_of_quotes = set(choices) == {"single", "double"} and after[:1] == ["quotes"]
    is_the_choice = before in (["use"], ["indent", "with"])
    return is_the_choice and (is_of_quotes or any(set(choices) <= rivals for rivals in _RIVALS))
