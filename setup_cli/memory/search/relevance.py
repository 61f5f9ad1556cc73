"""Which matches are worth offering unasked. A wrong memory costs more than a missing one."""

from __future__ import annotations

from math import log, sqrt

from setup_cli.memory.model import ADVICE_KINDS, CONVERSATION
from setup_cli.memory.notes import Note
from setup_cli.memory.search.terms import Terms, is_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from setup_cli.memory.search.neighbours import Candidate
    from setup_cli.memory.search.ranking import Match, Search, Term
    from setup_cli.memory.types import Episode

# The weight of a word that 2 episodes of 10 hold, or 6 of 10,000.
_RARE = 0.8
_BEYOND_CHANCE = 1.5
_SHARE_OF_BEST = 0.6
# The least closeness of a turn. A later prompt is mostly about its own conversation, so it needs more.
_FIRST_BAR = 0.25
_LATER_BAR = 0.36
# A word that the earlier prompt had too says more than one that its answer had.
_ASKED_BONUS = 0.5
# For the last conversation. The one before it gets half of this, and so on.
_RECENT_BONUS = 0.3
# Of statements and of turns each, so that neither hides the other.
_MOST_READ = 16


class Bar:
    def __init__(self, search: Search, *, is_first: bool, recent_sessions: Sequence[str]) -> None:
        self._search = search
        self._least = _FIRST_BAR if is_first else _LATER_BAR
        self._recent = list(recent_sessions)
        self._stress = sum(map(_stress, search.terms))
        self._numbers = {term.text for term in search.terms if is_number(term.text)}

    def promising(self, rows: Sequence[tuple[Any, ...]], weights: Mapping[int, float]) -> list[Match]:
        """Of these rows of `seq`, kind and size, the matches that may pass once they are read."""
        ordered = sorted(rows, key=lambda row: (weights[row[0]] / _length(row[2]), row[0]), reverse=True)
        turns = {seq: size for seq, kind, size in ordered if kind == CONVERSATION}
        stated = {seq: size for seq, kind, size in ordered if kind not in (CONVERSATION, *ADVICE_KINDS)}
        return [
            match
            for match in self._search.against([*list(stated)[:_MOST_READ], *list(turns)[:_MOST_READ]])
            if (
                self._closeness(match, turns[match.seq], match.terms) * (1 + _RECENT_BONUS) >= self._least
                or any(is_number(term.text) for term in match.terms)
                if match.seq in turns
                else _fits_statement(match, stated[match.seq])
            )
        ]

    def passing(self, candidates: Sequence[Candidate]) -> list[Episode]:
        fitting = [each for each in candidates if not self._is_of_another_number(each)]
        stated = [(each.own_score, each) for each in fitting if each.episode["kind"] != CONVERSATION]
        turns = [(self._score(each), each) for each in fitting if each.episode["kind"] == CONVERSATION]
        least = max((score for score, _ in stated), default=0) * _SHARE_OF_BEST
        return [*_best_first(stated, least), *_best_first(turns, self._least)]

    def _score(self, turn: Candidate) -> float:
        episode, terms = turn.episode, turn.match.terms
        asked = Note(episode["text"]).asked
        numbers = _numbers_in(asked) if self._numbers else set()
        lowered = asked.casefold()
        in_asked = [term for term in terms if term.text in numbers or _is_roughly_in(term.text, lowered)]
        score = self._closeness(turn.match, turn.size, in_asked)
        if episode["session"] in self._recent:
            score *= 1 + _RECENT_BONUS / (1 + self._recent.index(episode["session"]))
        # Whoever asks for the same ticket again means the same work.
        return score + _FIRST_BAR * bool(numbers & self._numbers)

    def _closeness(self, match: Match, size: int, in_asked: Sequence[Term]) -> float:
        """Much like a cosine, but a long turn loses less."""
        if not any(term.meaning == 1 for term in match.terms):
            return 0  # "Fix the failing test" was said before, about some other test.
        shared = sum(map(_stress, match.terms)) + _ASKED_BONUS * sum(map(_stress, in_asked))
        return shared / sqrt(self._stress) / _length(size)

    def _is_of_another_number(self, candidate: Candidate) -> bool:
        """Task 12 says nothing about task 14, however alike their words."""
        if not self._numbers or any(is_number(term.text) for term in candidate.match.terms):
            return False
        return bool(_numbers_in(candidate.episode["text"]))


def _fits_statement(match: Match, size: int) -> bool:
    words = [term for term in match.terms if term.is_word]
    meaningful = [term for term in words if term.meaning == 1]
    share_of_query = match.share_of_query()
    # Past a few sentences, a prompt's length says nothing against the match.
    similarity = match.weight / sqrt(min(match.query_weight, 12) * max(size, 3))
    # Among thousands of episodes, some hold any two ordinary words. Without a rare one, more has to agree.
    has_rare_word = any(term.weight >= _RARE for term in meaningful)
    if len(meaningful) >= 2:
        is_specific = has_rare_word and match.weight >= _BEYOND_CHANCE
        enough_of_query, similar_enough = (0.5, 0.14) if is_specific else (0.9, 0.22)
        return share_of_query >= enough_of_query or similarity >= similar_enough
    if meaningful:
        is_the_subject = share_of_query > 0.55 and (has_rare_word or similarity >= 0.17)
        return is_the_subject or similarity >= (0.235 if len(words) == 1 else 0.19)
    return len(words) >= 2 and share_of_query >= 0.8 and similarity >= 0.17


def _best_first(scored: list[tuple[float, Candidate]], least: float) -> list[Episode]:
    scored.sort(key=lambda each: (each[0], each[1].episode["created_at"], each[1].seq), reverse=True)
    return [{**candidate.episode, "score": score} for score, candidate in scored if score >= least]


def _numbers_in(text: str) -> set[str]:
    """Those of its beginning, where it says what it is about."""
    return set(filter(is_number, Terms(text[:200]).words))


def _length(size: int) -> float:
    return float((size + 20) ** 0.35)


def _stress(term: Term) -> float:
    return float(term.weight**1.5) * sqrt(1 + log(term.repeats))


def _is_roughly_in(word: str, text: str) -> bool:
    """Whatever its ending. Asking the index would cost more than the search."""
    return word[: max(4, len(word) - 3)] in text
