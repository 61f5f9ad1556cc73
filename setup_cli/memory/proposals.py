"""Where admins review a team's rules, a member's waits as a private one, which only they and the admins can read."""

from setup_cli.base.errors import MemstoreError
from setup_cli.memory import marks
from setup_cli.memory.engine import Engine
from setup_cli.memory.episodes import id_of_words
from setup_cli.memory.model import ME, PROPOSED, SUPERSEDED, TEAM, Selection, Viewer
from setup_cli.memory.types import Episode, Kept


def propose(author: Engine, statement: Episode) -> Kept:
    with author.transaction():
        known = author.get(statement["id"])
        if known and known["audience"] == TEAM and known["kind"] != SUPERSEDED:
            return {"statement": known, "replaced": []}
        author.tombstones().lift(statement["id"])
        waiting: Episode = {**statement, "audience": ME, "marked": PROPOSED}
        author.write(waiting, is_revision=True)
        if older := statement.get("replaces"):
            marks.add(author, statement["id"], marks.REPLACES, older)
    return {"statement": waiting, "replaced": []}


def decide(admin: Engine, author_id: str, proposal_id: str, wording: str, *, approve: bool) -> None:
    """Publish it, or leave it private. `wording` is the `id_of_words` that the admin read: it can be edited."""
    author = Engine(admin.database, Viewer(admin.viewer.org, author_id))
    with author.transaction():
        where, values = admin.proposed()
        found = admin.where((f"{where} AND author = ? AND id = ?", [*values, author_id, proposal_id]))
        if not found or id_of_words(found[0]) != wording:
            raise MemstoreError("That rule has been answered, changed or withdrawn meanwhile. Look at the list again.")
        older = "".join(marks.take(author, proposal_id, marks.REPLACES)[:1])
        if not approve:
            author.write({**found[0], "marked": ""})
            return
        author.delete(author.own(Selection(id=proposal_id)))
        published: Episode = {**found[0], "audience": TEAM, "marked": "", "pinned": False, "replaces": older}
        author.keep({**published, "id": id_of_words(published)})
