"""The sentences of a prompt that the user wrote, without the code, quotations and documents that they pasted."""

import re
from collections.abc import Iterator
from itertools import pairwise

from setup_cli.base.records import Record
from setup_cli.memory.statements import languages
from setup_cli.memory.statements.languages.language import plain

CUT = "[…]"
_MOST_LINES = 400
_LONGEST_LINE = 6_000
# Longer than this, a quotation is material and no longer a name or a phrase.
_LONGEST_QUOTE = 80

_FENCED = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.DOTALL)
_TAGGED = re.compile(r"^<([a-z][\w-]{0,40})[^<>\n]{0,200}>.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”|«[^«»]*»|„[^„“]*“|「[^「」]*」')
_QUOTED_OR_CODE = re.compile(rf"{_QUOTED.pattern}|`[^`]*`|(?<!\w)'[^']{{1,80}}'(?!\w)")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!\betc\.)\s+|(?<=[。！？])")
_ITEM = re.compile(r"\s*(?:[-*•・]\s+|\d{1,2}(?:[.)]\s+|、))")
_NOT_PROSE = re.compile(r"\s*(?:[>|#$+]|//|/\*)|\t| {4}")
_HEADING = re.compile(r"#{1,6} \S|\*\*[^*]+\*\*:?\s*$|[-=]{3,}\s*$")
# What agents send in the user's name when a plan is approved.
_APPROVED_PLAN = re.compile(
    r"^(?:please )?implement (?:the following plan|this plan:|the plan as specified)", re.I | re.M
)
_COLON = re.compile(r"[:：](?:\s|$)|：")


class Sentence(Record):
    text: str
    # The line that opens the list which it is in.
    heading: str = ""
    # It ends a prompt with pasted text, and may be part of that.
    may_be_pasted: bool = False


def sentences(prompt: str) -> Iterator[Sentence]:
    if _APPROVED_PLAN.search(prompt[:1_000]):
        return
    text = _TAGGED.sub("\n", _FENCED.sub(f"\n{CUT}\n", prompt))
    text = _QUOTED.sub(lambda quote: CUT if _is_material(quote[0]) else quote[0], text)
    lines = [line.rstrip()[:_LONGEST_LINE] for line in text.strip("\r\n").splitlines()]
    heading = ""
    for number, line in enumerate(lines[:_MOST_LINES]):
        item = _ITEM.match(line)
        if not line or (_NOT_PROSE.match(line) and not item and not _HEADING.match(line)):
            continue
        heading = heading if item else ""
        following = next(filter(None, lines[number + 1 : number + 4]), "")
        for sentence in _split(line[item.end() if item else 0 :]):
            if _HEADING.match(line) or _brings_in_material(sentence, following):
                yield from _closing_words(lines[number + 1 :])
                return
            if sentence.endswith((":", "：")) and not item:
                heading = sentence
            else:
                yield Sentence(sentence, heading)


def masked(text: str) -> str:
    """Blank out what is quoted, so that it is not taken for the user's wording. Places stay the same."""
    return _QUOTED_OR_CODE.sub(lambda quote: "x" * len(quote[0]), text).replace("**", "  ")


def _split(line: str) -> list[str]:
    cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(masked(line))), len(line)]
    return [sentence for start, end in pairwise(cuts) if (sentence := line[start:end].strip())]


def _is_material(quote: str) -> bool:
    return len(quote) > _LONGEST_QUOTE or "\n" in quote or bool(_SENTENCE_END.search(quote[:-2]))


def _brings_in_material(sentence: str, next_line: str) -> bool:
    """Whether someone else's text follows its colon. A list is the user's own, unless it is called something else."""
    before, *after = _COLON.split(plain(masked(sentence)), maxsplit=1)
    if not after or (not after[0] and next_line == CUT):
        return False
    possible = languages.possible(before + " x")
    if any(language.lasting.is_in(before) for language in possible):
        return False
    is_called_so = any(language.material.is_in(before.strip()) for language in possible)
    return is_called_so or not (after[0] or _ITEM.match(next_line))


def _closing_words(lines: list[str]) -> Iterator[Sentence]:
    """A last line that stands apart can be the user again."""
    if len(lines) > 2 and not lines[-2] and not (_NOT_PROSE.match(lines[-1]) or _ITEM.match(lines[-1])):
        yield from (Sentence(sentence, may_be_pasted=True) for sentence in _split(lines[-1]))
