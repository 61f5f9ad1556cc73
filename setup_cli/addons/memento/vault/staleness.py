"""What the table alone says of an artifact: that it is stale, that a seed is ready, that an error is learned."""

import re
from collections.abc import Collection
from datetime import date

from setup_cli.addons.memento.vault.artifacts import EMBEDDED, NOISE, VOLATILE, Artifact
from setup_cli.base import dates

MONTH, QUARTER = 30, 90
_STOP_WORDS = """
    about above activates activation after again also always another anyone because been before being below between both
    cause could dies does doing each either ever every expires first from have having here instead into invalidates just
    keep less make many more most much must need needs never only other over root same should since some still such than
    that their them then there these they this those through under unless until upon used uses using very were what when
    where whether which while will with within without would your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def keywords(text: str, stop_words: Collection[str] = STOP_WORDS) -> list[str]:
    return list(dict.fromkeys(word for word in re.findall(r"[^\W\d]\w{3,}", text.casefold()) if word not in stop_words))


def age(artifact: Artifact, today: date) -> int:
    """In days, from its own date and never from its expiry."""
    return (today - artifact.day).days if artifact.day else 0


def has_expired(artifact: Artifact, today: date) -> bool:
    return artifact.expires is not None and artifact.expires < today


def why_stale(artifact: Artifact, today: date) -> str:
    """Empty if it is not."""
    days = age(artifact, today)
    if artifact.is_retired:
        return ""
    if has_expired(artifact, today):
        return f"expired on {artifact.expires}"
    if artifact.priority == NOISE:
        return "noise"
    if artifact.kind == "S":
        return f"dormant for {days} days" if days > QUARTER else ""
    limit = MONTH if artifact.priority == VOLATILE else QUARTER
    return f"{artifact.priority} for {days} days" if days > limit else ""


def is_unused(artifact: Artifact, today: date) -> bool:
    days = age(artifact, today)
    return (artifact.priority == EMBEDDED and days >= MONTH) or (artifact.kind == "S" and days >= QUARTER)


def why_ready(seed: Artifact, others: list[Artifact], today: date) -> str:
    """Say why a seed is ready: its day has come, or a later artifact speaks of it. Empty otherwise."""
    if seed.kind != "S" or seed.is_retired or not seed.trigger:
        return ""
    if day := dates.clear_in(seed.trigger):
        return f"{day} has come" if day <= today else ""
    wanted = set(keywords(seed.trigger))
    for other in others:
        if other.kind != "S" and is_later(other, than=seed) and len(wanted & set(keywords(other.conclusion))) >= 2:
            return f"since then: {other.conclusion}"
    return ""


def is_later(artifact: Artifact, *, than: Artifact) -> bool:
    return bool(artifact.day and than.day and artifact.day > than.day and not artifact.is_retired)


def teaches(insight: Artifact, error: Artifact, error_number: int | None, stop_words: Collection[str]) -> bool:
    """Whether the insight cites the error, or repeats two keywords of its cause and its fix."""
    if insight.kind != "I" or insight.is_retired or insight.priority == NOISE:
        return False
    lesson = keywords(error.text[4 + len(error.conclusion) :], stop_words)
    is_cited = error_number is not None and re.search(rf"#{error_number}\b", insight.text)
    return bool(is_cited) or len(set(lesson) & set(keywords(insight.conclusion, stop_words))) >= 2
