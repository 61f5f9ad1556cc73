"""Adds meaning to a keyword search that found little.

docs/contributing/quality.md has the figures behind the numbers.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import log10
from typing import NamedTuple

from setup_cli.memory.follow_ups import FollowUps
from setup_cli.memory.reading import Reader
from setup_cli.memory.search.ranking import excerpt
from setup_cli.memory.search.terms import Terms
from setup_cli.memory.semantic import vectors
from setup_cli.memory.semantic.decoys import DECOYS
from setup_cli.memory.semantic.embedder import Embedder
from setup_cli.memory.types import Episode

# Keywords have found enough if one of the first results holds this share of the query's words, or this many.
_FIRST_RESULTS = 3
_ENOUGH_SHARE = 0.6
_ENOUGH_WORDS = 6
# Words that start alike for so long count as one, whatever their endings.
_STEM = 5
_LOOKUP_WORDS = 3
# So that what was remembered a moment ago is found before the worker has run.
_MADE_IN_A_SEARCH = 16


class Source(NamedTuple):
    reader: Reader
    # For a copy: returns the memory with this id as the original has it now, if it does.
    original: Callable[[str], Episode | None] | None = None

    def is_current(self, episode: Episode) -> bool:
        """A copy can hold what has since been forgotten, cut or replaced elsewhere."""
        now = self.original(episode["id"]) if self.original else episode
        return now is not None and (now["text"], now["kind"]) == (episode["text"], episode["kind"])


def is_wanted(query: str, found: Sequence[Episode]) -> bool:
    """Whether keywords found little. This needs no model."""
    words = _words(query)
    # To a model, task 14 and task 12 mean the same.
    is_a_lookup = len(words) <= _LOOKUP_WORDS and any(character.isdigit() for character in query)
    return not is_a_lookup and _held(words, found) < min(_ENOUGH_SHARE * sum(words.values()), _ENOUGH_WORDS)


def with_meaning(
    embedder: Embedder,
    sources: Sequence[Source],
    query: str,
    projects: Sequence[str] | None,
    limit: int,
    found: Sequence[Episode],
) -> list[Episode]:
    """Rank the keywords' results again, together with the memories that are close in meaning."""
    measure = _Closeness(embedder, query)
    by_id = {episode["id"]: episode for episode in found}
    closeness: dict[str, float] = {}
    origins: dict[str, Source] = {}
    for source in sources:
        near = _closeness_in(source.reader, projects, measure)
        closeness |= {episode_id: value for value, _, episode_id in near if episode_id in by_id}
        best = {seq: value for value, seq, _ in heapq.nlargest(limit, near) if value >= _close_enough(len(near))}
        for seq, value in best.items():
            for episode in source.reader.at([seq]):
                if by_id.setdefault(episode["id"], episode) is episode:
                    closeness[episode["id"]], origins[episode["id"]] = value, source
    for episode in [each for each in found if each["id"] not in closeness][:_MADE_IN_A_SEARCH]:
        [closeness[episode["id"]]] = measure.of([embedder.vector(episode["text"])])

    worth = _score_of_a_whole_match(query, found)
    scores = {key: each.get("score", 0) + worth * closeness.get(key, 0) for key, each in by_id.items()}
    ranked = sorted(by_id.values(), key=lambda episode: -scores[episode["id"]])
    return [{**each, "score": round(scores[each["id"]], 3)} for each in islice(_as_they_stand(ranked, origins), limit)]


class _Closeness:
    """How close texts are to a query: 0 is as close as chance, and 1 is the same text."""

    def __init__(self, embedder: Embedder, query: str) -> None:
        self.embedder = embedder
        self._query = embedder.vector(query)
        self._chance = min(max(0, *embedder.cosines(self._query, [embedder.vector(each) for each in DECOYS])), 0.99)

    def of(self, others: Sequence[bytes]) -> list[float]:
        chance = self._chance
        return [max(cosine - chance, 0) / (1 - chance) for cosine in self.embedder.cosines(self._query, others)]


def _closeness_in(reader: Reader, projects: Sequence[str] | None, measure: _Closeness) -> list[tuple[float, int, str]]:
    """Return each memory's closeness, `seq` and id."""
    embedder = measure.embedder
    rows = vectors.readable(reader, projects, embedder.fingerprint)
    known = [(seq, key, vector) for seq, key, vector in rows if vector and len(vector) == embedder.size]
    for seq in heapq.nlargest(_MADE_IN_A_SEARCH, (seq for seq, _, vector in rows if not vector)):
        known += [(seq, episode["id"], embedder.vector(episode["text"])) for episode in reader.at([seq])]
    values = measure.of([vector for _, _, vector in known])
    return [(value, seq, key) for value, (seq, key, _) in zip(values, known, strict=True)]


def _close_enough(memories: int) -> float:
    """The bar for being found by meaning alone. Among more memories, some come closer by accident."""
    return min(max(0.15 + 0.05 * log10(memories), 0.2), 0.3)


def _as_they_stand(ranked: list[Episode], origins: dict[str, Source]) -> Iterator[Episode]:
    """Give each turn that meaning found what counts against it, as the keywords' results have."""
    for episode in ranked:
        if not (source := origins.get(episode["id"])):
            yield episode
        elif source.is_current(episode):
            yield FollowUps(source.reader).added_to(episode)


def _score_of_a_whole_match(query: str, found: Sequence[Episode]) -> float:
    """Estimate what a memory with all the query's words would score. One with all its meaning gains as much."""
    words = _words(query)
    whole = sum(words.values())
    if not (found and (best := found[0].get("score"))):
        return whole
    return best * whole / max(_held(words, found), min(words.values(), default=1))


def _words(query: str) -> dict[str, float]:
    return {word[:_STEM]: meaning for word, meaning in Terms(excerpt(query)).words.items() if meaning}


def _held(words: dict[str, float], found: Sequence[Episode]) -> float:
    """Weigh the query's words in whichever of the first results has most. The text is all that a server gives."""
    results = ({word[:_STEM] for word in Terms(each["text"]).words} for each in found[:_FIRST_RESULTS])
    return max((sum(words[word] for word in held & words.keys()) for held in results), default=0)
