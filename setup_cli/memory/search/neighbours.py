"""Ranks a turn with its surroundings: "yes, do that" is about whatever was said just before it."""

from __future__ import annotations

from setup_cli.memory.model import CONVERSATION
from setup_cli.memory.search.query_dates import QueryDates
from setup_cli.memory.search.ranking import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.database import Database
    from setup_cli.memory.search.ranking import Match
    from setup_cli.memory.types import Episode

# The share of a word's weight that a turn gets when only the turn this far after (or before) it holds the word.
_BORROWED = {-2: 0.4, -1: 0.8, 1: 0.5, 2: 0.2}
_REACH = 2
_SHARE_OF_SESSION = 1 / 3
# What someone chose to keep is worth more than a conversation that used the same words.
_CONVERSATION_DISCOUNT = 0.85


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


def nearby_turns(database: Database, org: str, turn: Candidate) -> list[int]:
    """Return the `seq` of a turn and its neighbours, in order. Conversations interleave, so there are gaps."""
    episode = turn.episode
    # Appending '' keeps the planner to the index of sessions.
    alike = "org = ? AND session = ? AND author || '' = ? AND project || '' = ? AND kind || '' = ?"
    values = [org, episode["session"], episode["author"], episode["project"], episode["kind"]]
    sides = [
        f"SELECT * FROM (SELECT created_at, seq FROM episodes WHERE {alike} AND (created_at, seq) {sign} (?, ?) "
        f"ORDER BY created_at {order}, seq {order} LIMIT {_REACH}) AS side"
        for sign, order in (("<", "DESC"), (">", "ASC"))
    ]
    place = (episode["created_at"], turn.seq)
    return [seq for _, seq in sorted([place, *database.execute(" UNION ALL ".join(sides), [*values, *place] * 2)])]


def leading_turns(candidates: list[Candidate], count: int) -> list[Candidate]:
    turns = [candidate for candidate in candidates if candidate.episode["session"]]
    return sorted(turns, key=lambda turn: (turn.own_score, turn.seq), reverse=True)[:count]


def ranked(query: str, candidates: list[Candidate], runs: list[list[int]]) -> list[tuple[float, Candidate]]:
    """Score the candidates, best first."""
    credits = _with_neighbours_credits(candidates, runs)
    dates = QueryDates(excerpt(query))
    best: dict[object, float] = {}
    for candidate in candidates:
        best[_session(candidate)] = max(best.get(_session(candidate), 0), candidate.own_score)

    def score(candidate: Candidate) -> float:
        words = sum(credits[candidate.seq].values()) * candidate.worth
        in_session = (1 - _SHARE_OF_SESSION) * words + _SHARE_OF_SESSION * best[_session(candidate)]
        return in_session + dates.weight(candidate.episode["created_at"])

    scored = [(score(candidate), candidate) for candidate in candidates]
    return sorted(scored, key=lambda entry: (entry[0], entry[1].episode["created_at"], entry[1].seq), reverse=True)


def _with_neighbours_credits(candidates: list[Candidate], runs: list[list[int]]) -> dict[int, dict[str, float]]:
    """Credit each turn with its neighbours' words. A word counts once, so repeating it gains nothing."""
    own = {candidate.seq: candidate.credits for candidate in candidates}
    credits = {seq: dict(held) for seq, held in own.items()}
    pairs = {
        (seq, other, _BORROWED[there - here])
        for run in runs
        for here, seq in enumerate(run)
        for there, other in enumerate(run)
        if there - here in _BORROWED and seq in own and other in own
    }
    for seq, other, share in sorted(pairs):
        for term, credit in own[other].items():
            credits[seq][term] = max(credits[seq].get(term, 0), credit * share)
    return credits


def _session(candidate: Candidate) -> object:
    """A statement is a session of its own."""
    episode = candidate.episode
    return (episode["session"] or candidate.seq, episode["author"], episode["project"], episode["kind"])
