"""Ranks episodes for a query, at a cost that does not grow with the store.

A database's own ranking reads every episode that holds any word of the query. This samples each word to learn
how rare it is, follows only the rarest, and then checks the best candidates for the rest.
"""

from __future__ import annotations

from math import log

from setup_cli.memory.model import CONVERSATION
from setup_cli.memory.search.terms import Terms, is_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from setup_cli.memory.database import Index
    from setup_cli.memory.types import Episode

_MAX_QUERY_CHARACTERS = 4_000
_TITLE = 160
_BEFORE_THE_END = 26
_AT_THE_END = 6
_SAMPLE = 32
# Rarity is judged as if the store held this many more episodes, or in a store of two every word would be common.
_UNSEEN_EPISODES = 30
_COMPOUND_WEIGHT = 0.5
_TYPICAL_SIZE = 20
_MINOR_SHARE = 0.1
# What someone chose to keep is worth more than a conversation that used the same words.
_CONVERSATION_DISCOUNT = 0.85


class Effort:
    def __init__(
        self, *, terms: int, episodes_read: int, candidates: int, leads: int = 0, reads_ahead: bool = False
    ) -> None:
        """`leads` is how many of the best candidates are read together with the turns around them.

        With `reads_ahead`, a term's share of `episodes_read` is read with its sample. That changes no result, and
        saves a second lookup where most terms are followed to their end.
        """
        self.terms = terms
        self.episodes_read = episodes_read
        self.candidates = candidates
        self.leads = leads
        self.reads_ahead = reads_ahead


class Term:
    def __init__(self, text: str, meaning: float, read: list[int], reach: int, *, is_word: bool, repeats: int) -> None:
        """`read` is what the index gave when asked for the `reach` newest holders."""
        self.text = text
        # How often the query has it.
        self.repeats = repeats
        self.meaning = meaning
        self.is_word = is_word
        self.holders = read[:_SAMPLE]
        self.is_complete = len(read) < _SAMPLE
        self.every_holder = read if len(read) < reach else None
        self.frequency = 0.0
        self.weight = 0.0


class Match:
    """One episode against one query."""

    def __init__(self, seq: int, query_weight: float) -> None:
        self.seq = seq
        self.terms: list[Term] = []
        self.weight = 0.0
        self.query_weight = query_weight

    def score(self, size: int) -> float:
        return self.weight / length_penalty(size)

    def credits(self, size: int) -> dict[str, float]:
        """The score, term by term."""
        penalty = length_penalty(size)
        return {term.text: term.weight / penalty for term in self.terms}

    def share_of_query(self) -> float:
        return self.weight / self.query_weight


class Candidate:
    """A match whose episode has been read."""

    def __init__(self, episode: Episode, match: Match, size: int) -> None:
        self.episode = episode
        self.match = match
        self.size = size
        self.seq = match.seq
        self.worth = _CONVERSATION_DISCOUNT if episode["kind"] == CONVERSATION else 1
        self.own_score = match.score(size) * self.worth
        self.credits = match.credits(size)


class Search:
    def __init__(self, index: Index, query: str, scopes: Sequence[str], effort: Effort) -> None:
        self._index = index
        self._effort = effort
        self._scopes = scopes
        everything = index.newest_holding(None, scopes, _SAMPLE * 8)
        wanted = _most_telling(query) if everything else []
        # The number of its words that say something.
        self.size = sum(is_word for _, _, is_word, _ in wanted)
        self.terms = _weighed_terms(index, wanted, scopes, effort, everything) if everything else []
        self._query_weight = sum(term.weight for term in self.terms if term.is_word)

    def best(self) -> list[Match]:
        return self.against(list(self.heaviest()))

    def heaviest(self) -> dict[int, float]:
        """The candidates, best first, each with the weight of the terms that it is known to hold so far."""
        unread = self._effort.episodes_read
        weights: dict[int, float] = {}
        for term in sorted(self.terms, key=lambda term: term.frequency):
            depth = unread // 2
            # Reading some of a common word's holders is no use if it is one word among many.
            is_worthwhile = term.frequency < depth or term.weight >= self._query_weight * _MINOR_SHARE
            if not term.is_complete and depth > _SAMPLE and is_worthwhile:
                term.holders = (term.every_holder or self._index.newest_holding(term.text, self._scopes, depth))[:depth]
                term.is_complete = len(term.holders) < depth
                unread -= len(term.holders)
            for seq in term.holders:
                weights[seq] = weights.get(seq, 0) + term.weight
        heaviest = sorted(sorted(weights, reverse=True), key=weights.__getitem__, reverse=True)
        return {seq: weights[seq] for seq in heaviest[: self._effort.candidates]}

    def against(self, seqs: Sequence[int]) -> list[Match]:
        """Credits each episode with its terms, asking the index about those older than a term was followed.

        Asking is slow, so the heaviest terms and the first episodes get most of the questions.
        """
        found = {seq: Match(seq, self._query_weight) for seq in seqs}
        lookups = self._effort.episodes_read // 50
        for term in sorted(self.terms, key=lambda term: -term.weight):
            holders = found.keys() & term.holders
            if not term.is_complete and (older := [seq for seq in found if seq < term.holders[-1]][: lookups // 4]):
                holders.update(self._index.which_hold(term.text, older))
                lookups -= len(older)
            for seq in holders:
                found[seq].terms.append(term)
                found[seq].weight += term.weight
        return [match for match in found.values() if match.terms]


def matches(index: Index, query: str, scopes: Sequence[str], effort: Effort) -> list[Match]:
    return Search(index, query, scopes, effort).best()


def excerpt(query: str) -> str:
    """The part of a query that is read: a long one says what it wants at its start or its end."""
    half = _MAX_QUERY_CHARACTERS // 2
    return query if len(query) <= _MAX_QUERY_CHARACTERS else f"{query[:half]} {query[-half:]}"


def without_folders(prompt: str) -> str:
    """Keep only the end of each URL and absolute path. Their beginnings are the same whatever the subject."""
    words = excerpt(prompt).split()
    return " ".join(
        " ".join(word.replace("\\", "/").rstrip("/").split("/")[-2:])
        if "://" in word or word.lstrip("`'\"(")[:1] in "/~" or word[1:3] == ":\\"
        else word
        for word in words
    )


def length_penalty(size: int) -> float:
    """As in BM25, a long episode counts for less, since it matches more by chance."""
    return 0.9 + 0.1 * min(size / _TYPICAL_SIZE, 8)


def _weighed_terms(
    index: Index,
    wanted: Sequence[tuple[str, float, bool, int]],
    scopes: Sequence[str],
    effort: Effort,
    everything: list[int],
) -> list[Term]:
    """`everything` is a sample of the newest episodes in these scopes."""
    newest, most = everything[0], effort.terms
    reach = max(effort.episodes_read // (len(wanted) + 1), _SAMPLE) if effort.reads_ahead else _SAMPLE

    def estimated_count(sample: list[int], asked_for: int) -> float:
        return len(sample) if len(sample) < asked_for else asked_for * newest / max(newest - sample[-1] + 1, 1)

    terms: dict[object, Term] = {}
    known = 0
    # A word that no episode holds costs little, and must not use up the place of one that some do.
    for position, (text, meaning, is_word, repeats) in enumerate(wanted[: most * 3]):
        term = Term(text, meaning, index.newest_holding(text, scopes, reach), reach, is_word=is_word, repeats=repeats)
        if term.holders or position < most:
            # "deploy" and "deploys" are one word.
            terms.setdefault((text[:4], is_word, *term.holders), term)
        if (known := known + bool(term.holders)) == most:
            break

    total = estimated_count(everything, _SAMPLE * 8) + _UNSEEN_EPISODES
    for term in terms.values():
        term.frequency = min(estimated_count(term.holders, _SAMPLE), total - _UNSEEN_EPISODES)
        term.weight = term.meaning * log(total / max(term.frequency, 1)) / log(total)
    return list(terms.values())


def _most_telling(query: str) -> list[tuple[str, float, bool, int]]:
    """A long query has too many terms to look up. It is about those that it repeats, and those of its first line."""
    lowered = excerpt(query).casefold()
    title = lowered[:_TITLE]
    found = [
        (text, meaning, is_word, max(lowered.count(text), 1) if len(text) > 3 or not text.isascii() else 1)
        for text, meaning, is_word in _query_terms(query)
    ]
    found.sort(key=lambda term: -term[1] * (1 + log(term[3]) + (term[0] in title or is_number(term[0]))))
    # What is wanted can also stand last, after a pasted log.
    at_the_end = [term for term in found[_BEFORE_THE_END:] if term[1] == 1 and term[0] in lowered[-_TITLE:]]
    at_the_end = sorted(at_the_end, key=lambda term: -lowered.rfind(term[0]))[:_AT_THE_END]
    return list(dict.fromkeys([*found[:_BEFORE_THE_END], *at_the_end, *found]))


def _query_terms(query: str) -> list[tuple[str, float, bool]]:
    """Each term's text, meaning and whether it is a word; those likeliest to be rare come first."""
    terms = Terms(excerpt(query))
    words = {word: meaning for word, meaning in terms.words.items() if meaning} or dict.fromkeys(terms.words, 0.01)
    found = [(word, meaning, True) for word, meaning in words.items()]
    found += [(compound, _COMPOUND_WEIGHT, False) for compound in terms.compounds if compound not in words]
    return sorted(found, key=lambda term: (-term[1], -len(term[0])))
