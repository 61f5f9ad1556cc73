"""Marks the turns that a bad rating covers, so that no hook offers them. The caller holds the transaction."""

from setup_cli.memory.model import CONVERSATION, Selection
from setup_cli.memory.writing import Writer

BAD = "bad"


def mark(owner: Writer, session: str) -> None:
    """Call it after a rating and after new turns, which can arrive in either order."""
    where, values = owner.own(Selection(session=session))
    for reward, rated_at in owner.database.execute(f"SELECT reward, rated_at FROM sessions WHERE {where}", values):
        if reward is None:
            return
        until = rated_at if reward < 0 else ""
        # Appending '' keeps the planner to the index of sessions.
        is_wrong = f"kind || '' = '{CONVERSATION}' AND (created_at <= ?) <> (rated <> '')"
        for turn in owner.where((f"{where} AND {is_wrong}", [*values, until]))[::-1]:
            owner.write({**turn, "rated": "" if turn.get("rated") else BAD})
