"""Makes one of two statements with the same words, which would have to be forgotten twice."""

from setup_cli.memory.model import Selection
from setup_cli.memory.types import Episode
from setup_cli.memory.writing import Writer


def merged(owner: Writer, one: Episode, other: Episode) -> Episode:
    """Delete one, and return the other as it is to be written. The lower id stays, so two stores choose alike."""
    staying, going = sorted((one, other), key=lambda each: each["id"])
    owner.delete(owner.own(Selection(id=going["id"])))
    where, values = owner.own(Selection())
    for column in ("version_of", "replaced_by"):
        sql = f"UPDATE episodes SET {column} = ? WHERE {where} AND kind = 'superseded' AND {column} = ?"
        owner.database.execute(sql, [staying["id"], *values, going["id"]])
    checkouts = dict.fromkeys(f"{one.get('checkout', '')} {other.get('checkout', '')}".split())
    return {**staying, "checkout": " ".join(checkouts), "pinned": any(each.get("pinned") for each in (one, other))}
