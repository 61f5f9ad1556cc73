"""Files one person's memories under another project's name. Ids stay. The caller holds the transaction."""

from collections.abc import Sequence

from setup_cli.base.projects import names
from setup_cli.memory.forgetting import derivations
from setup_cli.memory.learning import sharing
from setup_cli.memory.model import GENERAL, STANDING_KINDS, Selection
from setup_cli.memory.reading import in_projects
from setup_cli.memory.statements import agreement, replacing, twins
from setup_cli.memory.tasks import record
from setup_cli.memory.types import Episode, Move
from setup_cli.memory.writing import Writer


def move(owner: Writer, order: Move, most: int) -> int:
    """Move up to `most` and return the count; call again if it is `most`. Published ones stay, for teammates."""
    execute = owner.database.execute
    projects, into = order["projects"], order["into"]
    _assign_checkout(owner, order)
    where, values = owner.own_private(Selection(projects=projects))
    seqs = [seq for (seq,) in execute(f"SELECT seq FROM episodes WHERE {where} ORDER BY seq LIMIT ?", [*values, most])]
    with agreement.recounting(owner, (where, values)):
        for episode in (episode for seq in seqs for episode in owner.at([seq])):
            if episode["project"] == GENERAL:
                rewrite(owner, {**episode, "said_in": into})
            else:
                _move_one(owner, episode, projects, into)
    if len(seqs) == most:
        return most
    filed, more = in_projects(projects)
    for table in ("sessions", "traces", "tombstones", "recalls"):
        execute(f"UPDATE {table} SET project = ? WHERE org = ? AND author = ? AND {filed}", [into, *owner.key, *more])
    for task in record.stored_in(owner) if not owner.viewer.org else ():
        moved = (into if names.hold(projects, name, task.checkout) else name for name in task.projects)
        task.projects = list(dict.fromkeys(moved))
        owner.write(task.episode())
    if owner.viewer.org:
        sharing.move_with_sessions(owner.database, owner.viewer, into)
    replacing.review(owner)
    return len(seqs)


def rewrite(owner: Writer, episode: Episode, *, is_revision: bool = False) -> None:
    """Write a memory whose words are the same, so that its vote and what a model drew from it stay."""
    execute, (where, values) = owner.database.execute, owner.own(Selection(id=episode["id"]))
    its_seq = f"(SELECT seq FROM episodes WHERE {where})"
    facts = execute(
        f"DELETE FROM derivations WHERE product = ? AND source = {its_seq} RETURNING org, author, product, name",
        [derivations.FACT, *values],
    )
    was_read, had_vote = (
        execute(f"SELECT 1 FROM {each} WHERE seq = {its_seq}", values) for each in ("extracted", "votes")
    )
    seq = owner.write(episode, is_revision=is_revision)
    for fact in facts:
        execute(derivations.INSERT, [*fact, seq])
    if was_read:
        execute("INSERT INTO extracted (seq) VALUES (?) ON CONFLICT DO NOTHING", [seq])
    if had_vote:
        agreement.vote(owner.database, owner.viewer, seq, episode)


def _assign_checkout(owner: Writer, order: Move) -> None:
    """Give the order's checkout to its sessions and ids that have none."""
    whole = list(names.reach(order["projects"]))
    chosen = [Selection(projects=whole, session=each) for each in order["sessions"]]
    changes = [(table, owner.own(each)) for each in chosen for table in ("sessions", "traces")]
    chosen += [Selection(projects=whole, id=each) for each in order["ids"]]
    for table, (where, values) in (*changes, *(("episodes", owner.own_private(each)) for each in chosen)):
        sql = f"UPDATE {table} SET checkout = ? WHERE {where} AND checkout = ''"
        owner.database.execute(sql, [order["checkout"], *values])


def _move_one(owner: Writer, episode: Episode, projects: Sequence[str], into: str) -> None:
    how, leaving = names.reach(projects)[episode["project"]]
    moved: Episode = {**episode, "project": into}
    checkouts = episode.get("checkout", "").split()
    if how == names.ONLY and (staying := [one for one in checkouts if one not in leaving]):
        # Another checkout has said the same, and keeps it.
        rewrite(owner, {**episode, "checkout": " ".join(staying)})
        moved["id"] = owner.free_id(episode["id"])
        moved["checkout"] = " ".join(one for one in checkouts if one in leaving)
    known = owner.find_duplicate(moved) if episode["kind"] in STANDING_KINDS else None
    if known and known["kind"] in STANDING_KINDS:
        moved = twins.merged(owner, known, moved)
    rewrite(owner, moved)
