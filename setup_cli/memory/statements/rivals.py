"""Finds rules that may not both hold, for a person to settle. `contradictions` acts only when it is certain."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

from setup_cli.memory import phrases
from setup_cli.memory.model import GENERAL
from setup_cli.memory.search.terms import Terms
from setup_cli.memory.statements import claims, contradictions
from setup_cli.memory.types import Episode

# A word that more rules hold says nothing about any two of them.
_COMMON = 25
_MOST_WEIGHED = 1_000
_LONGEST = 400


def among(rules: Sequence[Episode]) -> list[tuple[Episode, Episode]]:
    """`rules` are newest first, and so is each pair."""
    words = [_words(rule["text"][:_LONGEST]) for rule in rules]
    holders = defaultdict(list)
    for at, its in enumerate(words):
        for word in its:
            holders[word].append(at)
    shared = Counter(pair for held in holders.values() if len(held) <= _COMMON for pair in combinations(held, 2))
    shared.update(pair for pair in _with_rival_tools(words) if pair not in shared)
    pairs = [pair for pair, _ in shared.most_common() if _meet(rules[pair[0]], rules[pair[1]])][:_MOST_WEIGHED]
    return [
        (rules[one], rules[other])
        for one, other in sorted(pairs)
        if _may_conflict(rules[one]["text"][:_LONGEST], rules[other]["text"][:_LONGEST], words[one], words[other])
    ]


@lru_cache(maxsize=2_048)
def _words(text: str) -> set[str]:
    said = " ".join(claims.claim_of(text).words)
    return {word for word, meaning in Terms(said).words.items() if meaning and word not in ("use", "always", "never")}


def _with_rival_tools(words: Sequence[set[str]]) -> set[tuple[int, int]]:
    found: set[tuple[int, int]] = set()
    for rivals in contradictions.RIVALS:
        naming = [at for at, its in enumerate(words) if its & rivals][:_COMMON]
        found.update(combinations(naming, 2))
    return found


def _meet(one: Episode, other: Episode) -> bool:
    """Whether some conversation is told both, and the user has not said that both hold."""
    is_settled = one["id"] in other.get("beside", ()) or other["id"] in one.get("beside", ())
    is_near = one["project"] == other["project"] or GENERAL in (one["project"], other["project"])
    return is_near and not is_settled and one.get("applies_in") == other.get("applies_in")


def _may_conflict(newer: str, older: str, mine: set[str], theirs: set[str]) -> bool:
    if contradictions.are_certain(newer, older):
        return True
    first, second = ({phrases.root(word) for word in each} for each in (mine, theirs))
    alike = len(first & second) / max(min(len(first), len(second)), 1)
    if claims.claim_of(newer).forbids != claims.claim_of(older).forbids:
        return alike >= 0.75 and len(first & second) >= 2
    if claims.claim_of(newer).forbids:  # Two prohibitions can both be kept.
        return False
    only_mine, only_theirs = mine - theirs, theirs - mine
    if any(only_mine & rivals and only_theirs & rivals for rivals in contradictions.RIVALS):
        return True
    # The same sentence with another value.
    return (
        bool(first - second and second - first)
        and len(first & second) >= 2
        and len(first ^ second) <= 3
        and alike >= 0.6
    )
