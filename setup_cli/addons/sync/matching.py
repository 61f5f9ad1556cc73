"""Finds which projects of other machines are checked out here, and files their memories under the names here."""

import os
import time

from setup_cli.addons.sync import tasks
from setup_cli.addons.sync.project_names import Described, ProjectNames, folder_in
from setup_cli.addons.sync.store import Store
from setup_cli.base.repository import Git, NoAnswer
from setup_cli.memory import project_moves
from setup_cli.memory.model import STATED_KINDS, Selection
from setup_cli.memory.types import Move

_GIT_SECONDS = 10
_MOVED_AT_ONCE = 2_000


def follow(store: Store, theirs: list[list[Described]]) -> None:
    """`theirs` has each other machine's projects."""
    names, own = store.names, _own_projects(store)
    for projects in theirs:
        for project in projects:
            _link(names, own, project, projects)
    with store.step():
        if names.links != (stored := store.ledger.fact("links", {})):
            store.ledger.set_fact("links", stored | names.links)
    for name in {*names.links, *(project["name"] for projects in theirs for project in projects)}:
        if names.here(name) != name and _holds(store, name):
            _move(store, name, names.here(name))


def described(store: Store) -> list[Described]:
    """What this machine tells the others of its projects."""
    names, own = store.names, _own_projects(store)
    shown = (name for name in own if name not in names.withheld and _holds(store, name))
    return [{**own[name], "also": names.other_names(name)} for name in sorted(shown)]


def _link(names: ProjectNames, own: dict[str, Described], project: Described, beside: list[Described]) -> None:
    if not names.is_checked_out(project["name"]):
        found = {names.here(name) for name in project["also"] if names.is_checked_out(name)}
        if len(found := found or _alike(own, project, beside)) == 1:
            names.link(project["name"], found.pop())
    for name in project["also"]:
        if not names.is_checked_out(name) and names.here(name) != names.here(project["name"]):
            names.link(name, names.here(project["name"]))


def _alike(own: dict[str, Described], project: Described, beside: list[Described]) -> set[str]:
    """Two remotes with one first commit are forks, and stay apart. With no commit, only the same path will do."""
    commit, folder = project["first_commit"], folder_in(project["name"])
    same = {name: ours["name"] for name, ours in own.items() if commit is not None and ours["first_commit"] == commit}
    if not commit:
        return {name for name, shared in same.items() if folder and folder_in(shared) == folder}
    found = {name for name, shared in same.items() if folder or folder_in(shared)}
    # Repositories that were made from one template have one first commit too.
    if len(same) > 1 or sum(each["first_commit"] == commit for each in beside) > 1:
        return {name for name in found if _short(same[name]) == _short(project["name"])}
    return found


def _short(name: str) -> str:
    return os.path.basename((folder_in(name) or name).replace("\\", "/")).lower()


def _own_projects(store: Store) -> dict[str, Described]:
    checkouts = {key: each for key, each in store.names.checkouts.all.items() if not each["is_gone"]}
    commits = _first_commits(store)
    found: dict[str, Described] = {}
    for key, checkout in checkouts.items():
        if (name := checkout["name"]) not in found or not found[name]["first_commit"]:
            found[name] = {"name": store.names.shared(name), "first_commit": commits.get(key), "also": []}
    return found


def _first_commits(store: Store) -> dict[str, str | None]:
    """Git is asked once for each repository, and again only when its first entry in the log of checkouts changes."""
    known = store.ledger.fact("first commits", {})
    found, deadline = {}, time.monotonic() + _GIT_SECONDS
    for key, checkout in store.names.checkouts.all.items():
        path, mark = checkout["path"], checkout["marks"].get("log")
        if key in known and known[key][0] == mark:
            found[key] = known[key]
        elif not checkout["is_gone"] and os.path.isdir(path) and time.monotonic() < deadline:
            found[key] = [mark, _first_commit(path)]
    if found != known:
        store.ledger.set_fact("first commits", found)
    return {key: commit for key, (_, commit) in found.items()}


def _first_commit(path: str) -> str | None:
    try:
        is_a_repository = any(os.path.exists(os.path.join(path, name)) for name in (".git", "HEAD"))
        return Git(path, _GIT_SECONDS).first_commit() if is_a_repository else ""
    except NoAnswer:
        return None


def _holds(store: Store, name: str) -> bool:
    sql = "SELECT 1 FROM {} WHERE org = '' {} AND project = ? LIMIT 1".format
    return any(store.ledger.execute(each, [name]) for each in (sql("episodes", ""), sql("traces", "AND author = ''")))


def _move(store: Store, old: str, new: str) -> None:
    """Their names on the way stay the same, so nothing is sent for this."""
    moved = _MOVED_AT_ONCE
    while moved == _MOVED_AT_ONCE:
        with store.step():
            for statement in store.engine.newest(Selection(projects=[old], kinds=STATED_KINDS), _MOVED_AT_ONCE):
                store.ledger.add_due(tasks.COMPARE, statement["id"])
            order: Move = {"projects": [old], "into": new, "checkout": "", "sessions": [], "ids": []}
            moved = project_moves.move(store.engine, order, _MOVED_AT_ONCE)
            store.ledger.add_due(tasks.ANNOUNCE)
