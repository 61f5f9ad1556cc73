"""Lists memories for a person who is looking through them. Who may read what is left to `Reader`."""

from collections.abc import Sequence

from setup_cli.memory import marks
from setup_cli.memory.episodes import MAY_BE_AN_ID
from setup_cli.memory.follow_ups import FollowUps
from setup_cli.memory.model import PROPOSED, SUPERSEDED, TEAM, WRONG, Selection
from setup_cli.memory.reading import Condition, Reader, in_projects, placeholders
from setup_cli.memory.search import ranking
from setup_cli.memory.types import Episode, Facets, Filter, Found

# With this condition the database uses the index that holds every column that is filtered by.
_CURRENT = "version_of = ''"
_EFFORT = ranking.Effort(terms=8, episodes_read=16_000, candidates=4_000)
# The index knows only whole words, so a half-typed one is looked for in the text of so many of the newest.
_MOST_SCANNED = 5_000
_MOST_WORDS = 8
_HAS_EVERY_WORD = 100
_BATCH = 500
_MOST_COMPLETIONS = 20


def browse(reader: Reader, wanted: Filter, limit: int) -> Found:
    condition = _condition(reader, wanted)
    if words := wanted.get("words", "").strip():
        found, total = _matching(reader, condition, words, wanted.get("projects"), limit)
    else:
        found = reader.where(condition, limit)
        total = len(found) if len(found) < limit else reader.count_where(condition)
    if wanted.get("for_an_agent"):
        found = list(map(FollowUps(reader).added_to, found))
    return {"results": marks.added_to(reader, found), "total": total}


def facets(reader: Reader) -> Facets:
    where, values = reader.readable(Selection())
    sql = f"SELECT DISTINCT project, kind, agent FROM episodes WHERE {where} AND {_CURRENT}"
    rows = reader.database.execute(sql, values)
    projects, kinds, agents = (sorted({row[at] for row in rows} - {""}) for at in range(3))
    return {"projects": projects, "kinds": kinds, "agents": agents}


def starting_with(reader: Reader, start: str, field: str) -> list[str]:
    if field == "id":
        where, values = reader.readable(Selection())
        # With nothing typed yet, the newest are the likeliest to be meant.
        sql = f"SELECT id FROM episodes WHERE {where} AND "
        sql += "id BETWEEN ? AND ?" if start else f"{_CURRENT} ORDER BY created_at DESC"
        values += [start, start.ljust(16, "f")] if start else []
    else:
        where, own = reader.own(Selection())
        sql = " UNION ".join(
            f"SELECT session FROM {table} WHERE {where} AND substr(session, 1, ?) = ?"
            for table in ("episodes", "sessions")
        )
        sql, values = f"{sql} ORDER BY 1", [*own, len(start), start] * 2
    rows = reader.database.execute(f"{sql} LIMIT {_MOST_COMPLETIONS}", values)
    return sorted({value for (value,) in rows if value and value.startswith(start)})


def _condition(reader: Reader, wanted: Filter) -> Condition:
    selection = Selection(session=wanted.get("session"), before=wanted.get("before"))
    parts = [reader.proposed() if wanted.get("marked") == PROPOSED else reader.readable(selection)]
    # Those conditions have an index of their own. Appending '' keeps the planner from the projects' index.
    if not (wanted.get("are_rules") or wanted.keys() & {"ids", "session", "marked", "replaced_by"}):
        parts.append((_CURRENT, []))
    elif "session" in wanted:
        parts.append(("version_of || '' = ''", []))
    if (projects := wanted.get("projects")) is not None:
        parts.append(in_projects(projects, "project || ''", unless=f"audience = '{TEAM}'"))
    for column, allowed in (("kind", wanted.get("kinds")), ("agent", wanted.get("agents")), ("id", wanted.get("ids"))):
        if allowed is not None:
            parts.append((f"{column} IN ({placeholders(allowed) or 'NULL'})", [*allowed]))
    for test, value in (
        ("audience = ?", wanted.get("audience")),
        ("created_at >= ?", wanted.get("since")),
        (f"kind = '{SUPERSEDED}' AND replaced_by = ?", wanted.get("replaced_by")),
    ):
        parts += [(test, [value])] if value else []
    if "are_rules" in wanted:
        parts.append(("weight > 0" if wanted["are_rules"] else "weight = 0", []))
    if wanted.get("marked") == WRONG:
        teammates = marks.wrong(reader)
        own = "marked <> '' AND marked = ? AND author = ? AND version_of || '' = ''"
        also = f" OR id IN ({placeholders(teammates)})" if teammates else ""
        parts.append((f"({own}{also})", [WRONG, reader.viewer.person, *teammates]))
    return " AND ".join(test for test, _ in parts), [value for _, values in parts for value in values]


def _matching(
    reader: Reader, condition: Condition, words: str, projects: Sequence[str] | None, limit: int
) -> tuple[list[Episode], int]:
    """Those that hold all that was typed come first. Then it goes by what `search` would make of the words."""
    search = ranking.Search(reader.database, words, reader.searched_scopes(projects), _EFFORT)
    weights = search.heaviest()
    sizes = dict(_meeting(reader, condition, [*weights]))
    holding = set(_holding(reader, condition, words.split()[:_MOST_WORDS]))
    # Beside what has every word, only their other forms are worth showing.
    whole = sum(term.weight for term in search.terms if term.is_word)
    least = whole * 0.9 if holding else max(map(weights.__getitem__, sizes), default=0) * 0.7
    scores = {
        seq: weights.get(seq, 0) / ranking.length_penalty(sizes.get(seq, 0)) + _HAS_EVERY_WORD * (seq in holding)
        for seq in holding.union(seq for seq in sizes if weights[seq] >= least)
    }
    best = sorted(scores, key=lambda seq: (scores[seq], seq), reverse=True)
    read = reader.by_seq(best[:limit])
    return [{**read[seq], "score": round(scores[seq], 3)} for seq in best[:limit] if seq in read], len(best)


def _meeting(reader: Reader, condition: Condition, seqs: list[int]) -> list[tuple[int, int]]:
    """Each with its size."""
    found = []
    for batch in (seqs[start : start + _BATCH] for start in range(0, len(seqs), _BATCH)):
        # The inner query keeps the planner to the primary key.
        candidates = f"SELECT * FROM episodes WHERE seq IN ({placeholders(batch)}) LIMIT {len(batch)}"
        sql = f"SELECT seq, size FROM ({candidates}) AS candidates WHERE {condition[0]}"
        found += reader.database.execute(sql, [*batch, *condition[1]])
    return found


def _holding(reader: Reader, condition: Condition, words: list[str]) -> list[int]:
    newest = f"SELECT seq, text FROM episodes WHERE {condition[0]} ORDER BY created_at DESC, seq DESC LIMIT ?"
    # SQLite knows the case of ASCII letters only.
    spellings = [
        dict.fromkeys((word,) if word.isascii() else (word.lower(), word.capitalize(), word.upper(), word))
        for word in words
    ]
    test = "lower(text) LIKE lower(?) ESCAPE '!'"
    tests = " AND ".join(f"({' OR '.join([test] * len(each))})" for each in spellings)
    escaped = (
        word[:200].replace("!", "!!").replace("%", "!%").replace("_", "!_") for each in spellings for word in each
    )
    sql = f"SELECT seq FROM ({newest}) AS newest WHERE {tests}"
    rows = reader.database.execute(sql, [*condition[1], _MOST_SCANNED, *(f"%{word}%" for word in escaped)])
    if len(words) == 1 and MAY_BE_AN_ID.fullmatch(words[0]):
        sql = f"SELECT seq FROM episodes WHERE {condition[0]} AND id BETWEEN ? AND ?"
        rows += reader.database.execute(sql, [*condition[1], words[0], words[0].ljust(16, "f")])
    return [seq for (seq,) in rows]
