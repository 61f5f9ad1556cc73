"""Finds preferences, corrections and decisions that the user stated plainly.

What is found here opens every later conversation, so it errs toward finding nothing.
"""

import re

from setup_cli.base.text import without_spans
from setup_cli.memory import episodes
from setup_cli.memory.statements import corrections
from setup_cli.memory.types import Episode

_MAX_WORDS = 30
# More than this is a pasted document, whose rules are not the user speaking.
_MAX_PROMPT = 1_500

_LEAD = r"(?:(?:and|also|oh|ok|okay|btw|please|remember|note|fyi)[,:]? (?:that )?)*"
_HERE = r"in this (?:repo|repository|project|codebase)"
# Named one by one, because most words after "always" or "never" begin a complaint: "never got the email".
_HABIT = (
    r"(?:use|prefer|avoid|commit|push|force[- ]push|merge|rebase|squash|amend|deploy|publish|release|pin|write|indent"
    r"|format|lint|name|keep|put|follow|sign|tag|review|document|branch|mock)"
)
# After "we" these describe code as often as a custom: "we never call close()".
_ORDER = (
    rf"(?:{_HABIT}|add|allow|annotate|answer|apply|ask|assume|back|build|bump|call|catch|change|check|choose|clean"
    r"|close|confirm|convert|copy|create|delete|disable|do|drop|edit|enable|end|escape|explain|export|expose|generate"
    r"|give|go|handle|hard-?code|ignore|import|include|install|leave|let|log|make|mention|modify|open|overwrite|pass"
    r"|place|prefix|print|pull|quote|read|rebuild|regenerate|remove|rename|reply|reset|respond|restart|rewrite|run"
    r"|save|send|set|share|show|skip|sort|specify|start|stop|store|support|target|tell|test|touch|treat|type|update"
    r"|upgrade|validate|verify|wait|work|wrap)"
)
_NOT_A_LASTING_SUBJECT = (
    r"(?!(?:it|that|this|these|those|there|they|he|she|i|you|thanks|nothing|everything"
    r"|(?:(?:the|my|your|our) )?(?:(?:real|actual|root|main) )?(?:first|second|last|other|output|error|result|bug"
    r"|problem|issue|cause|reason|fix|failure|crash|typo|point|question|answer|value))\b)"
)
_NOT_A_PASSING_STATE = r"(?!(?:still|fine|ok|okay|good|enough|not|now|already|wrong|broken|too|\w+ing)\b)"
# What a thing is or where, and not how it is just now: "the server is down".
_A_NAME_OR_PLACE = r"(?=(?:an?|the|our|in|on|at|under|called|named) |\S*(?:\d|\w[/.]\w))"
_OBJECTION = r"(?:no|nope|wrong|that's wrong|that is wrong|correction)[,:] "
_FORMS = {
    "preference": (
        rf"{_LEAD}(?:you should |you must )?(?:always|never) {_ORDER} \S",
        rf"{_LEAD}we (?:always|never) {_HABIT} \S",
        rf"{_LEAD}(?:don't|do not) ever \w",
        rf"{_LEAD}(?:i|we) (?:always |much |strongly )?prefer (?!(?:the|this|that|it|yours?|mine|option|an?)\b)\S\S",
        rf"{_LEAD}(?:from now on|going forward|in (?:the )?future),? "
        rf"(?:please |we |you should |you must )?(?:always |never |only |don't |do not )?{_ORDER} \S",
        rf"{_LEAD}{_HERE},? (?:we )?(?:always |never |only |don't |do not )?use \S",
        rf"{_LEAD}(?:we )?(?:only |don't |do not )?use .{{1,60}} {_HERE}\b",
        rf"{_LEAD}we (?:only |don't |do not )?use [^,]{{1,40}}(?: here\b|, (?:not|never) \S)",
    ),
    "correction": (
        rf"{_OBJECTION}(?:we|you should|you must) (?:use|don't use|do not use|always|never) \S",
        rf"{_OBJECTION}use \S+.{{0,30}}(?:, not | instead of )\S",
        rf"{_OBJECTION}{_NOT_A_LASTING_SUBJECT}(?:[\w./-]+ ){{1,4}}"
        rf"(?:(?:is|are) {_A_NAME_OR_PLACE}|(?:lives? in|runs? on|uses) ){_NOT_A_PASSING_STATE}\S",
    ),
    "decision": (rf"{_LEAD}(?:we(?:'ve| have)? (?:decided|agreed) (?:to|on|that)|decision:) \S+ \S",),
}
_FOR_NOW_OR_UNCLEAR = (
    r"\b(?:for now|this time|today|just this once|right now|for this (?:one|task|change|pr|test))\b",
    r"\b(?:maybe|perhaps|might|if|unless|why|which is)\b",
    r"\bthis (?:function|method|file|line|variable|case|one|test|loop|class|endpoint)\b",
    r"\b(?:it|that|them|this|those)\W*$",
    r"^(?:always|never) (?:return|raise|throw|block|yield)\b",
    r"\[REDACTED\]|\[…\]|[?:]$",
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)\s+|\n")
# What follows "Translate this:" on further lines is material to work on.
_INTRODUCES_MATERIAL = re.compile(r":[ \t\r]*\n")
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”')


def statements(prompt: str, project: str, *, source: str, session: str, at: str) -> list[Episode]:
    """`prompt` has to be redacted already."""
    prose = without_spans(prompt, "```", "```")
    if len(prose) > _MAX_PROMPT:
        return []
    prose = _INTRODUCES_MATERIAL.split(prose)[0] + ":" if _INTRODUCES_MATERIAL.search(prose) else prose
    prose = _QUOTED.sub(lambda quote: "[…]" if _SENTENCE_END.search(quote[0]) else quote[0], prose)
    found: list[Episode] = []
    for sentence in map(str.strip, _SENTENCE_END.split(prose)):
        if kind := _kind(sentence.replace("’", "'")):
            statement = episodes.statement(sentence, project, source=source, kind=kind)
            found.append(corrections.placed({**statement, "session": session, "created_at": at}, was_asked_for=False))
    return found


def _kind(sentence: str) -> str | None:
    if len(sentence.split()) > _MAX_WORDS or re.search("|".join(_FOR_NOW_OR_UNCLEAR), sentence, re.IGNORECASE):
        return None
    return next((kind for kind, forms in _FORMS.items() if re.match("|".join(forms), sentence, re.IGNORECASE)), None)
