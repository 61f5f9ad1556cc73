"""Judges whether the files that memories rest on are gone or much changed."""

import math
import os
import time
from datetime import datetime
from typing import TypedDict

from setup_cli.base import clock
from setup_cli.base.projects import Project
from setup_cli.base.records import Record
from setup_cli.base.text import shorten
from setup_cli.memory.code_files import mentions, resting
from setup_cli.memory.model import CONVERSATION, ME, STANDING_KINDS, said_at
from setup_cli.memory.types import Episode
from setup_cli.worker.code_files import sketches
from setup_cli.worker.code_files.tree import Removal, Tree

# What a conversation says this recently is about the files as its turn has left them.
_TURN_SECONDS = 3600
# A memory often describes work that is committed a little later.
_SECONDS_TO_COMMIT = 12 * 3600
_MOST_NAMED = 2


class Basis(TypedDict, total=False):
    """What is known of one file that a memory names. Empty if there has been no such file."""

    path: str
    # When the memory was made.
    was_there: bool
    sketch: sketches.Sketch
    # The file's time when it was last compared with the sketch, and the result.
    compared_at: float
    is_changed: bool
    # The fields of a committed `Removal`.
    removed_at: int
    successor: str


class Claim(Record):
    """That a memory rests on a file."""

    episode: Episode
    mention: str
    basis: Basis
    is_new: bool
    sentence: str = ""
    is_gone: bool = False

    @property
    def made_at(self) -> float:
        return datetime.fromisoformat(said_at(self.episode)).timestamp()

    @property
    def is_of_a_turn(self) -> bool:
        return self.episode["kind"] == CONVERSATION

    @property
    def was_just_said(self) -> bool:
        return bool(self.episode["session"]) and 0 <= time.time() - self.made_at < _TURN_SECONDS


def judge(claims: list[Claim], tree: Tree, project: Project, last_head: str) -> None:
    """Update each claim. `last_head` is the commit that their bases were last compared with."""
    missing = [claim for claim in claims if not _locate(claim, tree, project)]
    if missing:
        _read_removals(missing, tree, last_head)
    removed = [(claim, removal) for claim in missing if (removal := _removal(claim, tree, project))]
    successors = tree.successors(removal.path for _, removal in removed)
    for claim, removal in removed:
        _judge_removal(claim, removal._replace(successor=successors.get(removal.path, "")), tree)
    # A rule holds however its file changes, and a turn is history.
    others = (claim for claim in claims if claim.episode["kind"] not in (*STANDING_KINDS, CONVERSATION))
    # An untracked file may hold secrets, of which not even marks are kept.
    present = [claim for claim in others if (path := claim.basis.get("path", "")) in tree.tracked and tree.has(path)]
    _judge_changes(present, tree, project)


def sentence(claims: list[Claim]) -> str:
    """What to say of the memory with these claims; nothing if it is fresh."""
    episode = claims[0].episode
    stale = [
        claim
        for claim in claims
        if claim.sentence and not resting.is_only_in_passing(claim.mention.rstrip("/").split("/")[-1], episode["text"])
    ]
    if not stale or (claims[0].is_of_a_turn and len(stale) * 2 < len(claims)):
        return ""
    parts = list(dict.fromkeys(claim.sentence for claim in sorted(stale, key=lambda claim: not claim.is_gone)))
    more = [f"{len(parts) - _MOST_NAMED} more of its files are gone or changed"] if len(parts) > _MOST_NAMED else []
    return "; ".join([*parts[:_MOST_NAMED], *more]) + "."


def _readings(claim: Claim, project: Project) -> list[str]:
    if "path" in claim.basis:
        return [claim.basis["path"]]
    return [path for path in mentions.readings(claim.mention, claim.episode, project) if not os.path.isabs(path)]


def _ending(claim: Claim) -> str:
    return "" if claim.is_of_a_turn or "path" in claim.basis else claim.mention


def _locate(claim: Claim, tree: Tree, project: Project) -> bool:
    """Note which file it is. False if there is none by that name."""
    similar = tree.ending_in(_ending(claim))
    readings = [*_readings(claim, project), *(similar if len(similar) == 1 else ())]
    if not (path := next(filter(tree.has, readings), "")):
        return len(similar) > 1
    _pin(claim.basis, path)
    return True


def _pin(basis: Basis, path: str) -> None:
    basis.update({"path": path, "was_there": True})
    basis.pop("removed_at", None)
    basis.pop("successor", None)


def _read_removals(missing: list[Claim], tree: Tree, last_head: str) -> None:
    """Read only the commits that can hold news. On another branch, that is all of them."""
    goes_on = tree.descends_from(last_head)
    bases = [claim.basis for claim in missing if goes_on and "removed_at" in claim.basis]
    known = [Removal(basis["path"], basis["removed_at"], basis["successor"]) for basis in bases]
    unread = [claim for claim in missing if claim.is_new or not goes_on]
    since = min((0 if claim.basis.get("was_there") else claim.made_at - 1 for claim in unread), default=math.inf)
    tree.read_removals(known, since=since, after=last_head if goes_on else "")


def _removal(claim: Claim, tree: Tree, project: Project) -> Removal | None:
    """Only a removal on this branch counts: a file that merely is not here may be another's, or yet to be made."""
    claim.basis.pop("removed_at", None)
    return tree.removal(_readings(claim, project), ending=_ending(claim), was_seen=claim.basis.get("was_there", False))


def _judge_removal(claim: Claim, removal: Removal, tree: Tree) -> None:
    basis = claim.basis
    if not claim.is_of_a_turn and f"/{removal.successor}".endswith(f"/{claim.mention}"):
        _pin(basis, removal.successor)  # It has moved, and still has the name that the memory uses.
        return
    latest = min(removal.at + 1 if removal.at else math.inf, tree.changed_at(removal.path))
    basis.setdefault("was_there", latest > claim.made_at and not (claim.is_new and claim.was_just_said))
    basis["path"] = removal.path
    if removal.at:
        basis.update({"removed_at": removal.at, "successor": removal.successor})
    if basis["was_there"]:
        what = f"was renamed to {shorten(removal.successor, 80)}" if removal.successor else "was deleted"
        when = f" on {clock.stamp(removal.at)[:10]}" if removal.at else ""
        claim.sentence, claim.is_gone = f"{shorten(removal.path, 80)} {what}{when}", True


def _judge_changes(claims: list[Claim], tree: Tree, project: Project) -> None:
    origin, now = project.origin(), time.time()
    from_history = [claim for claim in claims if "sketch" not in claim.basis and not _is_as_it_was(claim, tree, origin)]
    is_settled = [now - claim.made_at > _SECONDS_TO_COMMIT for claim in from_history]
    wanted = [
        (claim.basis["path"], claim.made_at + _SECONDS_TO_COMMIT * settled)
        for claim, settled in zip(from_history, is_settled, strict=True)
    ]
    for claim, sketch in zip(from_history, tree.sketches_at(wanted), strict=True):
        if sketch is not None:
            claim.basis["sketch"] = sketch
    for claim in claims:
        basis, path = claim.basis, claim.basis["path"]
        if basis.get("compared_at") != (changed_at := tree.changed_at(path)) or "sketch" not in basis:
            lines = tree.lines(path)
            basis["is_changed"] = sketches.is_much_changed(basis.setdefault("sketch", sketches.of(lines)), lines)
            basis["compared_at"] = changed_at
        if basis["is_changed"]:
            claim.sentence = f"{shorten(path, 80)} has changed much since this was written"
    for claim, settled in zip(from_history, is_settled, strict=True):
        if not (settled or _was_made_here(claim.episode, origin)):  # The work that it describes may still arrive.
            del claim.basis["sketch"], claim.basis["compared_at"]


def _is_as_it_was(claim: Claim, tree: Tree, origin: dict[str, str]) -> bool:
    """Whether the file on disk is the one that the memory's author saw."""
    is_untouched = tree.changed_at(claim.basis["path"]) <= claim.made_at
    return _was_made_here(claim.episode, origin) and (is_untouched or claim.was_just_said)


def _was_made_here(episode: Episode, origin: dict[str, str]) -> bool:
    is_this_checkout = episode["audience"] == ME and origin.get("checkout") in episode.get("checkout", "").split()
    return is_this_checkout and episode.get("worktree") == origin.get("worktree")
