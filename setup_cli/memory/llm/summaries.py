"""The summary at the top of a brief. Each reader has their own, made from what they may read."""

import json
from collections.abc import Iterator
from typing import Any

from setup_cli.base import clock
from setup_cli.base.text import shorten
from setup_cli.memory.briefs import OF_A_BRIEF, Briefs
from setup_cli.memory.database import Database
from setup_cli.memory.engine import Engine
from setup_cli.memory.forgetting import derivations
from setup_cli.memory.llm import replies
from setup_cli.memory.llm.chat import Question
from setup_cli.memory.llm.jobs import Job, Rules, Work, are_unchanged
from setup_cli.memory.model import Selection

KIND = "brief"
_INSTRUCTIONS = (
    "Say where this subject stands, in a few points of one sentence each: what is decided, what is under way and "
    "what is open. Where memories disagree, the newer is right. Give each point the ids of the memories that say it."
)


def pending(database: Database, rules: Rules) -> Iterator[Job]:
    for org, author, name in database.execute("SELECT org, author, name FROM briefs WHERE is_wanted = 1"):
        yield Job(KIND, _prepare, org, author, (name,))


def _prepare(owner: Engine, rules: Rules, name: str) -> Work | None:
    execute, key = owner.database.execute, [*owner.key, name]
    if not (wanted := execute(f"SELECT names FROM briefs WHERE {OF_A_BRIEF} AND is_wanted = 1", key)):
        return None
    sections = Briefs(owner, rules.schema(owner.viewer.org), has_model=True).sections(json.loads(wanted[0][0]))
    seqs = []
    for episode in (episode for section in sections.values() for episode in section):
        where, values = owner.readable(Selection(id=episode["id"]))
        seqs += [seq for (seq,) in execute(f"SELECT seq FROM episodes WHERE {where}", values)]
    shown = [
        {"id": one["id"], "kind": one["kind"], "date": one["created_at"][:10], "text": shorten(one["text"], 300)}
        for one in owner.at(seqs)
    ]
    if not shown:
        execute(f"DELETE FROM briefs WHERE {OF_A_BRIEF}", key)
        return None

    def store(reply: Any) -> None:
        if are_unchanged(owner, seqs):
            points = {one["text"]: {**one, "sources": sorted(set(one["sources"]))} for one in reply["points"]}
            summary = json.dumps([point for text, point in points.items() if text], ensure_ascii=False)
            derivations.link(owner, derivations.BRIEF, name, seqs)
            sql = f"UPDATE briefs SET summary = ?, written_at = ?, is_wanted = 0 WHERE {OF_A_BRIEF}"
            execute(sql, [summary, clock.now(), *key])

    sources = replies.list_of(replies.one_of(one["id"] for one in shown), 6, least=1)
    shape = replies.record(points=replies.list_of(replies.record(text=replies.text(400), sources=sources), 6, least=1))
    return Work(Question(_INSTRUCTIONS, {"subject": name, "memories": shown}, shape), store)
