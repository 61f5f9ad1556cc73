"""An artifact: a conclusion with its expiry. Read from any spelling, and written in one."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from setup_cli.base import dates
from setup_cli.base.text import one_line

KINDS = {"D": "decision", "I": "insight", "E": "error", "S": "seed"}
CRITICAL, VOLATILE, SETTLED, NOISE = PRIORITIES = ("critical", "volatile", "settled", "noise")
SUPERSEDED, RESOLVED, EMBEDDED = "superseded", "resolved", "embedded"
STATES = (*PRIORITIES, SUPERSEDED, RESOLVED, EMBEDDED)
# What each kind must have after its conclusion.
CLAUSES = {"D": "invalidates if", "I": "invalidates if", "E": "fix:", "S": "activates when"}
MAX_TEXT = 1_000

MARKER = re.compile(r"\[([DIES])\\?\]", re.IGNORECASE)
_INVALIDATES = r"invalidates (?:if|when)\b:?|dies if\b:?"
_CLAUSE = {
    "D": _INVALIDATES,
    "I": _INVALIDATES,
    "E": "fix:",
    "S": r"activation:(?: activates when\b)?|activates when\b:?",
}
_OTHER_LABELS = {"E": "root cause:|expires:"}
# A backtick would end the cell's span. The rest are controls, and marks that reorder or hide text.
_UNWANTED = re.compile("[`\\x00-\\x1f\\x7f-\\x9f\\u200b\\u202a-\\u202e\\u2066-\\u2069\\ufeff]")
_SEPARATORS = " -‐‑‒–—―−,;"
_TAG = re.compile(r"(?:\[([^\[\]]{1,60})\]|\(([^()]{1,60})\)|\b((?:priority|confidence|impact): ?[a-z]{3,10}))$", re.I)
_GRADE = re.compile(r"(confidence|impact):? ?(high|medium|low)|(high|medium|low)[- ](confidence|impact)")


@dataclass(frozen=True)
class Artifact:
    kind: str
    # "[D] conclusion — invalidates if trigger", without its priority and date.
    text: str
    conclusion: str
    # What follows the kind's clause; None if it lacks one.
    trigger: str | None
    # Empty if none was given.
    priority: str = ""
    day: date | None = None
    expires: date | None = None
    # Why a date in it could not be read.
    unclear: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        """The same for two statements of one conclusion."""
        return " ".join([self.kind, *re.findall(r"\w+[+#]*|[<>=!]=|[<>]", (self.conclusion or self.text).casefold())])

    @property
    def is_prominent(self) -> bool:
        return self.priority in (CRITICAL, VOLATILE)

    @property
    def is_retired(self) -> bool:
        return self.priority in (SUPERSEDED, RESOLVED)

    @property
    def strict_text(self) -> str:
        """The text, with both wordings for a seed: one is documented, and Memento's `lint --ci` needs the other."""
        if self.kind != "S" or "activation:" in self.text.lower():
            return self.text
        return re.sub(r"(?i)\bactivates when\b", r"Activation: \g<0>", self.text, count=1)

    @property
    def line(self) -> str:
        """For a file with no columns."""
        return f"`{self.strict_text}{''.join(f' [{tag}]' for tag in (self.priority, self.day) if tag)}`"


def priority_for(confidence: str, impact: str) -> str:
    if impact == "high":
        return CRITICAL if confidence == "high" else VOLATILE
    return NOISE if (confidence, impact) == ("low", "low") else SETTLED


def parse(text: str) -> Artifact | None:
    """Parse from the marker on. None if there is no marker, or nothing after it."""
    text = one_line(_UNWANTED.sub("", one_line(text)))
    if not (marker := MARKER.search(text)):
        return None
    kind = marker[1].upper()
    body, tags = _without_tags(text[marker.end() :].removeprefix("**").lstrip(" :"))
    if not body:
        return None
    labels = rf"(?i)(?:\*\*|(?<![\w*]))({_CLAUSE[kind]}|{_OTHER_LABELS.get(kind, 'expires:')})(?:\*\*:?)?"
    first, *rest = (piece.rstrip(_SEPARATORS).strip() for piece in re.split(labels, body))
    parts = list(zip(rest[::2], rest[1::2], strict=True))
    unclear: list[str] = []
    expires = next((_day(value, unclear) for label, value in parts if label.lower() == "expires:"), None)
    trigger = next((value for label, value in parts if value and re.fullmatch(_CLAUSE[kind], label, re.I)), None)
    spelled = [
        f"expires: {expires}"
        if expires and label.lower() == "expires:" and dates.is_date(value)
        else f"{label} {value}"
        for label, value in parts
    ]
    day = next((_day(tag, unclear) for tag in tags if dates.is_date(tag)), None)
    whole = f"[{kind}] " + " — ".join(filter(None, [first, *spelled])).strip()
    return Artifact(kind, whole, first, trigger, _priority(tags), day, expires, tuple(unclear))


def _without_tags(body: str) -> tuple[str, list[str]]:
    tags: list[str] = []
    for _ in range(4):
        bare = body.rstrip(f"{_SEPARATORS}.*")
        found = _TAG.search(bare, max(0, len(bare) - 64))
        inside = found[found.lastindex or 0].lower() if found else ""
        pieces = [piece.strip().removeprefix("priority:").strip() for piece in inside.split(",")]
        if found and all(piece in STATES or _GRADE.fullmatch(piece) for piece in pieces):
            tags += pieces
        elif found and pieces[0] in STATES and dates.is_date(inside.partition(",")[2]):
            tags += [pieces[0], inside.partition(",")[2]]
        elif found and found[1] and dates.is_date(inside) and not bare[: found.start()].endswith(": "):
            tags.append(inside)
        else:
            break
        body = bare[: found.start()]
    return body.rstrip(_SEPARATORS).removesuffix("**"), tags


def _priority(tags: list[str]) -> str:
    grades = {found[1] or found[4]: found[2] or found[3] for tag in tags if (found := _GRADE.fullmatch(tag))}
    graded = priority_for(grades.get("confidence", ""), grades.get("impact", "")) if grades else ""
    return next((tag for tag in tags if tag in STATES), graded)


def _day(text: str, unclear: list[str]) -> date | None:
    try:
        return dates.meant_by(text)
    except dates.Unclear as error:
        unclear.append(str(error))
        return None
