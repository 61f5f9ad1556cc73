"""Brings what the first format stored into today's: a task's state and a summary's sources were lines of its text."""

import re

from setup_cli.base import clock
from setup_cli.memory import reindexing
from setup_cli.memory.database import Database
from setup_cli.memory.learning import rated_turns
from setup_cli.memory.model import (
    AGENT,
    CONVERSATION,
    CORRECTION,
    FILE_SESSION,
    GENERAL,
    PERSON,
    STANDING_KINDS,
    STATED_KINDS,
    SUMMARY,
    SUPERSEDED,
    TASK,
    Selection,
    Viewer,
)
from setup_cli.memory.statements import replacing, rule_order
from setup_cli.memory.types import Episode, Quote
from setup_cli.memory.writing import Writer

_STATE = re.compile(r"\nStatus: (pending|active|done)((?:\n(?:Project|Active): .*)*)\Z")
_CITATION = re.compile(r" \(id ([0-9a-f]{16}), ([\dT:-]{16})(?:, session (….{1,8}))?\)\Z")
_STATEMENT = f"kind IN ({', '.join(map(repr, (*STATED_KINDS, SUPERSEDED)))}) AND session NOT LIKE '{FILE_SESSION}%'"
_OF_ITS_SESSION = (
    "FROM episodes AS said WHERE said.org = episodes.org AND said.author = episodes.author "
    f"AND said.session = episodes.session AND said.kind || '' = '{CONVERSATION}'"
)


def upgrade(database: Database) -> None:
    """Convert the stored rows. Both schemas run this once the new columns are there."""
    reindexing.owe(database)
    _infer_origins(database)
    # What was forgotten stays so. From now on it can be stated afresh.
    database.execute("UPDATE tombstones SET until = ?", [clock.now()])
    database.execute(
        f"UPDATE episodes SET rated = '{rated_turns.BAD}' WHERE kind = '{CONVERSATION}' AND EXISTS (SELECT 1 FROM "
        "sessions WHERE sessions.org = episodes.org AND sessions.author = episodes.author "
        "AND sessions.session = episodes.session AND reward < 0 AND rated_at >= episodes.created_at)"
    )
    for org, author in database.execute("SELECT DISTINCT org, author FROM episodes"):
        owner = Writer(database, Viewer(org, author))
        for episode in owner.where(owner.own(Selection(kinds=[TASK, SUMMARY]))):
            if (converted := with_fields(episode)) != episode:
                owner.write(converted)
        for rule in owner.where(owner.own(Selection(kinds=STANDING_KINDS))):
            sql = "UPDATE episodes SET weight = ? WHERE org = ? AND author = ? AND id = ?"
            database.execute(sql, [rule_order.weight(rule), org, author, rule["id"]])
        replacing.review(owner)


def with_fields(episode: Episode) -> Episode:
    """Move a task's state or a summary's sources from its text into fields. Old exports need this too."""
    if episode["kind"] == TASK and "status" not in episode and (state := _STATE.search(episode["text"])):
        lines = [line.partition(": ") for line in state[2].split("\n")]
        return {
            **episode,
            "text": episode["text"][: state.start()],
            "status": state[1],
            "worked_in": [name for label, _, name in lines if label == "Project"],
            "periods": [list(span.partition(" to ")[::2]) for label, _, span in lines if label == "Active"],
        }
    if episode["kind"] == SUMMARY and "quotes" not in episode:
        found = [(line, _CITATION.search(line)) for line in episode["text"].split("\n")]
        quotes: list[Quote] = [
            {"line": number, "id": cited[1], "session": cited[3] or "", "created_at": f"{cited[2]}:00.000Z"}
            for number, (_, cited) in enumerate(found)
            if cited
        ]
        text = "\n".join(line[: cited.start()] if cited else line for line, cited in found)
        return {**episode, "text": text, "quotes": quotes} if quotes else episode
    return episode


def _infer_origins(database: Database) -> None:
    """An overheard statement has the very date of its turn. One with a session and no such turn is an agent's."""
    for statement in (
        f"UPDATE episodes SET agent = source WHERE kind = '{CONVERSATION}' AND session <> ''",
        f"UPDATE episodes SET turn = coalesce((SELECT min(said.id) {_OF_ITS_SESSION} "
        f"AND said.created_at = episodes.created_at), '') WHERE {_STATEMENT} AND session <> ''",
        f"UPDATE episodes SET speaker = '{PERSON}' WHERE {_STATEMENT} AND (turn <> '' OR source = 'terminal')",
        f"UPDATE episodes SET speaker = '{AGENT}', turn = coalesce((SELECT said.id {_OF_ITS_SESSION} "
        "AND said.created_at <= episodes.created_at ORDER BY said.created_at DESC LIMIT 1), '') "
        f"WHERE {_STATEMENT} AND speaker = '' AND session <> '' AND source NOT LIKE '%by a model' "
        f"AND EXISTS (SELECT 1 {_OF_ITS_SESSION})",
        f"UPDATE episodes SET said_in = coalesce((SELECT min(said.project) {_OF_ITS_SESSION}), '') "
        f"WHERE project = '{GENERAL}' AND kind IN ('{CORRECTION}', '{SUPERSEDED}') AND session <> ''",
    ):
        database.execute(statement)
