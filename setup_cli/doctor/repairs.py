"""What `--fix` does. Each function returns a sentence for each change, and none deletes anything of the user's."""

import os
import time

from setup_cli.backends.team import copy, status
from setup_cli.backends.team.outbox import Outbox
from setup_cli.base import files, projects, shell
from setup_cli.base.contexts import Team
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.text import counted
from setup_cli.doctor import salvage
from setup_cli.hosts.config import Site
from setup_cli.install.plan import Change
from setup_cli.install.routes import changes
from setup_cli.install.routes.routes import Route
from setup_cli.memory import jsonl
from setup_cli.service import queue
from setup_cli.state import spool


def reinstall(folders: Folders, site: Site, route: Route) -> list[str]:
    done = changes.install(folders, site, route)
    if done.refusals:
        raise MemstoreError(done.refusals[0].describe())
    lines = [f"{_verb(change)} {change.path} ({change.purpose})." for change in done.changes]
    return [*lines, f"Restart {route.host.title} for that to take effect."] if lines else []


def set_store_aside(folders: Folders) -> list[str]:
    # The name starts with the store's, so that `uninstall --purge` finds it.
    aside = f"{folders.database}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    with spool.locked(folders):
        lines = [jsonl.line_of(episode) for episode in salvage.episodes(folders.database)]
        if lines:
            files.write_private(f"{aside}.jsonl", "".join(lines).encode(), durable=True)
        # The log goes first: left beside a new store, it would be replayed into that.
        for suffix in ("-wal", "-shm", "-journal", ""):
            if os.path.exists(folders.database + suffix):
                files.replace(folders.database + suffix, aside + suffix)
    done = f"Set the damaged store aside as {aside}; a new one starts empty."
    if not lines:
        return [f"{done} No memory in it could be read. Restore {folders.database} from a backup, if you have one."]
    return [
        f"{done} To bring back the memories that could still be read ({len(lines):,}):\n"
        f"memstore import jsonl {shell.path(f'{aside}.jsonl')}"
    ]


def drain_queue(folders: Folders) -> list[str]:
    waiting = len(spool.waiting(folders))
    queue.catch_up(folders)
    return [f"Emptied the queue of its {counted(waiting, 'event')}."] if waiting else []


def send_unsent(folders: Folders, team: Team) -> list[str]:
    from setup_cli.backends.team import sending

    before = status.of(folders, team)
    sending.Link(folders, team, sending.TERMINAL).flush()
    sent = before.unsent - (len(status.of(folders, team).refused) - len(before.refused))
    return [f"Sent {counted(sent, 'waiting write')} to {team.name}."] if sent > 0 else []


def rebuild_copy(folders: Folders, team: Team) -> list[str]:
    """Delete and refetch the copy. Nothing is lost: a write stays in the outbox until the server has it."""
    from setup_cli.backends.team import sending

    wanted = copy.held_projects(folders, team, projects.here(folders))
    with Outbox(folders, team.key).locked(sending.TERMINAL.lock_timeout):
        copy.remove(folders, team)
    try:
        sending.Link(folders, team, sending.TERMINAL).exchange(wanted)
    except MemstoreError as error:
        return [f"Dropped the damaged local copy of {team.name}. It is fetched again once the server answers. {error}"]
    return [f"Rebuilt the local copy of {team.name}."]


def _verb(change: Change) -> str:
    return "Wrote" if change.before is None else "Deleted" if change.after is None else "Edited"
