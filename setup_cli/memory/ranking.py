"""Ranks episodes for a query, at a cost that does not grow with the store.

A database's own ranking reads every episode that holds any word of the query. This samples each word to learn
how rare it is, follows only the rarest, and then checks the best candidates for the rest.
"""

from __future__ import annotations

from math import log, sqrt

from setup_cli.memory.terms import Terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from setup_cli.memory.database import Index

_MAX_QUERY_CHARACTERS = 4_000
_SAMPLE = 32
# Rarity is judged as if the store held this many more episodes, or in a store of two every word would be common.
_UNSEEN_EPISODES = 30
_COMPOUND_WEIGHT = 0.5
_TYPICAL_SIZE = 20


class Effort:
    def __init__(self, *, terms: int, episodes_read: int, candidates: int) -> None:
        self.terms = terms
        self.episodes_read = episodes_read
        self.candidates = candidates


class _Term:
    def __init__(self, text: str, meaning: float, holders: list[int], *, is_word: bool) -> None:
        self.text = text
        self.meaning = meaning
        self.is_word = is_word
        self.holders = holders
        self.is_complete = len(holders) < _SAMPLE
        self.frequency = 0.0
        self.weight = 0.0


class Match:
    """One episode against one query."""

    def __init__(self, seq: int, query_weight: float) -> None:
        self.seq = seq
        self.terms: list[_Term] = []
        self.weight = 0.0
        self._query_weight = query_weight

    def score(self, size: int) -> float:
        """As in BM25, a long episode counts for less, since it matches more by chance."""
        return self.weight / (0.8 + 0.2 * min(size / _TYPICAL_SIZE, 4))

    def is_relevant(self, size: int) -> bool:
        """Whether to offer it unasked. A wrong memory costs more than a missing one."""
        words = [term for term in self.terms if term.is_word]
        telling = sum(term.meaning == 1 for term in words)
        share_of_query = self.weight / self._query_weight
        similarity = self.weight / sqrt(self._query_weight * max(size, 3))
        if telling >= 2:
            return share_of_query >= 0.5 or similarity >= 0.15
        if telling == 1:
            return share_of_query > 0.55 or similarity >= (0.27 if len(words) == 1 else 0.22)
        return len(words) >= 2 and share_of_query >= 0.8 and similarity >= 0.2


def matches(index: Index, query: str, scopes: Sequence[str], effort: Effort) -> list[Match]:
    terms = _weighed_terms(index, query, scopes, effort)
    query_weight = sum(term.weight for term in terms if term.is_word)

    unread = effort.episodes_read
    weights: dict[int, float] = {}
    for term in sorted(terms, key=lambda term: term.frequency):
        if not term.is_complete and unread > _SAMPLE:
            depth = max(unread // 2, _SAMPLE)
            term.holders = index.newest_holding(term.text, scopes, depth)
            term.is_complete = len(term.holders) < depth
            unread -= len(term.holders)
        for seq in term.holders:
            weights[seq] = weights.get(seq, 0) + term.weight

    best = sorted(sorted(weights, reverse=True), key=weights.__getitem__, reverse=True)[: effort.candidates]
    found = {seq: Match(seq, query_weight) for seq in best}
    _fill_in(index, found, terms, lookups=effort.episodes_read // 20)
    return list(found.values())


def _fill_in(index: Index, found: dict[int, Match], terms: list[_Term], lookups: int) -> None:
    """Credit each candidate with its terms, asking the index about those older than a term was followed."""
    for term in sorted(terms, key=lambda term: -term.weight):
        holders = found.keys() & term.holders
        if not term.is_complete and (older := [seq for seq in found if seq < term.holders[-1]][:lookups]):
            holders.update(index.which_hold(term.text, older))
            lookups -= len(older)
        for seq in holders:
            found[seq].terms.append(term)
            found[seq].weight += term.weight


def _weighed_terms(index: Index, query: str, scopes: Sequence[str], effort: Effort) -> list[_Term]:
    everything = index.newest_holding(None, scopes, _SAMPLE * 8)
    if not everything:
        return []
    newest = everything[0]

    def estimated_count(sample: list[int], asked_for: int) -> float:
        return len(sample) if len(sample) < asked_for else asked_for * newest / max(newest - sample[-1] + 1, 1)

    terms: dict[object, _Term] = {}
    for text, meaning, is_word in _telling_terms(query)[: effort.terms]:
        term = _Term(text, meaning, index.newest_holding(text, scopes, _SAMPLE), is_word=is_word)
        # "deploy" and "deploys" are one word.
        terms.setdefault((text[:4], is_word, *term.holders), term)

    total = estimated_count(everything, _SAMPLE * 8) + _UNSEEN_EPISODES
    for term in terms.values():
        term.frequency = min(estimated_count(term.holders, _SAMPLE), total - _UNSEEN_EPISODES)
        term.weight = term.meaning * log(total / max(term.frequency, 1)) / log(total)
    return list(terms.values())


def _telling_terms(query: str) -> list[tuple[str, float, bool]]:
    """Each term's text, meaning and whether it is a word; those likeliest to be rare come first."""
    if len(query) > _MAX_QUERY_CHARACTERS:
        half = _MAX_QUERY_CHARACTERS // 2
        query = f"{query[:half]} {query[-half:]}"
    terms = Terms(query)
    words = {word: meaning for word, meaning in terms.words.items() if meaning} or dict.fromkeys(terms.words, 0.01)
    found = [(word, meaning, True) for word, meaning in words.items()]
    found += [(compound, _COMPOUND_WEIGHT, False) for compound in terms.compounds if compound not in words]
    return sorted(found, key=lambda term: (-term[1], -len(term[0])))
