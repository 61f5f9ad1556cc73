"""Compares what two texts claim, by their words and negations."""

import re

_CLAUSE_END = re.compile(r"""[,;:.!?](?:\s|$)|["“”()—]|\s'|'\s|\b(?:but|always)\b""")
_NEGATION = re.compile(
    r"\b(?:not|never|no|cannot|dont|\w+n't|avoids?|stop|without|dislikes?|hates?|instead of|rather than|over)\b"
)
_FILLER = """
    a an the and or of to in on at for from with as by so is are be been was it its that this these those them they
    their there i me my we our us you your user users s do does did please can could would will shall should must
    always ever now also just too yes ok okay actually use uses using prefer prefers want wants like likes when
    remember keep save store make apply applies go goes hold holds note rule rules preference correction memory
    memstore all any every each other across everywhere general generally global globally project projects repo repos
    repository repositories codebase codebases one here going forward longer anymore instead thanks
    publish share give tell team whole
"""
_IGNORED = frozenset(_FILLER.split())
_MOST_ADDED = 4


def claims(text: str) -> set[tuple[str, bool]]:
    """The stem of each word that matters, and whether it is denied."""
    found = set()
    for clause in _CLAUSE_END.split(text.lower().replace("’", "'")):
        for position, part in enumerate(_NEGATION.split(clause)):
            found |= {(_stem(word), position > 0) for word in re.findall(r"\w+", part) if word not in _IGNORED}
    return found


def restates(statement: str, said: str) -> bool:
    """Whether it rewords `said`, without reversing it or adding much."""
    stated, heard = claims(statement), claims(said)
    added = stated - heard
    is_turned_round = any((stem, not is_denied) in heard - stated for stem, is_denied in added)
    return bool(stated) and not is_turned_round and len(added) <= min(len(stated) / 2, _MOST_ADDED)


def affirmed(text: str) -> str:
    """Cut each clause at its first negation."""
    return " , ".join(_NEGATION.split(clause)[0] for clause in re.split(r"[,;:.!?](?:\s|$)|\bbut\b", text))


def share_a_subject(statement: str, said: str) -> bool:
    stated, heard = ({stem for stem, _ in claims(text)} for text in (statement, said))
    return bool(stated) and len(stated & heard) >= len(stated) / 2


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word)[:5]
