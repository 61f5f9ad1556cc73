"""Facts from the notes of finished conversations, and from remembered notes."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from setup_cli.base.text import shorten
from setup_cli.memory import notes
from setup_cli.memory.database import Database
from setup_cli.memory.engine import Engine
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.forgetting import derivations
from setup_cli.memory.forgetting.tombstones import GAP
from setup_cli.memory.learning.sessions import idle_since
from setup_cli.memory.llm import replies
from setup_cli.memory.llm.chat import Question
from setup_cli.memory.llm.jobs import Job, Rules, Work, are_unchanged
from setup_cli.memory.model import AGENT, CONVERSATION, CORRECTION, INSIGHT, ME, SCRIPT, TASK
from setup_cli.memory.search.terms import Terms
from setup_cli.memory.statements import corrections
from setup_cli.memory.types import Episode

_NOTES_AT_ONCE = 6
_UNREAD = (
    f"audience = '{ME}' AND (kind = '{CONVERSATION}' OR (kind = 'note' AND session = '')) "
    "AND NOT EXISTS (SELECT 1 FROM extracted WHERE extracted.seq = episodes.seq)"
)
_INSTRUCTIONS = (
    "From these notes of a user's work with a coding agent, list the facts worth knowing in later work, each as one "
    "sentence that stands alone, with the ids of the notes that say it. Its kind is insight (something found out or "
    "decided), task (something still to do) or correction (the user put the agent right; keep the user's words). "
    "Leave out chatter. An empty list is a good answer."
)


def pending(database: Database, rules: Rules) -> Iterator[Job]:
    sql = f"""
        SELECT org, author, project, session, source FROM episodes WHERE {_UNREAD} AND NOT EXISTS (
            SELECT 1 FROM sessions s WHERE s.org = episodes.org AND s.author = episodes.author
            AND s.session = episodes.session AND s.has_ended = 0 AND s.active_at >= ?
        ) GROUP BY org, author, project, session, source ORDER BY max(created_at) DESC
    """
    for org, author, project, session, source in database.execute(sql, [idle_since()]):
        if rules.is_goal_blind or _goals(rules, org, source):
            yield Job("facts", _prepare, org, author, (project, session, source))


def _goals(rules: Rules, org: str, source: str) -> list[str]:
    return [one.goal for one in rules.schema(org).extract if fnmatchcase(source.casefold(), one.source.casefold())]


def _prepare(owner: Engine, rules: Rules, project: str, session: str, source: str) -> Work | None:
    rows = owner.database.execute(
        "SELECT seq FROM episodes WHERE org = ? AND author = ? AND project = ? AND session = ? AND source = ? "
        f"AND {_UNREAD} ORDER BY created_at, seq LIMIT {_NOTES_AT_ONCE}",
        [*owner.key, project, session, source],
    )
    seqs = [seq for (seq,) in rows]
    shown = {note["id"]: note for note in sorted(owner.at(seqs), key=lambda note: note["created_at"])}
    if not shown:
        return None

    def store(reply: Any) -> None:
        if not are_unchanged(owner, seqs):
            return
        for fact in reply["facts"]:
            _keep(owner, fact["kind"], fact["text"], [shown[cited] for cited in dict.fromkeys(fact["sources"])], seqs)
        for seq in seqs:
            owner.database.execute("INSERT INTO extracted (seq) VALUES (?) ON CONFLICT DO NOTHING", [seq])

    goals = _goals(rules, owner.viewer.org, source)
    fact = replies.record(
        text=replies.text(400),
        kind=replies.one_of((INSIGHT, TASK, CORRECTION)),
        sources=replies.list_of(replies.one_of(shown), _NOTES_AT_ONCE, least=1),
    )
    question = Question(
        _INSTRUCTIONS + (f" Keep only what serves these goals: {'; '.join(goals)}" if goals else ""),
        {"notes": [{"id": note["id"], "text": shorten(note["text"], 1_500)} for note in shown.values()]},
        replies.record(facts=replies.list_of(fact, 8)),
    )
    return Work(question, store)


def _keep(owner: Engine, kind: str, text: str, cited: list[Episode], shown: list[int]) -> None:
    # A correction is given to every later conversation as the user's wish, so it has to be in the user's words.
    cited = [note for note in cited if kind != CORRECTION or note.get("speaker") not in (SCRIPT, AGENT)]
    support = " ".join(notes.asked(note["text"]) if kind == CORRECTION else note["text"] for note in cited)
    if _share_found(text, support) < (0.7 if kind == CORRECTION else 0.3):
        return
    latest = max(cited, key=lambda note: note["created_at"])
    fact: Episode = {
        **latest,
        "id": stable_id("extracted", latest["project"], text),
        "text": text,
        "kind": kind,
        "source": derivations.citation(note["id"] for note in cited),
    }
    tombstones = owner.tombstones()
    if GAP in tombstones.cut(fact) or tombstones.cover(fact):
        return
    fact = corrections.placed(fact, was_asked_for=False)
    if not (tombstones.cover(fact) or owner.get(fact["id"]) or owner.is_outdated(fact)):
        owner.write(fact)
        derivations.link(owner, derivations.FACT, fact["id"], shown)


def _share_found(text: str, support: str) -> float:
    """Return the share of its meaningful words found in `support`. Five letters stand for any form of a word."""
    words = {word[:5] for word, meaning in Terms(text).words.items() if meaning}
    return len(words & {word[:5] for word in Terms(support).words}) / max(len(words), 1)
