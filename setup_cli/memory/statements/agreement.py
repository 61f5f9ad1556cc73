"""A statement becomes the team's while three different people have each remembered the same thing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from setup_cli.memory import episodes
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.model import TEAM, Selection, Viewer
from setup_cli.memory.reading import Condition
from setup_cli.memory.writing import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.database import Database
    from setup_cli.memory.types import Episode

QUORUM = 3
SOURCE = "agreement of three or more teammates"

# Not that of `git add .` or `./...`.
_FULL_STOP = re.compile(r"(?<=[\w`)])[.!]\Z")
_FILLERS = ("the", "please")
_CONTRACTIONS = {"don't": "do not", "doesn't": "does not", "isn't": "is not", "aren't": "are not", "can't": "cannot"}


def wording(text: str) -> str:
    """Normalise a statement for comparison. Order, values, signs and a question mark all count."""
    words = []
    for token in _FULL_STOP.sub("", text.replace("’", "'").strip()).replace("`", "").split():
        # Case tells `-v` from `-V` and `PROD` from `prod`, and nothing in a word that starts a sentence.
        word = token.casefold() if token[0].isalpha() and token[1:].islower() else token
        if word not in _FILLERS:
            words.append(_CONTRACTIONS.get(word, word))
    return " ".join(words)


def vote(database: Database, viewer: Viewer, seq: int, statement: Episode) -> None:
    folder = filter(None, [statement.get("applies_in")])
    claim = stable_id("agreed", statement["project"], wording(statement["text"]), *folder)
    database.execute(
        "INSERT INTO votes (seq, org, author, claim) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [seq, viewer.org, viewer.person, claim],
    )
    recount(database, viewer.org, [claim])


@contextmanager
def recounting(owner: Writer, episodes: Condition) -> Iterator[None]:
    """Recount these episodes' claims after the block, since changing an episode drops its vote."""
    where, values = episodes
    sql = f"SELECT claim FROM votes WHERE seq IN (SELECT seq FROM episodes WHERE {where})"
    claims = [claim for (claim,) in owner.database.execute(sql, values)] if owner.viewer.org else []
    yield
    recount(owner.database, owner.viewer.org, claims)


def write(owner: Writer, episode: Episode) -> None:
    """Write an episode, and recount the claim that its earlier version voted for."""
    with recounting(owner, owner.own(Selection(id=episode["id"]))):
        owner.write(episode)


def withdraw(database: Database, org: str, person: str) -> None:
    """Remove the votes and lessons of someone who leaves the org. The caller holds the transaction."""
    from setup_cli.memory.learning import sharing

    Writer(database, Viewer(org, person)).lock()
    claims = database.execute("DELETE FROM votes WHERE org = ? AND author = ? RETURNING claim", [org, person])
    recount(database, org, [claim for (claim,) in claims])
    sharing.withdraw(database, org, person)


def recount(database: Database, org: str, claims: Iterable[str]) -> None:
    team = Writer(database, Viewer(org))
    for claim in set(claims):
        # Or three people who speak at once, on different replicas, would each count two.
        database.lock(f"votes in {org}")
        votes = database.execute(
            "SELECT votes.author, text, kind, project, applies_in FROM votes JOIN episodes USING (seq) "
            "WHERE votes.org = ? AND claim = ? ORDER BY seq",
            [org, claim],
        )
        if len({author for author, *_ in votes}) < QUORUM:
            team.delete(team.own(Selection(id=claim)))
            continue
        text = _shared((author, text) for author, text, *_ in votes) or wording(votes[0][1])
        kind = _shared((author, kind) for author, _, kind, *_ in votes) or "note"
        statement = episodes.new(claim, text, kind, votes[0][3], source=SOURCE, audience=TEAM)
        statement["applies_in"] = votes[0][4]
        if not team.tombstones().cover(statement):
            team.write(statement)


def _shared(written: Iterable[tuple[str, str]]) -> str | None:
    """Return what most authors wrote, or None if only one did: nobody's own wording is revealed."""
    [(value, authors)] = Counter(value for _, value in dict.fromkeys(written)).most_common(1)
    return value if authors > 1 else None
