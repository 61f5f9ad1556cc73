"""Ranks a turn with its surroundings: "yes, do that" is about whatever was said just before it."""

from __future__ import annotations

from setup_cli.memory.search.query_dates import QueryDates
from setup_cli.memory.search.ranking import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.database import Database
    from setup_cli.memory.search.ranking import Candidate

# The share of a word's weight that a turn gets when only the turn this far after (or before) it holds the word.
_BORROWED = {-2: 0.4, -1: 0.8, 1: 0.5, 2: 0.2}
_REACH = 2
_SHARE_OF_SESSION = 1 / 3


def nearby_turns(database: Database, turns: list[Candidate]) -> list[list[int]]:
    """For each turn, return its `seq` among its neighbours', in order. Conversations interleave, so there are gaps."""
    if not turns:
        return []
    before = [_neighbour("<", "DESC", skipped) for skipped in reversed(range(_REACH))]
    after = [_neighbour(">", "ASC", skipped) for skipped in range(_REACH)]
    columns, places = ", ".join([*before, "seq", *after]), ", ".join("?" * len(turns))
    rows = database.execute(f"SELECT {columns} FROM episodes AS here WHERE seq IN ({places})", [t.seq for t in turns])
    return [[seq for seq in row if seq is not None] for row in rows]


def _neighbour(sign: str, order: str, skipped: int) -> str:
    # Appending '' keeps the planner to the index of sessions.
    return (
        "(SELECT seq FROM episodes WHERE org = here.org AND session = here.session AND author || '' = here.author "
        f"AND project || '' = here.project AND kind || '' = here.kind AND (created_at, seq) {sign} "
        f"(here.created_at, here.seq) ORDER BY created_at {order}, seq {order} LIMIT 1 OFFSET {skipped})"
    )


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
